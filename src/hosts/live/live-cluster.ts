import { firstValueFrom, Subject } from 'rxjs';
import type { ContainerManagerState } from '../../actors/node-manager/container-manager.ts';
import { outlivesNodeManager, recoveryOf } from '../../actors/node-manager/recovery.ts';
import { nodeManager } from '../../actors/node-manager/wiring.ts';
import { applicationReport } from '../../actors/reports/applications.ts';
import { ContainerHistory } from '../../actors/reports/container-history.ts';
import type { NodeRegistryState } from '../../actors/resource-manager/node-registry.ts';
import { firstEpoch, recoveryActors, resourceManager } from '../../actors/resource-manager/wiring.ts';
import { wiring } from '../../actors/wiring.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { Submission } from '../../records/application.ts';
import type { ClusterConfig } from '../../records/cluster-config.ts';
import { ExitStatus } from '../../records/container.ts';
import { describeFinding } from '../../records/finding.ts';
import { type ApplicationId, applicationId, applicationOfContainer, type NodeId } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { ApplicationReport } from '../../records/reports.ts';
import type { AppEnded, AppManagerMessage, AppRecord, Submitted } from '../../records/resource-manager-messages.ts';
import type { RefreshReply, SchedulingMessage } from '../../records/scheduler-messages.ts';
import type { TimelineEvent } from '../../records/timeline.ts';
import { type Address, isAtOrBeneath, type Message } from '../../runtime/effects.ts';
import { InputError } from '../../runtime/errors.ts';
import type { OpenRequest } from '../../runtime/port-requests.ts';
import { MessageLost } from '../../runtime/replies.ts';
import type { System } from '../../runtime/system.ts';
import { serviceAt } from '../../runtime/view.ts';
import type { Wiring } from '../../runtime/wiring.ts';
import type { SchedulerState } from '../../scheduler/scheduler.ts';
import type { DiskStore } from './disk-store.ts';
import { HighAvailability } from './high-availability.ts';
import { LiveSystem } from './live-system.ts';
import { type NodePorts, type NodePortsOptions, openNodePorts } from './node-ports.ts';

export interface LiveClusterOptions {
  readonly config: ClusterConfig;
  readonly nodes: readonly NodeInfo[];
  readonly ports?: NodePortsOptions;
  /** Default: the actors that ship. */
  readonly wiring?: Wiring;
  readonly specification?: boolean;
  /** Called before the first actor starts, so that it can watch them all. What it gives is called after the last. */
  readonly observe?: (system: System) => Promise<(() => Promise<void>) | undefined>;
  readonly onInvalidEvent: (description: string) => void;
  /** Opens the state store, if there is a state directory. Otherwise that is kept in memory. */
  readonly openStore?: (directory: string) => DiskStore;
  /** Whether there is a standby ResourceManager. */
  readonly ha?: boolean;
  /** Nothing runs until `startDaemons`, so that servers can be there before any recovered application needs them. */
  readonly isDeferred?: boolean;
}

/** A ResourceManager and its NodeManagers in this process, with real disks and real processes. */
export class LiveCluster {
  readonly live: LiveSystem;
  readonly system: System;
  readonly ports: NodePorts;
  readonly ha: HighAvailability;
  readonly store: DiskStore | undefined;
  readonly nodes: NodeInfo[];
  readonly nodeIds: Set<NodeId>;
  readonly containers = new ContainerHistory();
  /** The cluster timestamp of every id. Each start of the ResourceManager has its own. */
  startedAt = 0;
  /** That of the ResourceManager that started last. */
  epoch = -1;
  config: ClusterConfig;
  readonly nodeAdded$ = new Subject<NodeInfo>();
  readonly applicationEnded$ = new Subject<AppRecord>();
  /** Of each node that has been stopped: how often, and when all that it left will be gone. */
  readonly #stops = new Map<NodeId, { epoch: number; cleared: Promise<void> }>();
  /** The ResourceManager has started, or the cluster has stopped. */
  readonly #downtimeOver$ = new Subject<void>();
  #applications = 0;
  #failure: unknown;
  #stopObserving: (() => Promise<void>) | undefined;
  #stopping: Promise<void> | undefined;

  private constructor(options: LiveClusterOptions, ports: NodePorts, store: DiskStore | undefined) {
    this.config = options.config;
    this.ports = ports;
    this.store = store;
    this.ha = new HighAvailability(this, options.ha);
    this.nodes = [...options.nodes];
    this.nodeIds = new Set(options.nodes.map(({ id }) => id));
    this.live = new LiveSystem({
      wiring: options.wiring ?? wiring,
      ports: { ...ports.ports, store: store?.port, timeline: async ({ event }) => this.#record(event) },
      onInvalidEvent: options.onInvalidEvent,
      onFailure: (failure) => this.fail(failure),
    });
    this.system = this.live.system;
  }

  static async start(options: LiveClusterOptions): Promise<LiveCluster> {
    const { node, maxCompletedApplications: logsKept } = options.config;
    const ports = await openNodePorts({ ...node, logsKept, ...options.ports });
    let cluster: LiveCluster | undefined;
    try {
      const watched = options.specification ? await import('../../actors/specification/monitor.ts') : undefined;
      const settings = watched ? { ...options, wiring: watched.withMonitor(options.wiring ?? wiring) } : options;
      cluster = new LiveCluster(settings, ports, ports.storeDir ? options.openStore?.(ports.storeDir) : undefined);
      if (watched) cluster.system.spawn(watched.MONITOR_ACTOR);
      cluster.#stopObserving = await options.observe?.(cluster.system);
      if (!options.isDeferred) await cluster.startDaemons();
      return cluster;
    } catch (failure) {
      await (cluster?.stop() ?? ports.close());
      throw failure;
    }
  }

  /** Resolves when every node has joined the scheduler. */
  async startDaemons(): Promise<void> {
    const store = { entries: this.store?.entries() ?? [], durable: this.store !== undefined };
    for (const actor of recoveryActors(store)) this.system.spawn(actor);
    this.epoch = firstEpoch(store) - 1;
    this.ha.start();
    for (const node of this.nodes) this.#startNode(node);
    if (this.store) await this.store.unlessFailing(this.stored());
    this.system.bus.drain();
  }

  addNode(node: NodeInfo): void {
    this.nodes.push(node);
    this.nodeIds.add(node.id);
    this.#startNode(node);
    this.nodeAdded$.next(node);
  }

  /** For `ha`. Starting a daemon that runs, or stopping one that does not, does nothing. */
  startResourceManager(): void {
    if (this.#stopping || this.system.snapshot(rm.apps)) return;
    this.startedAt = Math.max(Date.now(), this.startedAt + 1);
    this.#applications = 0;
    const { system } = this;
    for (const actor of resourceManager(this.config, { timeline: true, store: true, epoch: ++this.epoch }))
      system.spawn(actor);
    // From a store in memory, it has then recovered before anyone can ask it for a report.
    system.bus.drain();
    // Those in this process need not wait for their timers to find it.
    for (const { address, kind } of system.unsummarized.actors()) {
      if (kind === 'status-updater') system.send<Message>(address, { type: 'HEARTBEAT_DUE' });
      if (kind === 'amrm-client') system.send<Message>(address, { type: 'ALLOCATE_DUE' });
    }
    this.#downtimeOver$.next();
  }

  stopResourceManager(): void {
    // Hadoop's would read the refreshed queues from their file.
    const scheduler = serviceAt<SchedulerState>(this.system, rm.scheduler)?.config;
    if (scheduler) this.config = { ...this.config, scheduler };
    this.system.stopDaemon('rm');
  }

  /** Whether a ResourceManager runs and has recovered. Until then, reports would deny what is stored. */
  get isActive(): boolean {
    const registry = serviceAt<NodeRegistryState>(this.system, rm.nodes);
    return registry !== undefined && !registry.held;
  }

  /** Resolves once a ResourceManager has recovered, and all that it has written so far is stored. */
  async stored(): Promise<void> {
    await this.#askApps((replyTo) => ({ type: 'FLUSH', replyTo }));
  }

  startNode(id: NodeId): void {
    const node = this.nodes.findLast((each) => each.id === id);
    if (node) this.#startNode(node);
  }

  #startNode(node: NodeInfo): void {
    const { id } = node;
    if (this.#stopping || this.system.snapshot(nm.manager(id))) return;
    const stop = this.#stops.get(id);
    this.system.spawn(nodeManager(node, this.config, { timeline: true, epoch: stop?.epoch }));
    if (stop) void stop.cleared.then(() => this.#recover(id));
    else this.#recover(id);
  }

  stopNode(id: NodeId): void {
    const manager = serviceAt<ContainerManagerState>(this.system, nm.manager(id));
    if (!manager) return;
    for (const container of manager.containers) {
      const completion = { id: container, exitStatus: ExitStatus.ABORTED, diagnostics: `${id} stopped.` };
      this.#record({ type: 'CONTAINER_DONE', completion });
    }
    this.system.stopDaemon(nm.manager(id));
    const ended = this.live.portsDone(({ owner }) => isAtOrBeneath(owner, nm.manager(id)));
    const cleared = this.ports.clearNode(id, ended).catch((failure) => this.fail(failure));
    this.#stops.set(id, { epoch: (this.#stops.get(id)?.epoch ?? 0) + 1, cleared });
  }

  /** Its processes carry on. It does nothing to a node that is stopped. */
  restartNodeKeepingWork(id: NodeId): void {
    const node = this.nodes.findLast((each) => each.id === id);
    const recovery = recoveryOf(this.system, id);
    if (!node || !recovery) return;
    const stop = this.#stops.get(id);
    const epoch = (stop?.epoch ?? 0) + 1;
    const manager = nodeManager(node, this.config, { timeline: true, epoch, recovery });
    const known = new Set(recovery.cache.copies.map(({ copy }) => copy.path));
    this.system.restartDaemon(nm.manager(id), [manager], (address) => outlivesNodeManager(id, address));
    // A download may have ended, and the tracker not yet have heard of it.
    const cleared = Promise.all([stop?.cleared, this.ports.takeBackCopies(id, known)]).then(
      () => this.#recover(id),
      (failure) => this.fail(failure),
    );
    this.#stops.set(id, { epoch, cleared });
  }

  /** Gives a node another label or size, which it keeps when it or the ResourceManager restarts. */
  updateNode(id: NodeId, change: Partial<Pick<NodeInfo, 'label' | 'capacity'>>): void {
    const index = this.nodes.findLastIndex((each) => each.id === id);
    const node = { ...(this.nodes[index] as NodeInfo), ...change };
    this.nodes[index] = node;
    if (this.system.snapshot(nm.manager(id))) this.system.send(nm.manager(id), { type: 'RESOURCE_UPDATE', node });
    this.system.send(rm.nodes, { type: 'RESOURCE_UPDATE', node });
  }

  /** A refusal leaves the old queues in force. A ResourceManager that starts later has the new ones. */
  async refreshQueues(scheduler: ClusterConfig['scheduler']): Promise<void> {
    const reply = await this.ask<SchedulingMessage, RefreshReply>(rm.scheduler, (replyTo) => ({
      type: 'REFRESH_QUEUES',
      config: scheduler,
      replyTo,
    }));
    if (reply.type === 'REFRESH_REFUSED') throw new InputError(reply.findings.map(describeFinding).join('\n'));
    this.config = { ...this.config, scheduler };
  }

  newApplicationId(): ApplicationId {
    return applicationId(this.startedAt, ++this.#applications);
  }

  /** Resolves when the application is stored, and so shows in reports. Its queue may still reject it. */
  async submit(submission: Submission): Promise<void> {
    const { failure } = await this.#askApps<Submitted>((replyTo) => ({ type: 'SUBMIT', submission, replyTo }));
    if (failure !== undefined) throw new Error(`${submission.id} could not be stored. ${failure}`);
  }

  /** Each ResourceManager is told, until the application has ended. */
  kill(applicationId: ApplicationId, diagnostics: string): void {
    this.#askApps<AppEnded>((replyTo) => {
      this.system.send(rm.app(applicationId), { type: 'KILL', diagnostics });
      return { type: 'AWAIT_APP', applicationId, replyTo };
    }).catch(() => {});
  }

  /** Resolves when a submitted application has ended. */
  async ended(applicationId: ApplicationId): Promise<AppRecord> {
    const { record } = await this.#askApps<AppEnded>((replyTo) => ({ type: 'AWAIT_APP', applicationId, replyTo }));
    if (!record) throw new Error(`${applicationId} is not known.`);
    return record;
  }

  /** Resolves when an ended application's processes and scratch files are gone from every node that can be told. */
  async cleanedUp(id: ApplicationId): Promise<void> {
    const canBeTold = (node: string): boolean =>
      this.system.snapshot(rm.node(node)) !== undefined ||
      this.system.snapshot(nm.statusUpdater(node))?.value === 'STOPPED';
    const lingers = (node: NodeId): boolean => !!this.system.snapshot(nm.application(node, id)) && canBeTold(node);
    for (const node of this.nodeIds) {
      while (lingers(node)) {
        const present = [nm.application(node, id), rm.node(node)].filter((address) => this.system.snapshot(address));
        await this.#unlessStopped(this.system.whenStopped(...present));
      }
    }
    for (const { cleared } of this.#stops.values()) await cleared;
    await this.live.portsDone((open) => isTidyingUp(open, id));
  }

  /** As `System.ask`, but a cluster that stops rejects with the cause, once it has tidied up. */
  ask<Accepted, Reply extends Message>(
    to: Address<Accepted>,
    message: (replyTo: Address<Reply>) => NoInfer<Accepted> & Message,
  ): Promise<Reply> {
    return this.#unlessStopped(this.system.ask(to, message));
  }

  /** Rejects when the cluster stops, with the failure that stopped it if there was one. */
  failed(): Promise<never> {
    return this.#unlessStopped(this.system.whenShutDown());
  }

  report(id: ApplicationId): ApplicationReport | undefined {
    return applicationReport(this.system, id);
  }

  /** Ends every process, and removes the scratch files. Calling it again is harmless. */
  stop(): Promise<void> {
    this.#stopping ??= this.live
      .stop()
      .then(() => this.store?.close())
      .then(() => this.ports.close())
      .then(this.#stopObserving);
    this.#downtimeOver$.next();
    return this.#stopping;
  }

  /** Stops the cluster, because it can no longer be trusted. */
  fail(failure: unknown): void {
    this.#failure ??= failure;
    // Not inside the step that failed.
    queueMicrotask(() => void this.stop());
  }

  #recover(id: NodeId): void {
    for (const found of this.ports.recovered(id)) this.system.send(nm.tracker(id), { type: 'RECOVERED', ...found });
  }

  #record(event: TimelineEvent): void {
    this.containers.record(event, this.live.now());
    if (event.type !== 'APP_COMPLETED') return;
    this.ports.keptLogs?.noteEnded(event.record.id);
    this.applicationEnded$.next(event.record);
  }

  /** As Hadoop's clients do, it waits while there is no ResourceManager, and asks the next if one stops. */
  async #askApps<Reply extends Message>(message: (replyTo: Address<Reply>) => AppManagerMessage): Promise<Reply> {
    const isDown = (): boolean => !this.#stopping && !this.system.unsummarized.snapshot(rm.apps);
    for (;;) {
      while (isDown()) await firstValueFrom(this.#downtimeOver$);
      const { epoch } = this;
      try {
        return await this.ask<AppManagerMessage, Reply>(rm.apps, message);
      } catch (failure) {
        if (!(failure instanceof MessageLost && (isDown() || epoch !== this.epoch))) throw failure;
      }
    }
  }

  #unlessStopped<Reply>(reply: Promise<Reply>): Promise<Reply> {
    return reply.catch(async (failure) => {
      if (!this.#stopping) throw failure;
      await this.#stopping;
      throw this.#failure ?? new Error('The cluster has stopped.');
    });
  }
}

function isTidyingUp({ request, cancelled }: OpenRequest, id: ApplicationId): boolean {
  switch (request.port) {
    case 'directory':
      return request.applicationId === id;
    case 'process':
      return cancelled === true && applicationOfContainer(request.launch.container.id) === id;
    default:
      return request.port === 'delete' || cancelled === true;
  }
}
