import type { NodeId } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import { type NewsCounter, SimulatedNode } from './simulated-node.ts';
import type { VirtualSystem } from './virtual-system.ts';

/** The nodes, which heartbeat in turn, evenly spread over the interval. It finds the next heartbeat that matters. */
export class HeartbeatRing implements NewsCounter {
  nodesWithNews = 0;
  /** When the turn that `nextBefore` last gave is due. */
  time = 0;
  readonly nodes: readonly SimulatedNode[];
  readonly byId: ReadonlyMap<NodeId, SimulatedNode>;
  readonly #host: VirtualSystem;
  readonly #intervalMs: number;
  readonly #skips: boolean;
  /** Whose turn is next, and when the round that it is part of began. */
  #position = 0;
  #roundStart = 0;
  /** How many more turns must come to nothing before the scheduler, at this revision, is known to be at rest. */
  #turnsToCheck = 0;
  #revision = -1;
  #scheduler: VirtualSystem['scheduler'] | undefined;

  constructor(
    nodes: readonly NodeInfo[],
    host: VirtualSystem,
    intervalMs: number,
    skips: boolean,
    skipsRMNode: (node: NodeInfo) => boolean,
  ) {
    this.nodes = nodes.map((info) => new SimulatedNode(info, host, this, skipsRMNode(info)));
    this.byId = new Map(this.nodes.map((node) => [node.info.id, node]));
    this.#host = host;
    this.#intervalMs = intervalMs;
    this.#skips = skips;
  }

  /** The next node whose heartbeat, before `limit`, could change anything. The turns before it are passed over. */
  nextBefore(limit: number): SimulatedNode | undefined {
    const { scheduler, isDown } = this.#host;
    if (isDown) {
      if (this.#timeOf(this.#position) < limit) this.#skipTo(limit);
      return undefined;
    }
    if (scheduler !== this.#scheduler) [this.#scheduler, this.#revision] = [scheduler, -1];
    while (this.#timeOf(this.#position) < limit) {
      const isNewRevision = scheduler.revision !== this.#revision;
      if (this.#skips && !isNewRevision && this.#turnsToCheck + this.nodesWithNews === 0) {
        this.#skipTo(limit);
        return undefined;
      }
      this.time = this.#timeOf(this.#position);
      const node = this.#takeTurn();
      const isDue = this.#isDue(node, this.time);
      if (node.isUp && isDue && (node.hasNews || !this.#skips)) return node;
      if (isNewRevision) {
        this.#revision = scheduler.revision;
        this.#turnsToCheck = this.nodes.length;
      }
      if (this.#turnsToCheck === 0) continue;
      if (node.isUp && scheduler.heartbeatMatters(node.handle)) {
        if (isDue) return node;
        this.#turnsToCheck = this.nodes.length;
        continue;
      }
      this.#turnsToCheck = isNewRevision && !scheduler.anyHeartbeatMayMatter() ? 0 : this.#turnsToCheck - 1;
    }
    return undefined;
  }

  /** When each node last had its turn. */
  lastTurns(): Map<SimulatedNode, number> {
    const wait = (position: number): number => (position < this.#position ? 0 : this.#intervalMs);
    return new Map(this.nodes.map((node, position) => [node, this.#timeOf(position) - wait(position)]));
  }

  /**
   * A NodeManager starts its interval anew after an extra heartbeat. Here it keeps its place in the ring, and takes
   * the turn that is nearest to that time.
   */
  #isDue(node: SimulatedNode, time: number): boolean {
    return time - node.lastExtraBeatAt >= this.#intervalMs / 2;
  }

  #timeOf(position: number): number {
    return this.#roundStart + Math.floor((position * this.#intervalMs) / this.nodes.length);
  }

  #takeTurn(): SimulatedNode {
    const node = this.nodes[this.#position++] as SimulatedNode;
    if (this.#position === this.nodes.length) {
      this.#position = 0;
      this.#roundStart += this.#intervalMs;
    }
    return node;
  }

  #skipTo(time: number): void {
    const intoRound = time % this.#intervalMs;
    const position = Math.ceil((intoRound * this.nodes.length) / this.#intervalMs);
    const wraps = position === this.nodes.length;
    this.#position = wraps ? 0 : position;
    this.#roundStart = time - intoRound + (wraps ? this.#intervalMs : 0);
  }
}
