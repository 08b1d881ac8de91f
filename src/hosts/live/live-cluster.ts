import { filter, firstValueFrom } from 'rxjs';
import type { StatusUpdaterState } from '../../actors/node-manager/status-updater.ts';
import { nodeManager } from '../../actors/node-manager/wiring.ts';
import { type ApplicationReport, applicationReport } from '../../actors/reports/applications.ts';
import { ContainerHistory } from '../../actors/reports/container-history.ts';
import { resourceManager } from '../../actors/resource-manager/wiring.ts';
import type { OpenRequest } from '../../actors/runtime/port-requests.ts';
import type { System } from '../../actors/runtime/system.ts';
import { ledgerAt } from '../../actors/runtime/view.ts';
import type { Wiring } from '../../actors/runtime/wiring.ts';
import { wiring } from '../../actors/wiring.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { Submission } from '../../records/application.ts';
import type { ClusterConfig } from '../../records/cluster-config.ts';
import type { Address, Message } from '../../records/effects.ts';
import { type ApplicationId, applicationId, applicationOfContainer } from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type { AppManagerMessage, AppRecord } from '../../records/resource-manager-messages.ts';
import type { SystemEvent } from '../../records/system-events.ts';
import { KeptLogs } from './disk/kept-logs.ts';
import { LiveSystem } from './live-system.ts';
import { type NodePorts, type NodePortsOptions, openNodePorts } from './node-ports.ts';

export interface LiveClusterOptions {
  readonly config: ClusterConfig;
  readonly nodes: readonly NodeInfo[];
  readonly ports?: NodePortsOptions;
  /** Default: the actors that ship. */
  readonly wiring?: Wiring;
  /** Called before the first actor starts, so that it can watch them all. What it gives is called after the last. */
  readonly observe?: (system: System) => Promise<(() => Promise<void>) | undefined>;
  readonly onInvalidEvent: (description: string) => void;
}

/** A ResourceManager and its NodeManagers in this process, with real disks and real processes. */
export class LiveCluster {
  readonly live: LiveSystem;
  readonly system: System;
  readonly ports: NodePorts;
  readonly nodes: NodeInfo[] = [];
  readonly containers = new ContainerHistory();
  /** The cluster timestamp of every id. */
  readonly startedAt = Date.now();
  config: ClusterConfig;
  /** Absent if the user named the directory, which is then theirs to clear. */
  readonly #keptLogs: KeptLogs | undefined;
  #applications = 0;
  #calls = 0;
  #failure: unknown;
  #stopObserving: (() => Promise<void>) | undefined;
  #stopping: Promise<void> | undefined;

  private constructor(options: LiveClusterOptions, ports: NodePorts) {
    this.config = options.config;
    this.ports = ports;
    this.live = new LiveSystem({
      wiring: options.wiring ?? wiring,
      ports: ports.ports,
      onInvalidEvent: options.onInvalidEvent,
      onFailure: (failure) => {
        this.#failure ??= failure;
        // Not inside the step that failed.
        queueMicrotask(() => void this.stop());
      },
    });
    this.system = this.live.system;
    if (options.ports?.logDir === undefined) {
      this.#keptLogs = new KeptLogs(ports.logRoot, options.config.maxCompletedApplications);
    }
    this.system.events$.subscribe((event) => {
      this.containers.observe(event);
      const ended = toAppManager(event, 'APP_COMPLETED');
      if (ended) this.#keptLogs?.noteEnded(ended.record.id);
    });
  }

  /** Resolves when every node has joined the scheduler. */
  static async start(options: LiveClusterOptions): Promise<LiveCluster> {
    const { killDelayMs, enforceMemory, envWhitelist, memoryCheckIntervalMs: memoryCheckMs } = options.config.node;
    const ports = await openNodePorts({ killDelayMs, enforceMemory, envWhitelist, memoryCheckMs, ...options.ports });
    const cluster = new LiveCluster(options, ports);
    try {
      cluster.#stopObserving = await options.observe?.(cluster.system);
      for (const actor of resourceManager(options.config)) cluster.system.spawn(actor);
      for (const node of options.nodes) cluster.addNode(node);
      cluster.system.bus.drain();
    } catch (failure) {
      await cluster.stop();
      throw failure;
    }
    return cluster;
  }

  addNode(node: NodeInfo): void {
    this.nodes.push(node);
    this.system.spawn(nodeManager(node, this.config));
    for (const found of this.ports.recovered(node.id)) {
      this.system.send(nm.tracker(node.id), { type: 'RECOVERED', ...found });
    }
  }

  newApplicationId(): ApplicationId {
    return applicationId(this.startedAt, ++this.#applications);
  }

  /** Resolves when the application is known, and so shows in reports. Its queue may still reject it. */
  async submit(submission: Submission): Promise<void> {
    this.system.send(rm.apps, { type: 'SUBMIT', submission });
    await this.#until((event) => toAppManager(event, 'SUBMIT')?.submission === submission);
  }

  kill(id: ApplicationId, diagnostics: string): void {
    this.system.send(rm.app(id), { type: 'KILL', diagnostics });
  }

  /** Resolves when the application has ended. Call it before that happens. */
  async ended(id: ApplicationId): Promise<AppRecord> {
    const event = await this.#until((each) => toAppManager(each, 'APP_COMPLETED')?.record.id === id);
    return toAppManager(event, 'APP_COMPLETED')?.record as AppRecord;
  }

  /** Resolves when an ended application's processes and scratch files are gone from every node that can be told. */
  async cleanedUp(id: ApplicationId): Promise<void> {
    const canBeTold = (node: string): boolean =>
      this.system.snapshot(rm.node(node)) !== undefined ||
      ledgerAt<StatusUpdaterState>(this.system, nm.statusUpdater(node))?.phase === 'stopped';
    const isGone = (): boolean =>
      this.nodes.every((node) => !this.system.snapshot(nm.application(node.id, id)) || !canBeTold(node.id));
    const mayFinishIt = (event: SystemEvent) =>
      event.type === 'stopped' && ['application', 'rm-node'].includes(event.kind);
    if (!isGone()) await this.#until((event) => mayFinishIt(event) && isGone());
    await this.live.portsDone((open) => isTidyingUp(open, id));
  }

  /** Sends a message with a reply address of its own, and gives the first reply. */
  async ask<Accepted, Reply extends Message>(
    to: Address<Accepted>,
    message: (replyTo: Address<Reply>) => NoInfer<Accepted> & Message,
  ): Promise<Reply> {
    const replyTo = `client/call-${++this.#calls}`;
    this.system.send(to, message(replyTo));
    const reply = await this.#until((event) => event.type === 'left' && event.address === replyTo);
    return (reply as { message: Message }).message as Reply;
  }

  /** Rejects when the cluster stops, with the failure that stopped it if there was one. */
  failed(): Promise<never> {
    return this.#until(() => false) as Promise<never>;
  }

  report(id: ApplicationId): ApplicationReport | undefined {
    return applicationReport(this.system, id);
  }

  /** Ends every process, and removes the scratch files. Calling it again is harmless. */
  stop(): Promise<void> {
    this.#stopping ??= this.live
      .stop()
      .then(() => this.#keptLogs?.tidied())
      .then(() => this.ports.close())
      .then(this.#stopObserving);
    return this.#stopping;
  }

  async #until(matches: (event: SystemEvent) => boolean): Promise<SystemEvent> {
    const event = await firstValueFrom(this.system.events$.pipe(filter(matches)), { defaultValue: undefined });
    if (event) return event;
    await this.#stopping;
    throw this.#failure ?? new Error('The cluster has stopped.');
  }
}

function toAppManager<Type extends AppManagerMessage['type']>(event: SystemEvent, type: Type) {
  const matches = event.type === 'stepped' && event.message.type === type && event.address === rm.apps;
  return matches ? (event.message as Extract<AppManagerMessage, { type: Type }>) : undefined;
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
