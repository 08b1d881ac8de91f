import { timer } from 'rxjs';
import { drop, duplicate } from '../../actors/network.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { ContainerId, NodeId } from '../../records/ids.ts';
import type { DownloadRequest } from '../../records/ports.ts';
import type { Interceptor } from '../../runtime/bus.ts';
import { InputError } from '../../runtime/errors.ts';
import { delay, hold, type Match } from '../../runtime/operators.ts';
import { demandWholeNumber } from '../../runtime/whole-number.ts';
import type { LiveCluster } from './live-cluster.ts';

/** Ends a fault, and lets go any message that it holds. */
export type Undo = () => void;

/** Ways to make a cluster misbehave, for tests. Each takes effect within the next few messages. */
export class Faults {
  readonly #cluster: () => LiveCluster;
  readonly #failingDownloads = new Set<{ part: string; times: number }>();
  /** A restart mends no disk. */
  readonly #unhealthy = new Map<NodeId, string | undefined>();
  readonly #intercepts = new Set<Undo>();
  #cancelRestart: Undo | undefined;
  #restarts = 0;

  /** @internal */
  constructor(cluster: () => LiveCluster) {
    this.#cluster = cluster;
  }

  /** The node dies, and the ResourceManager finds it LOST. With `returns`, it registers again at its next heartbeat. */
  loseNode(node: NodeId, { returns = false } = {}): void {
    const { system } = this.#having(node);
    system.send(rm.node(node), { type: 'EXPIRE' });
    if (!returns) system.send(nm.statusUpdater(node), { type: 'SHUTDOWN_ORDERED', diagnostics: `${node} was lost.` });
  }

  /** The NodeManager stops without a word, and its containers die. The ResourceManager finds it LOST in time. */
  stopNode(node: NodeId): void {
    this.#having(node).stopNode(node);
  }

  /** A stopped NodeManager starts again, with the public and private files that it had, and registers. */
  startNode(node: NodeId): void {
    this.#having(node).startNode(node);
    const report = this.#unhealthy.get(node);
    if (report !== undefined) this.setNodeHealth(node, false, report);
  }

  /**
   * The NodeManager restarts, and reconnects. Its containers die unreported. With `keepWork` their processes carry on,
   * and it finds them, their exit codes and its cache again.
   */
  restartNode(node: NodeId, { keepWork = false } = {}): void {
    if (keepWork) this.#having(node).restartNodeKeepingWork(node);
    else this.stopNode(node);
    this.startNode(node);
  }

  /** It stops as in a crash. Containers and ApplicationMasters carry on, and clients wait. */
  stopResourceManager(): void {
    this.#cluster().ha.stop();
  }

  /** It reads its applications from the state store, and the nodes and ApplicationMasters register again. */
  startResourceManager(): void {
    this.#cancelRestart?.();
    this.#cluster().ha.start();
  }

  /** Stops it, and starts it again after `downMs` by the cluster's clock. It resolves when it has recovered. */
  restartResourceManager({ downMs = 0 } = {}): Promise<void> {
    demandWholeNumber('downMs', downMs, 0);
    const { live, system } = this.#cluster();
    this.#cancelRestart?.();
    this.stopResourceManager();
    if (downMs === 0) {
      this.startResourceManager();
      return this.#recovered();
    }
    const owner = `client/restart-${++this.#restarts}`;
    const due = {
      owner,
      name: 'restart',
      request: { port: 'timer', delayMs: downMs, message: { type: 'DUE' } },
    } as const;
    const stopListening = system.listen(owner, () => this.startResourceManager());
    live.timers.set(due);
    return new Promise<void>((resolve) => {
      this.#cancelRestart = () => {
        this.#cancelRestart = undefined;
        live.timers.clear(due);
        stopListening();
        resolve();
      };
    }).then(() => this.#recovered());
  }

  /** The two ResourceManagers change places, or the only one restarts at once. It resolves when that has recovered. */
  failover(): Promise<void> {
    this.#cluster().ha.failover();
    return this.#recovered();
  }

  /** An unhealthy node loses its containers, and gets no more until it is healthy again. */
  setNodeHealth(node: NodeId, healthy: boolean, report = healthy ? '' : 'marked unhealthy'): void {
    this.#having(node).system.send(nm.statusUpdater(node), { type: 'HEALTH_CHANGED', health: { healthy, report } });
    this.#unhealthy.set(node, healthy ? undefined : report);
  }

  /** Takes a node out for good: at once, or with `graceful` when the applications on it have ended. */
  decommissionNode(node: NodeId, { graceful = false } = {}): void {
    this.#having(node).system.send(rm.node(node), { type: graceful ? 'GRACEFUL_DECOMMISSION' : 'DECOMMISSION' });
  }

  /** Calls off a graceful decommissioning. */
  recommissionNode(node: NodeId): void {
    this.#having(node).system.send(rm.node(node), { type: 'RECOMMISSION' });
  }

  /** Kills a container as preemption does, with `ExitStatus.PREEMPTED`. */
  preempt(containerId: ContainerId): void {
    this.#cluster().system.send(rm.scheduler, { type: 'PREEMPT_CONTAINER', containerId });
  }

  /** Fails the next downloads whose URL contains `part`. */
  failDownload(part = '', { times = 1 } = {}): Undo {
    const failing = { part, times };
    if (times > 0) this.#failingDownloads.add(failing);
    return () => void this.#failingDownloads.delete(failing);
  }

  /** Keeps matching messages back until undone. Heartbeats have the type `STATUS_UPDATE`. */
  hold(match: Match): Undo {
    return this.intercept(hold(match));
  }

  /** Delivers matching messages late, by real time. */
  delay(match: Match, ms: number): Undo {
    return this.intercept(delay(match, () => timer(ms)));
  }

  /** Loses matching messages between daemons. */
  drop(match: Match): Undo {
    return this.intercept(drop(match));
  }

  /** Delivers matching messages between daemons twice. */
  duplicate(match: Match): Undo {
    return this.intercept(duplicate(match));
  }

  /** Puts any rxjs operator in the path of every message. */
  intercept(interceptor: Interceptor): Undo {
    const remove = this.#cluster().system.bus.intercept(interceptor);
    const undo = (): void => {
      this.#intercepts.delete(undo);
      remove();
    };
    this.#intercepts.add(undo);
    return undo;
  }

  /** Skips time for the cluster's timers: heartbeats, expiry and preemption. Processes are not hurried. */
  advanceClock(ms: number): void {
    const { live, system } = this.#cluster();
    live.timers.advance(ms, () => system.bus.drain());
  }

  /** Undoes every fault that can be undone. */
  heal(): void {
    this.#failingDownloads.clear();
    if (this.#cancelRestart) this.startResourceManager();
    for (const undo of this.#intercepts) undo();
  }

  /** @internal */
  beforeDownload({ resource }: DownloadRequest): void {
    const failing = [...this.#failingDownloads].find(({ part }) => resource.source.url.includes(part));
    if (!failing) return;
    if (--failing.times <= 0) this.#failingDownloads.delete(failing);
    throw new Error('the download was made to fail');
  }

  /** A store on disk takes a moment. It never rejects, since few callers wait. */
  async #recovered(): Promise<void> {
    const cluster = this.#cluster();
    if (cluster.ha.active && !cluster.isActive) await cluster.stored().catch(() => {});
  }

  #having(node: NodeId): LiveCluster {
    const cluster = this.#cluster();
    if (cluster.nodeIds.has(node)) return cluster;
    throw new InputError(`There is no node named ${JSON.stringify(node)}.`);
  }
}
