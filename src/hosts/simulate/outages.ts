import { max } from 'd3-array';
import type { NodeId } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import { NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { HeartbeatRing } from './heartbeat-ring.ts';
import type { Restarts } from './restarts.ts';
import type { FailureResult, RunResult } from './results.ts';
import type { World } from './simulated-master.ts';
import type { SimulatedNode } from './simulated-node.ts';
import { Usage } from './usage.ts';

export interface Outage {
  readonly resourceManager?: true;
  readonly nodes: readonly NodeInfo[];
  readonly atMs: number;
  /** Absent if they never return. */
  readonly forMs?: number;
}

/** One node's time out of service. Outages that overlap share it. */
export interface Downtime {
  readonly node: NodeInfo;
  readonly at: number;
  /** How many outages still hold the node down. */
  open: number;
  noticedAt?: number;
  returnedAt?: number;
}

export const capacityOf = (nodes: readonly NodeInfo[]): Resource =>
  nodes.map(({ capacity }) => capacity).reduce(plus, NO_RESOURCE);

/** Fails nodes as a power cut does: without a word, so that the ResourceManager learns of it from their silence. */
export class Outages {
  /** The nodes that are down now. */
  readonly down = new Map<NodeId, Downtime>();
  readonly #world: World;
  readonly #ring: HeartbeatRing;
  readonly #onChange: (newlyFailed: readonly NodeId[]) => void;
  readonly #planned = new Map<Outage, Downtime[]>();
  readonly #lastFailures = new Map<NodeId, number>();

  constructor(world: World, ring: HeartbeatRing, onChange: (newlyFailed: readonly NodeId[]) => void) {
    this.#world = world;
    this.#ring = ring;
    this.#onChange = onChange;
  }

  plan(outage: Outage, restarts: Restarts): void {
    const { host } = this.#world;
    this.#planned.set(outage, []);
    host.expect(outage.atMs, () => {
      if (!outage.resourceManager) return this.#begin(outage);
      restarts.crash();
      host.expect(outage.forMs ?? 0, () => restarts.end());
    });
  }

  lastFailureOf(nodeId = ''): number | undefined {
    return this.#lastFailures.get(nodeId);
  }

  /** The ResourceManager has given the node up. */
  noteLost(nodeId: NodeId): void {
    const downtime = this.down.get(nodeId);
    if (downtime) downtime.noticedAt = this.#world.host.now();
    this.#onChange([]);
  }

  result(total: Resource, endMs: number): Pick<RunResult, 'failures' | 'liveMemory'> {
    const failures = [...this.#planned].map(([{ resourceManager, nodes, atMs, forMs }, downtimes]): FailureResult => {
      if (resourceManager) {
        const backAt = atMs + (forMs ?? 0);
        const times = { atMs, forMs, afterEnd: atMs > endMs, returnedAtMs: backAt <= endMs ? backAt : undefined };
        return { resourceManager, nodes: [], capacity: NO_RESOURCE, ...times };
      }
      const lastOf = (field: 'noticedAt' | 'returnedAt'): number | undefined => {
        const last = max(downtimes, (downtime) => Math.max(atMs, downtime[field] ?? Infinity)) ?? Infinity;
        return last <= endMs ? last : undefined;
      };
      return {
        nodes: nodes.map(({ id }) => id).sort(),
        capacity: capacityOf(nodes),
        atMs,
        forMs,
        afterEnd: atMs > endMs,
        noticedAtMs: lastOf('noticedAt'),
        returnedAtMs: lastOf('returnedAt'),
      };
    });
    const changes = [...new Set([...this.#planned.values()].flat())].flatMap(({ node, at, returnedAt = Infinity }) => [
      [at, node.capacity, -1] as const,
      [returnedAt, node.capacity, 1] as const,
    ]);
    const live = new Usage();
    live.change(0, total, 1);
    for (const [at, capacity, sign] of changes.sort(([a], [b]) => a - b)) {
      if (at <= endMs) live.change(at, capacity, sign);
    }
    return { failures, liveMemory: live.result(endMs).usedMemory };
  }

  #begin(outage: Outage): void {
    const { host, apps, masters } = this.#world;
    const lastTurns = this.#ring.lastTurns();
    const lastBeats = new Map<string, number>();
    for (const node of outage.nodes.flatMap(({ id }) => this.#ring.byId.get(id) ?? [])) {
      const { id } = node.info;
      const downtime = this.down.get(id) ?? { node: node.info, at: host.now(), open: 0 };
      this.#planned.get(outage)?.push(downtime);
      if (outage.forMs !== undefined) host.expect(outage.forMs, () => this.#end(node, downtime));
      if (downtime.open++ > 0) continue;
      this.down.set(id, downtime);
      this.#lastFailures.set(id, downtime.at);
      lastBeats.set(id, Math.max(lastTurns.get(node) ?? 0, node.lastExtraBeatAt));
      node.fail();
    }
    for (const { id, masterNode = '' } of apps.values()) {
      const master = masters.get(id);
      if (master && lastBeats.has(masterNode)) lastBeats.set(master.attemptId, master.lastBeat);
    }
    host.fallSilent(lastBeats);
    this.#onChange(outage.nodes.map(({ id }) => id));
  }

  #end(node: SimulatedNode, downtime: Downtime): void {
    if (--downtime.open > 0) return;
    downtime.returnedAt = this.#world.host.now();
    downtime.noticedAt ??= downtime.returnedAt;
    this.down.delete(node.info.id);
    this.#onChange([]);
    node.register();
  }
}
