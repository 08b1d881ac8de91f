import type { RMContainerContext } from '../../machines/rm-container.ts';
import { type Completion, ExitStatus } from '../../records/container.ts';
import { type ApplicationId, applicationOfContainer, type ContainerId, type NodeId } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import { NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { WaitingLimit, WaitingReason } from '../../records/waiting.ts';
import type { SchedulerReader } from '../../scheduler/reader.ts';
import { bookings, type FailedNodes, failedNodes, type Stranded } from './failure-waits.ts';
import type { Downtime } from './outages.ts';
import type { RunResult, SimulatedAppResult } from './results.ts';
import type { SimulatedApp } from './simulated-app.ts';
import type { World } from './simulated-master.ts';
import { Group } from './statistics.ts';
import { stepFor, Usage } from './usage.ts';

const UNFINISHED_LISTED = 1000;
/** Asking why costs time for each node and each waiting application, so it is done less often as they grow. */
const SAMPLING = { ms: 1000, nodes: 500, apps: 50 };
/** An application that meets one of these holds up all those behind it in its queue. */
const BLOCKS_THE_QUEUE: readonly WaitingLimit[] = ['cluster-full', 'queue-maximum', 'queue-order'];

interface QueueMetrics {
  readonly group: Group;
  readonly usage: Usage;
  guaranteed: Resource;
  maximum: Resource;
}

const inNameOrder = <Value>(map: Map<string, Value>) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));

/** Watches a run, and keeps what its result needs. */
export class Metrics {
  readonly #world: Pick<World, 'host' | 'masters'>;
  readonly #apps: ReadonlyMap<ApplicationId, SimulatedApp>;
  readonly #queues = new Map<string, QueueMetrics>();
  readonly #users = new Map<string, Group>();
  readonly #unfinished: RunResult['unfinished'][number][] = [];
  readonly #nodes: readonly NodeInfo[];
  readonly #down: ReadonlyMap<NodeId, Downtime>;
  readonly #stranded = new Map<ContainerId, Stranded>();
  #failed: FailedNodes | undefined;
  #nextSampleAt = SAMPLING.ms / 2;
  /** When an application or a container last came or went. */
  endMs = 0;

  constructor(
    world: Pick<World, 'host' | 'masters'>,
    apps: ReadonlyMap<ApplicationId, SimulatedApp>,
    nodes: readonly NodeInfo[],
    down: ReadonlyMap<NodeId, Downtime>,
  ) {
    this.#world = world;
    this.#apps = apps;
    this.#nodes = nodes;
    this.#down = down;
  }

  get #scheduler(): SchedulerReader {
    return this.#world.host.scheduler;
  }

  accepted(app: SimulatedApp, path: string): void {
    const metrics = this.#ofQueue(path);
    const capacities = this.#scheduler.capacitiesOf(path);
    app.queue = path;
    // Capacities shrink while nodes are down; the largest is the one to report.
    for (const field of ['guaranteed', 'maximum'] as const) {
      const amount = capacities.map((capacity) => capacity[field]).reduce(plus, NO_RESOURCE);
      if (amount.memory > metrics[field].memory) metrics[field] = amount;
    }
  }

  /** For a container that was allocated, or has its `completion`. `failedAt` is when its node, or its master's, last failed. */
  containerMoved(
    app: SimulatedApp,
    { container, master }: RMContainerContext,
    completion: Completion | undefined,
    failedAt: number | undefined,
  ): void {
    const at = this.#world.host.now();
    const { id, resource, nodeId } = container;
    const { usage } = this.#ofQueue(app.queue ?? '');
    this.endMs = at;
    if (!completion) {
      app.firstContainerAt ??= at;
      app.allocatedAt.set(id, at);
      if (this.#down.has(nodeId)) this.#stranded.set(id, { app, resource, master, nodeId });
      else usage.change(at, resource, 1);
      return;
    }
    const since = app.allocatedAt.get(id);
    if (since === undefined) return;
    app.allocatedAt.delete(id);
    if (!this.#stranded.delete(id)) usage.change(at, resource, -1);
    const spent = (until: number): number => Math.round((resource.memory * Math.max(0, until - since)) / 1000);
    if (completion.exitStatus === ExitStatus.PREEMPTED) {
      app.totals.preemptions++;
      app.preemptionsInARow++;
      if (master) app.masterPreemptedAt = at;
    }
    if (completion.exitStatus === ExitStatus.PREEMPTED || app.masterPreemptedAt === at) {
      app.totals.preemptedMemorySeconds += spent(at);
    } else if (completion.exitStatus !== ExitStatus.SUCCESS && failedAt !== undefined) {
      app.totals.lostMemorySeconds += spent(failedAt);
    }
  }

  /** Nodes have failed, been given up or come back. What ran on a failed one uses no memory, whatever the scheduler thinks. */
  nodesChanged(at: number, newlyFailed: readonly NodeId[]): void {
    this.#failed = undefined;
    for (const nodeId of newlyFailed) {
      for (const { id, resource, master } of this.#scheduler.node(nodeId)?.containers ?? []) {
        const app = this.#apps.get(applicationOfContainer(id));
        if (!app?.allocatedAt.has(id) || this.#stranded.has(id)) continue;
        this.#stranded.set(id, { app, resource, master, nodeId });
        this.#ofQueue(app.queue ?? '').usage.change(at, resource, -1);
        this.endMs = at;
      }
    }
  }

  /** Why each application waits. One that only stands in line gets the reason of the one at its head, which is the cause. */
  reasons(): Map<SimulatedApp, WaitingReason> {
    const reasons = new Map<SimulatedApp, WaitingReason>();
    const atHead = new Map<string | undefined, WaitingReason>();
    for (const id of this.#scheduler.waitingApplications()) {
      const [app, [reason]] = [this.#apps.get(id), this.#scheduler.why(id)];
      if (!app || !reason) continue;
      reasons.set(app, reason);
      if (!atHead.has(app.queue) && BLOCKS_THE_QUEUE.includes(reason.limit)) atHead.set(app.queue, reason);
    }
    for (const [app, reason] of reasons) {
      if (reason.limit === 'application-order') reasons.set(app, atHead.get(app.queue) ?? reason);
    }
    return reasons;
  }

  /** The scheduler knows applications by ids that the simulation made up. */
  withTraceIds = (text: string): string => text.replace(/application_0_\d+/g, (id) => this.#apps.get(id)?.job.id ?? id);

  /** Call it before time moves on. At fixed moments, each waiting application is charged to the limit in its way. */
  sampleBefore(time: number): void {
    if (this.#nextSampleAt >= time) return;
    const reasons = this.reasons();
    const { nodes } = this.#scheduler.totals();
    const step = SAMPLING.ms * Math.ceil(Math.max(nodes / SAMPLING.nodes, reasons.size / SAMPLING.apps, 1));
    const ms = Math.ceil((time - this.#nextSampleAt) / step) * step;
    this.#nextSampleAt += ms;
    if (this.#world.host.isDown) {
      const cause = { limit: 'rm-failure', ms, example: 'The ResourceManager is down.' } as const;
      for (const app of this.#apps.values())
        if (reasons.has(app) || (this.#world.masters.get(app.id)?.isHeldUp ?? true))
          app.causes.add(cause, this.withTraceIds);
      return;
    }
    if (this.#down.size === 0) {
      for (const [app, { limit, key, message }] of reasons)
        app.causes.add({ limit, ms, key, example: message }, this.withTraceIds);
      return;
    }
    this.#failed ??= failedNodes(this.#nodes, this.#down);
    const situation = { scheduler: this.#scheduler, reasons, failed: this.#failed, stranded: this.#stranded };
    for (const [app, { limit, key, example }, share] of bookings(situation)) {
      // Rounded for each sample, so that it comes to the same however many are booked at once.
      app.causes.add({ limit, ms: Math.round(step * share) * (ms / step), key, example }, this.withTraceIds);
    }
  }

  /** The name under which an application is counted, even if the scheduler refused it. */
  queueOf({ queue, job }: SimulatedApp): string {
    return queue ?? this.#scheduler.pathOf(job.queue) ?? job.queue;
  }

  ended(result: SimulatedAppResult): void {
    const { id, queue, user, outcome, reason } = result;
    const ofUser = this.#users.get(user) ?? new Group();
    this.#users.set(user, ofUser);
    ofUser.add(result);
    this.#ofQueue(queue).group.add(result);
    if (outcome !== 'finished' && this.#unfinished.length < UNFINISHED_LISTED) {
      this.#unfinished.push({ id, queue, user, outcome, reason });
    }
  }

  result(nodes: Pick<RunResult, 'cluster' | 'failures' | 'liveMemory'>): RunResult {
    const queues = inNameOrder(this.#queues).map(([name, { group, usage, guaranteed, maximum }]) => ({
      ...group.result(name),
      guaranteed,
      maximum,
      ...usage.result(this.endMs),
    }));
    const total = (field: 'submitted' | 'finished' | 'containers') =>
      queues.reduce((sum, queue) => sum + queue[field], 0);
    return {
      apps: { submitted: total('submitted'), finished: total('finished') },
      containers: total('containers'),
      simulatedMs: this.endMs,
      stepMs: stepFor(this.endMs),
      ...nodes,
      queues,
      users: inNameOrder(this.#users).map(([name, group]) => group.result(name)),
      unfinished: this.#unfinished,
    };
  }

  #ofQueue(path: string): QueueMetrics {
    let metrics = this.#queues.get(path);
    if (!metrics) {
      metrics = { group: new Group(), usage: new Usage(), guaranteed: NO_RESOURCE, maximum: NO_RESOURCE };
      this.#queues.set(path, metrics);
    }
    return metrics;
  }
}
