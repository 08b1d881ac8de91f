import { nm, rm } from '../../records/addresses.ts';
import { type Completion, ExitStatus, type RunningContainer } from '../../records/container.ts';
import type { ContainerId } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { NodeOrder } from '../../records/node-manager-messages.ts';
import type { RMNodeEvent } from '../../records/resource-manager-messages.ts';
import { nextResponseId } from '../../records/response-id.ts';
import type { Address } from '../../runtime/effects.ts';
import type { NodeHandle } from '../../scheduler/reader.ts';
import type { VirtualSystem } from './virtual-system.ts';

const HEALTHY = { healthy: true, report: '' };
const NONE: readonly never[] = [];

/** A container's process. */
export interface Process extends RunningContainer {
  /** Called if it is ended from outside, by an order or by its node's failure. */
  killed(): void;
}

/** Counts the nodes that have something to say, or to hear, at their next heartbeat. */
export interface NewsCounter {
  nodesWithNews: number;
}

/** A NodeManager as the ResourceManager hears it. Nothing is lost on this network, so it says each thing once. */
export class SimulatedNode {
  readonly info: NodeInfo;
  readonly address: string;
  isUp = true;
  hasNews = false;
  /** Set once it has registered. */
  handle: NodeHandle | undefined;
  lastExtraBeatAt = Number.NEGATIVE_INFINITY;
  readonly #running: Process[] = [];
  /** How many of those, from the first, a heartbeat has reported. */
  #reported = 0;
  #hasOrders = false;
  /** If so, its heartbeats go straight to the scheduler, with only what has changed. */
  readonly #skipsRMNode: boolean;
  readonly #host: VirtualSystem;
  readonly #counter: NewsCounter;
  #rmNode: Address<RMNodeEvent>;
  #generation = 0;
  #responseId = 0;
  /** What has ended while the ResourceManager was down. */
  readonly #unreported: Completion[] = [];
  /** Set from its registration until it fails. */
  #hasRegistered: true | undefined;

  constructor(info: NodeInfo, host: VirtualSystem, counter: NewsCounter, skipsRMNode: boolean) {
    this.info = info;
    this.#skipsRMNode = skipsRMNode;
    this.address = nm.statusUpdater(info.id);
    this.#rmNode = rm.node(info.id);
    this.#host = host;
    this.#counter = counter;
  }

  register(): void {
    this.isUp = true;
    this.handle = undefined;
    if (this.#host.isDown) return;
    const report = {
      occupied: [...this.#running],
      completed: this.#unreported.splice(0),
      resynced: this.#hasRegistered,
    };
    this.#hasRegistered = true;
    this.#reported = this.#running.length;
    this.#host.system.send(rm.nodes, { type: 'REGISTER_NODE', node: this.info, ...report }, this.address);
  }

  start(process: Process): void {
    this.#running.push(process);
    this.#setNews(true);
  }

  /** As in Hadoop, a container's end is reported at once, by an extra heartbeat. */
  end(process: Process, exitStatus: number): void {
    const index = this.#running.indexOf(process);
    if (index < 0) return;
    this.#running.copyWithin(index, index + 1).pop();
    if (index < this.#reported) this.#reported--;
    this.lastExtraBeatAt = this.#host.now();
    const completion = { id: process.id, exitStatus, diagnostics: '' };
    this.#host.onExit?.(completion);
    if (this.#host.isDown) this.#unreported.push(completion);
    else this.heartbeat([completion]);
  }

  heartbeat(completed: readonly Completion[] = NONE): void {
    if (this.#skipsRMNode) {
      // This one only collects the orders. It is marked as not periodic, so that the scheduler does not hear of it.
      if (this.#hasOrders) this.#tellRMNode(NONE, NONE, false);
      this.#tellScheduler(this.#running.slice(this.#reported), completed);
    } else this.#tellRMNode([...this.#running], completed, true);
    this.#reported = this.#running.length;
    this.#hasOrders = false;
    this.#setNews(false);
  }

  /** A heartbeat with nothing to say or to hear has one effect: the update that the RMNode passes to the scheduler. */
  offerSpace(): void {
    this.#tellScheduler(NONE, NONE);
  }

  take(order: NodeOrder, from: string): void {
    if (order.type === 'HEARTBEAT_RESPONSE') {
      for (const id of order.containersToCleanUp) this.#kill(id);
    } else if (order.type === 'NODE_REGISTERED') {
      // The same text as before, but the very string under which the system keeps the RMNode, which it finds faster.
      this.#rmNode = from;
      this.handle = this.#host.scheduler.handleOf(this.info.id);
      this.#generation = order.generation;
      this.#responseId = 0;
      // After a quick restart, the first heartbeat shows which containers have gone.
      if (order.generation > 1) this.#setNews(true);
    } else if (order.type === 'HEARTBEAT_NOW' && this.isUp) {
      // Hadoop cannot call a node, so orders wait for its next heartbeat.
      this.#hasOrders = true;
      this.#setNews(true);
    }
  }

  fail(): void {
    this.isUp = false;
    this.#hasRegistered = undefined;
    this.#unreported.length = 0;
    this.#setNews(false);
    for (const process of this.#running.splice(0)) process.killed();
  }

  #tellRMNode(running: readonly Process[], completed: readonly Completion[], periodic: boolean): void {
    const heartbeat = {
      type: 'STATUS_UPDATE',
      nodeId: this.info.id,
      generation: this.#generation,
      responseId: this.#responseId,
      periodic,
      health: HEALTHY,
      running,
      completed,
      applications: NONE,
    } as const;
    this.#responseId = nextResponseId(this.#responseId);
    this.#host.system.send(this.#rmNode, heartbeat, this.address);
  }

  /** Hadoop counts an extra heartbeat towards locality delays like any other, so all are periodic. */
  #tellScheduler(launched: readonly Process[], completed: readonly Completion[]): void {
    const update = { type: 'NODE_UPDATE', nodeId: this.info.id, launched, completed, periodic: true } as const;
    this.#host.system.send(rm.scheduler, update, this.#rmNode);
  }

  #kill(id: ContainerId): void {
    const process = this.#running.find((each) => each.id === id);
    if (!process) return;
    process.killed();
    this.#host.eventQueue.after(0, () => this.end(process, ExitStatus.KILLED_BY_RESOURCEMANAGER));
  }

  #setNews(hasNews: boolean): void {
    this.#counter.nodesWithNews += Number(hasNews) - Number(this.hasNews);
    this.hasNews = hasNews;
  }
}
