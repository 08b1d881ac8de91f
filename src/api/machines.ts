/**
 * The statecharts, the services and the bus. Nothing here imports from Node, so it runs in a browser too.
 * @module machines
 */
export { invariants } from '../actors/invariants/index.ts';
export type { YarnKinds, YarnMessage } from '../actors/kinds.ts';
export { type AmrmClientOptions, type AmrmClientState, amrmClient } from '../actors/master/amrm-client.ts';
export { type JobMasterState, jobMaster } from '../actors/master/job-master.ts';
export type { Row } from '../actors/master/request-table.ts';
export { drop, duplicate } from '../actors/network.ts';
export {
  type ContainerManagerState,
  containerManager,
  type NodeManagerInput,
} from '../actors/node-manager/container-manager.ts';
export { type LauncherState, launcher } from '../actors/node-manager/launcher.ts';
export {
  type LocalizerInput,
  type LocalizerOptions,
  type LocalizerState,
  localizer,
  localizerWith,
} from '../actors/node-manager/localizer.ts';
export { type StatusUpdaterState, statusUpdater } from '../actors/node-manager/status-updater.ts';
export * from '../actors/node-manager/tracker.ts';
export { nodeManager } from '../actors/node-manager/wiring.ts';
export { type AmServiceInput, type AmServiceState, amService } from '../actors/resource-manager/am-service.ts';
export { type AppManagerState, appManager } from '../actors/resource-manager/app-manager.ts';
export {
  type NodeRegistryInput,
  type NodeRegistryState,
  nodeRegistry,
} from '../actors/resource-manager/node-registry.ts';
export { type StateStoreInput, type StateStoreState, stateStore } from '../actors/resource-manager/state-store.ts';
export { type ResourceManagerOptions, recoveryActors, resourceManager } from '../actors/resource-manager/wiring.ts';
export { MONITOR_ACTOR, specification, withMonitor } from '../actors/specification/monitor.ts';
export { wiring } from '../actors/wiring.ts';
export { type AmSessionContext, type AmSessionEvent, type AmSessionInput, amSession } from '../machines/am-session.ts';
export { type AmrmClientContext, amrmClientChart } from '../machines/amrm-client.ts';
export { type AppContext, type AppInput, app } from '../machines/app.ts';
export { type AppAttemptContext, type AppAttemptInput, appAttempt } from '../machines/app-attempt.ts';
export { type ApplicationContext, type ApplicationInput, application } from '../machines/application.ts';
export { type ContainerContext, type ContainerInput, container } from '../machines/container.ts';
export {
  type JobMasterContext,
  type JobMasterEvent,
  type JobPlan,
  jobMasterChart,
  type TaskReport,
} from '../machines/job-master.ts';
export * from '../machines/localized-resource.ts';
export * from '../machines/rm-container.ts';
export { type RMNodeContext, type RMNodeInput, rmNode } from '../machines/rm-node.ts';
export type { Orders } from '../machines/rm-node-status.ts';
export { type StatusUpdaterContext, type StatusUpdaterInput, statusUpdaterChart } from '../machines/status-updater.ts';
export { nm, rm } from '../records/addresses.ts';
export type * from '../records/application.ts';
export type { Ask, ContainerRequest, Topology } from '../records/ask.ts';
export { type Bag, members } from '../records/bag.ts';
export { type ClusterConfig, DEFAULT_CLUSTER_CONFIG, type NodeConfig } from '../records/cluster-config.ts';
export type { RunningContainer } from '../records/container.ts';
export type {
  ContainerUpdate,
  UpdatedContainer,
  UpdateError,
  UpdateRequest,
  UpdateType,
} from '../records/container-update.ts';
export type {
  ConfigurableResource,
  FairConfig,
  FairQueueConfig,
  PlacementRule,
  SchedulingPolicy,
} from '../records/fair-config.ts';
export { type FairQueueSpec, type FairSpec, fairSchedulerConfig } from '../records/fair-spec.ts';
export type { Finished } from '../records/finished.ts';
export type { ApplicationId, AttemptId, ContainerId, NodeId } from '../records/ids.ts';
export type * from '../records/launch.ts';
export {
  type CacheScope,
  type LocalCopy,
  type LocalResource,
  type ResourceRequest,
  type ResourceSource,
  resourceRequest,
} from '../records/local-resource.ts';
export type * from '../records/master-messages.ts';
export type { AmrmClientInput, ClientSettings } from '../records/master-place.ts';
export type { NodeHealth, NodeInfo } from '../records/node.ts';
export type * from '../records/node-manager-messages.ts';
export type * from '../records/node-recovery.ts';
export type * from '../records/placement.ts';
export type * from '../records/ports.ts';
export type {
  Acl,
  AutoCreation,
  PartitionConfig,
  Portion,
  PriorityAcl,
  QueueConfig,
  Share,
} from '../records/queue-config.ts';
export type { Calculator } from '../records/resource.ts';
export type * from '../records/resource-manager-messages.ts';
export type { Retries, RetryPolicy } from '../records/retry.ts';
export {
  type MappingRule,
  type PartitionSpec,
  type PreemptionConfig,
  type QueueSpec,
  type SchedulerConfig,
  type SchedulerSpec,
  type ShareSpec,
  schedulerConfig,
} from '../records/scheduler-config.ts';
export type * from '../records/scheduler-messages.ts';
export type * from '../records/state-store.ts';
export type * from '../records/stored-applications.ts';
export type { TimelineEvent, TimelineRequest } from '../records/timeline.ts';
export { Bus, type Envelope, type Interceptor } from '../runtime/bus.ts';
export type { ChartServiceDefinition, ChartServiceLogic } from '../runtime/chart-service.ts';
export type {
  Address,
  Effect,
  KnownMessage,
  Message,
  Messages,
  PortRequest,
  RequestByPort,
  Send,
  TimerRequest,
  Undelivered,
} from '../runtime/effects.ts';
export { type Breach, findBreaches, type Invariant } from '../runtime/invariant.ts';
export { delay, hold, type Match } from '../runtime/operators.ts';
export type { Outbox } from '../runtime/outbox.ts';
export type { Host, OpenRequest } from '../runtime/port-requests.ts';
export type { RunningActor } from '../runtime/running-actor.ts';
export type { Handlers, Observed, ServiceActorLogic, ServiceDefinition, ServiceLogic } from '../runtime/service.ts';
export type { Output } from '../runtime/stepper.ts';
export { type Listener, type SavedSystem, System } from '../runtime/system.ts';
export type * from '../runtime/system-events.ts';
export type { ActorView, Lifecycle } from '../runtime/view.ts';
export type { ActorSpec, Wiring } from '../runtime/wiring.ts';
export {
  type SchedulerInput,
  type SchedulerOptions,
  type SchedulerPolicies,
  type SchedulerState,
  scheduler,
} from '../scheduler/scheduler.ts';
