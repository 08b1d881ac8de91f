import { app } from '../../machines/app.ts';
import { appAttempt } from '../../machines/app-attempt.ts';
import { rmNode } from '../../machines/rm-node.ts';
import { rm } from '../../records/addresses.ts';
import type { ClusterConfig } from '../../records/cluster-config.ts';
import { EPOCH_KEY } from '../../records/state-store.ts';
import type { ActorSpec } from '../../runtime/wiring.ts';
import { scheduler } from '../../scheduler/scheduler.ts';
import { type AmServiceInput, amService } from './am-service.ts';
import { type AppManagerInput, appManager } from './app-manager.ts';
import { type NodeRegistryInput, nodeRegistry } from './node-registry.ts';
import { type StateStoreInput, stateStore } from './state-store.ts';
import { unmanagedLauncher } from './unmanaged-launcher.ts';

export const resourceManagerLogic = {
  scheduler: scheduler(),
  'am-service': amService(),
  'node-registry': nodeRegistry,
  'rm-node': rmNode,
  'app-manager': appManager,
  app,
  'app-attempt': appAttempt,
  'state-store': stateStore,
  'unmanaged-launcher': unmanagedLauncher,
};

export interface ResourceManagerOptions {
  /** Whether to place containers as soon as there is demand and space, not only on heartbeats. Default true. */
  readonly eager?: boolean;
  readonly responseIdModulus?: number;
  /** Whether to publish the ends of containers and applications to the timeline port. */
  readonly timeline?: boolean;
  /** Whether it keeps its applications in the actors of `recoveryActors`, and takes back what it finds there. */
  readonly store?: boolean;
  /** Each start must have a higher one than the last. Container ids carry it. Default 0. */
  readonly epoch?: number;
}

/** The four actors that a ResourceManager starts with. */
export function resourceManager(
  config: ClusterConfig,
  { eager = true, responseIdModulus, timeline, store, epoch }: ResourceManagerOptions = {},
): ActorSpec[] {
  const nodes: NodeRegistryInput = { expiryMs: config.nodeExpiryMs, responseIdModulus, store };
  const masters: AmServiceInput = { expiryMs: config.amExpiryMs, responseIdModulus, store };
  const apps: AppManagerInput = {
    maxAttempts: config.amMaxAttempts,
    masterExpiryMs: config.amExpiryMs,
    historyLimit: config.maxCompletedApplications,
    timeline,
    store: store ? { waitMs: config.nodeExpiryMs } : undefined,
    epoch,
  };
  return [
    { address: rm.scheduler, kind: 'scheduler', input: { config: config.scheduler, eager, timeline, epoch } },
    { address: rm.amService, kind: 'am-service', input: masters },
    { address: rm.nodes, kind: 'node-registry', input: nodes },
    { address: rm.apps, kind: 'app-manager', input: apps },
  ];
}

/** The epoch of the first ResourceManager to start on these entries. */
export function firstEpoch({ entries = [] }: StateStoreInput): number {
  const [, last = -1] = entries.find(([key]) => key === EPOCH_KEY) ?? [];
  return (last as number) + 1;
}

/** What outlives a ResourceManager that has `store` set: the state store, and the owner of its unmanaged masters. */
export const recoveryActors = (store: StateStoreInput = {}): ActorSpec[] => [
  { address: rm.store, kind: 'state-store', input: store },
  { address: rm.launcher, kind: 'unmanaged-launcher', input: { firstEpoch: firstEpoch(store) } },
];
