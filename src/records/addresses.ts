import type { Address } from '../runtime/effects.ts';
import { type ApplicationId, type AttemptId, applicationOfAttempt, type ContainerId, type NodeId } from './ids.ts';
import type { AmServiceMessage } from './master-messages.ts';
import type {
  ApplicationEvent,
  ContainerEvent,
  ContainerManagerMessage,
  LauncherMessage,
  LocalizerMessage,
  StatusUpdaterMessage,
  TrackerMessage,
} from './node-manager-messages.ts';
import type {
  AppEvent,
  AppManagerMessage,
  AppRecoveryMessage,
  AttemptEvent,
  NodeRegistryMessage,
  RMNodeEvent,
  StateStoreMessage,
  UnmanagedLauncherMessage,
} from './resource-manager-messages.ts';
import type { SchedulingMessage } from './scheduler-messages.ts';

/** The ResourceManager's actors. */
export const rm = {
  scheduler: 'rm/scheduler' as Address<SchedulingMessage>,
  container: (id: ContainerId): Address => `rm/scheduler/${id}`,
  amService: 'rm/am-service' as Address<AmServiceMessage>,
  amSession: (id: AttemptId): Address => `rm/am-service/${id}`,
  nodes: 'rm/nodes' as Address<NodeRegistryMessage>,
  node: (id: NodeId): Address<RMNodeEvent> => `rm/nodes/${id}`,
  apps: 'rm/apps' as Address<AppManagerMessage>,
  /** The app manager too, for what it takes while it recovers. */
  appRecovery: 'rm/apps' as Address<AppRecoveryMessage>,
  app: (id: ApplicationId): Address<AppEvent> => `rm/apps/${id}`,
  attempt: (id: AttemptId): Address<AttemptEvent> => `rm/apps/${applicationOfAttempt(id)}/${id}`,
  unmanagedMaster: (id: AttemptId): Address => `${rm.attempt(id)}/master`,
  /** A ResourceManager that recovers its work needs these, which lie outside it and outlive it. */
  store: 'rm-store' as Address<StateStoreMessage>,
  launcher: 'rm-launcher' as Address<UnmanagedLauncherMessage>,
  launchedMaster: (id: AttemptId): Address => `rm-launcher/${id}`,
};

/** A NodeManager's actors. */
export const nm = {
  manager: (node: NodeId): Address<ContainerManagerMessage> => `nm/${node}`,
  statusUpdater: (node: NodeId): Address<StatusUpdaterMessage> => `nm/${node}/status-updater`,
  tracker: (node: NodeId): Address<TrackerMessage> => `nm/${node}/tracker`,
  resource: (node: NodeId, key: string, generation: number): Address => `nm/${node}/tracker/${key}.${generation}`,
  localizer: (node: NodeId): Address<LocalizerMessage> => `nm/${node}/localizer`,
  launcher: (node: NodeId): Address<LauncherMessage> => `nm/${node}/launcher`,
  application: (node: NodeId, id: ApplicationId): Address<ApplicationEvent> => `nm/${node}/${id}`,
  container: (node: NodeId, id: ContainerId): Address<ContainerEvent> => `nm/${node}/${id}`,
};
