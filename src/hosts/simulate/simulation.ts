import { resourceManagerLogic } from '../../actors/resource-manager/wiring.ts';
import type { TraceJob } from '../../hadoop/traces/workload.ts';
import { type RMContainerContext, rmContainer } from '../../machines/rm-container.ts';
import { rm } from '../../records/addresses.ts';
import type { Submission } from '../../records/application.ts';
import type { ClusterConfig } from '../../records/cluster-config.ts';
import type { Completion } from '../../records/container.ts';
import { type ApplicationId, applicationId, applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { AppRecord } from '../../records/resource-manager-messages.ts';
import { observedBy } from '../../runtime/stepper.ts';
import type { SystemView } from '../../runtime/view.ts';
import type { Wiring } from '../../runtime/wiring.ts';
import { scheduler } from '../../scheduler/scheduler.ts';
import { HeartbeatRing } from './heartbeat-ring.ts';
import { Metrics } from './metrics.ts';
import { capacityOf, type Outage, Outages } from './outages.ts';
import { relayMessages } from './relay.ts';
import { Restarts } from './restarts.ts';
import type { RunResult, SimulatedAppResult } from './results.ts';
import { SimulatedApp } from './simulated-app.ts';
import { SimulatedMaster, type World } from './simulated-master.ts';
import { VirtualSystem } from './virtual-system.ts';

const NO_LAUNCH = { command: { kind: 'exec', argv: [] } } as const;
/** After the last thing that the workload was waiting for, and beyond the ResourceManager's own time-outs. */
const PATIENCE_MS = 3_600_000;
/** An application is given up once it has lost each of its containers this often without one finishing. */
const MOST_PREEMPTIONS = 100;

export interface Setting extends Pick<World, 'placement' | 'masterHeartbeatMs' | 'skipsIdleHeartbeats'> {
  readonly config: ClusterConfig;
  /** In the order in which they heartbeat. */
  readonly nodes: readonly NodeInfo[];
  readonly outages: readonly Outage[];
  /** `sequence` is its place in the order of submission. */
  readonly onApplication?: (result: SimulatedAppResult, sequence: number) => void;
  readonly onStep?: (view: SystemView) => void;
}

/** One run: the ResourceManager, with nodes and ApplicationMasters simulated around it. */
export class Simulation {
  /** Applications that have ended. */
  ended = 0;
  readonly #setting: Setting;
  readonly #host: VirtualSystem;
  readonly #ring: HeartbeatRing;
  readonly #world: World;
  readonly #metrics: Metrics;
  readonly #apps = new Map<ApplicationId, SimulatedApp>();
  readonly #masters = new Map<ApplicationId, SimulatedMaster>();
  readonly #outages: Outages;
  readonly #restarts: Restarts;
  #submitted = 0;

  constructor(setting: Setting) {
    const { config, nodes, placement, masterHeartbeatMs, skipsIdleHeartbeats, outages } = setting;
    const hasStore = outages.some(({ resourceManager }) => resourceManager);
    const host = new VirtualSystem(config, skipsIdleHeartbeats, hasStore, this.#observedLogic(hasStore));
    this.#setting = setting;
    this.#host = host;
    // An RMNode must know its node's containers to tell which a failure took, and for whoever looks at it.
    const failing = new Set(outages.flatMap((outage) => outage.nodes));
    const skipsRMNode = (node: NodeInfo): boolean => skipsIdleHeartbeats && !setting.onStep && !failing.has(node);
    this.#ring = new HeartbeatRing(nodes, host, config.node.heartbeatIntervalMs, skipsIdleHeartbeats, skipsRMNode);
    const parties = { nodes: this.#ring.byId, apps: this.#apps, masters: this.#masters };
    this.#world = { host, ...parties, placement, masterHeartbeatMs, skipsIdleHeartbeats };
    this.#outages = new Outages(this.#world, this.#ring, (failed) => this.#metrics.nodesChanged(this.now, failed));
    this.#metrics = new Metrics(this.#world, this.#apps, nodes, this.#outages.down);
    this.#restarts = new Restarts(this.#world, (context, completion) => this.#containerMoved(context, completion));
    if (hasStore) host.onExit = (completion) => this.#restarts.noteEnd(completion);
    relayMessages(this.#world);
    for (const node of this.#ring.nodes) node.register();
    for (const outage of outages) this.#outages.plan(outage, this.#restarts);
    host.settle();
  }

  get now(): number {
    return this.#host.now();
  }

  /** Call it once `runUntil` has reached the job's time. */
  submit(job: TraceJob): void {
    const app = new SimulatedApp(job, applicationId(0, ++this.#submitted), this.#submitted);
    const { name, user, queue, label, priority } = job;
    const master: Submission['master'] = job.master
      ? { managed: true, resource: job.master, launch: NO_LAUNCH }
      : { managed: false };
    const submission = { id: app.id, name, user, queue, label, priority, master };
    const host = this.#host;
    this.#metrics.sampleBefore(job.submitMs);
    this.#apps.set(app.id, app);
    host.eventQueue.advance(job.submitMs, 0);
    host.horizon = Math.max(host.horizon, job.submitMs);
    this.#restarts.whenUp(() => host.system.send(rm.apps, { type: 'SUBMIT', submission }));
    host.settle();
  }

  /** Runs what comes before `time`, or without one all that is left. Says false if `steps` were not enough. */
  runUntil(time: number | undefined, steps: number): boolean {
    const host = this.#host;
    for (let step = 0; step < steps; step++) {
      if (time === undefined && this.#apps.size === 0) return true;
      const end = time ?? this.#deadline();
      const planned = host.eventQueue.nextTime;
      const node = this.#ring.nextBefore(Math.min(planned, end));
      if (!node && planned >= end) return true;
      this.#metrics.sampleBefore(node ? this.#ring.time : planned);
      if (node) {
        host.eventQueue.advance(this.#ring.time, Number.MAX_SAFE_INTEGER);
        if (node.hasNews || !this.#setting.skipsIdleHeartbeats) node.heartbeat();
        else node.offerSpace();
      } else host.eventQueue.runNext();
      host.settle();
      this.#setting.onStep?.(host.system);
    }
    return false;
  }

  /** Names the applications that are left, and gives the result. */
  finish(): RunResult {
    if (this.#apps.size > 0) this.#metrics.sampleBefore(this.#deadline());
    const reasons = this.#metrics.reasons();
    // Worded first, since a reason may name another of them.
    const stuck = [...this.#apps.values()].map((app) => {
      const reason = reasons.get(app)?.message ?? 'it was still running when nothing more could happen';
      return [app, this.#metrics.withTraceIds(reason)] as const;
    });
    for (const [app, reason] of stuck) this.#end(app, 'stuck', reason);
    const { nodes } = this.#setting;
    this.#host.system.shutDown();
    const cluster = { nodes: nodes.length, total: capacityOf(nodes) };
    return this.#metrics.result({ cluster, ...this.#outages.result(cluster.total, this.#metrics.endMs) });
  }

  #deadline(): number {
    const { nodeExpiryMs, amExpiryMs, scheduler } = this.#setting.config;
    return this.#host.horizon + PATIENCE_MS + nodeExpiryMs + amExpiryMs + scheduler.containerExpiryMs;
  }

  /** The ResourceManager's own logic, with the steps that matter here observed. */
  #observedLogic(hasStore: boolean): Wiring['logic'] {
    const logic = resourceManagerLogic;
    const container = observedBy(rmContainer, ({ value, context }, message) => {
      if (value === 'ALLOCATED') this.#containerMoved(context, undefined);
      else if ('completion' in message) this.#containerMoved(context, message.completion);
      else if (message.type === 'RECOVER') this.#restarts.noteRecovered(context.container.id);
    });
    return {
      ...logic,
      scheduler: scheduler({ rmContainer: container }),
      'am-service': observedBy(logic['am-service'], (_, message) => {
        if (hasStore && message.type === 'CONTAINER_FINISHED') this.#restarts.noteEnd(message.completion);
      }),
      'rm-node': observedBy(logic['rm-node'], ({ value, context }) => {
        if (value === 'LOST') this.#outages.noteLost(context.node.id);
      }),
      'app-manager': observedBy(logic['app-manager'], (_, message) => {
        if (message.type === 'APP_COMPLETED') this.#completed(message.record);
      }),
      app: observedBy(logic.app, ({ context }, message) => {
        const app = message.type === 'APP_ACCEPTED' && this.#apps.get(context.submission.id);
        if (app) this.#metrics.accepted(app, message.queue);
      }),
      'app-attempt': observedBy(logic['app-attempt'], ({ value, context: { id } }, _, { value: before }) => {
        const isUnmanagedStart =
          value === 'LAUNCHED' && (before === 'SUBMITTED' || before === 'LAUNCHED_UNMANAGED_SAVING');
        const app = isUnmanagedStart && this.#apps.get(applicationOfAttempt(id));
        if (app) this.#masters.set(app.id, new SimulatedMaster(app, id, this.#world, () => {}));
      }),
    };
  }

  #containerMoved(context: RMContainerContext, completion: Completion | undefined): void {
    const { id, nodeId } = context.container;
    const app = this.#apps.get(applicationOfContainer(id));
    if (!app) return;
    const failedAt = this.#outages.lastFailureOf(nodeId) ?? this.#outages.lastFailureOf(app.masterNode);
    this.#metrics.containerMoved(app, context, completion, failedAt);
    const master = this.#masters.get(app.id);
    if (completion) master?.noteEnd(id, completion.exitStatus);
    else master?.noteGrant();
    if (app.preemptionsInARow <= MOST_PREEMPTIONS * (app.plannedContainers + 1)) return;
    const diagnostics = `It was preempted ${app.preemptionsInARow} times without finishing a task.`;
    this.#host.system.send(rm.app(app.id), { type: 'KILL', diagnostics });
  }

  #completed({ id, finalStatus, diagnostics }: AppRecord): void {
    const app = this.#apps.get(id);
    if (!app) return;
    this.#masters.get(id)?.die();
    this.#restarts.noteApplicationEnd(id);
    this.#metrics.endMs = this.now;
    const outcome = finalStatus === 'SUCCEEDED' ? 'finished' : app.queue === undefined ? 'rejected' : 'failed';
    const reason = outcome === 'finished' ? undefined : diagnostics.replace(`${id} was rejected: `, '');
    if (app.allocatedAt.size === 0) this.#end(app, outcome, reason);
    // The scheduler has yet to take back the containers that it left running.
    else this.#host.eventQueue.after(0, () => this.#end(app, outcome, reason));
  }

  #end(app: SimulatedApp, outcome: SimulatedAppResult['outcome'], reason: string | undefined): void {
    const result = app.result(this.#metrics.queueOf(app), outcome, this.now, reason);
    this.ended++;
    this.#apps.delete(app.id);
    this.#masters.delete(app.id);
    this.#metrics.ended(result);
    this.#setting.onApplication?.(result, app.sequence);
  }
}
