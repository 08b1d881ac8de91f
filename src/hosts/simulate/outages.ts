import type { NodeId } from '../../records/ids.ts';
import type { HeartbeatRing } from './heartbeat-ring.ts';
import type { PlayedApp } from './played-app.ts';
import type { PlayedNode } from './played-node.ts';
import type { VirtualSystem } from './virtual-system.ts';

export interface Outage {
  readonly nodes: readonly NodeId[];
  readonly atMs: number;
  /** Absent if they never return. */
  readonly forMs?: number;
}

/** Fails nodes as a power cut does: without a word, so that the ResourceManager learns of it from their silence. */
export class Outages {
  readonly #host: VirtualSystem;
  readonly #ring: HeartbeatRing;
  readonly #apps: ReadonlyMap<string, PlayedApp>;
  /** `open` counts the outages that still hold the node down. */
  readonly #failures = new Map<NodeId, { at: number; open: number }>();

  constructor(host: VirtualSystem, ring: HeartbeatRing, apps: ReadonlyMap<string, PlayedApp>) {
    this.#host = host;
    this.#ring = ring;
    this.#apps = apps;
  }

  plan(outage: Outage): void {
    this.#host.expect(outage.atMs, () => this.#begin(outage));
  }

  lastFailureOf(nodeId = ''): number | undefined {
    return this.#failures.get(nodeId)?.at;
  }

  #begin({ nodes, forMs }: Outage): void {
    const lastTurns = this.#ring.lastTurns();
    const lastBeats = new Map<string, number>();
    for (const node of nodes.flatMap((id) => this.#ring.byId.get(id) ?? [])) {
      const { id } = node.info;
      if (forMs !== undefined) this.#host.expect(forMs, () => this.#end(node));
      const failure = this.#failures.get(id);
      if (failure?.open) {
        failure.open++;
        continue;
      }
      this.#failures.set(id, { at: this.#host.now(), open: 1 });
      lastBeats.set(id, Math.max(lastTurns.get(node) ?? 0, node.lastExtraBeatAt));
      node.fail();
    }
    for (const { master, masterNode = '' } of this.#apps.values()) {
      if (master && lastBeats.has(masterNode)) lastBeats.set(master.attemptId, master.lastBeat);
    }
    this.#host.fallSilent(lastBeats);
  }

  #end(node: PlayedNode): void {
    const failure = this.#failures.get(node.info.id);
    if (failure && --failure.open === 0) node.register();
  }
}
