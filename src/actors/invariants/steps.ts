// What a single step owes. No state shows these, because under explore the clock stands still and a repeat mends much.

import type { RMNodeContext } from '../../machines/rm-node.ts';
import type { AmrmClientMessage } from '../../records/master-messages.ts';
import type { LauncherMessage, TrackerMessage } from '../../records/node-manager-messages.ts';
import type { Heartbeat, NodeRegistryMessage, RMNodeEvent } from '../../records/resource-manager-messages.ts';
import { nextResponseId } from '../../records/response-id.ts';
import type { SchedulingMessage } from '../../records/scheduler-messages.ts';
import type { KnownMessage, Message } from '../../runtime/effects.ts';
import type { StepInvariant, TakenStep } from '../../runtime/invariant.ts';
import { serviceState } from '../../runtime/service.ts';
import { SchedulerReader } from '../../scheduler/reader.ts';
import type { SchedulerState } from '../../scheduler/scheduler.ts';
import type { ContainerManagerState } from '../node-manager/container-manager.ts';
import type { LauncherState } from '../node-manager/launcher.ts';
import type { TrackerState } from '../node-manager/tracker.ts';
import type { AmServiceState } from '../resource-manager/am-service.ts';
import type { NodeRegistryState } from '../resource-manager/node-registry.ts';

type Check<Taken> = (message: Taken, step: TakenStep) => string | false | undefined;

/** `checks` are by kind of actor, and each says what is wrong, if anything is. */
const eachStep = (name: string, says: string, checks: Record<string, Check<never>>): StepInvariant => ({
  name,
  says,
  check: (step) => checks[step.kind]?.(step.message as never, step) || undefined,
});

const sent = ({ outputs }: TakenStep): KnownMessage[] =>
  outputs.flatMap((output) => (output.type === 'SEND' ? (output.message as KnownMessage) : []));

const sends = (step: TakenStep, ...types: KnownMessage['type'][]): boolean =>
  sent(step).some(({ type }) => types.includes(type));

const setsTimer = ({ outputs }: TakenStep, type: string): boolean =>
  outputs.some((each) => each.type === 'OPEN' && each.request.port === 'timer' && each.request.message.type === type);

/** Whether this is word from the node as it is now registered. Until an RMNode has started, all else was another's. */
function isFromNode(event: RMNodeEvent, { before, snapshot }: TakenStep): boolean {
  if (before === 'NEW') return event.type === 'STARTED';
  const { generation } = snapshot.context as RMNodeContext;
  return event.type === 'RECONNECTED' || (event.type === 'STATUS_UPDATE' && event.generation >= generation);
}

const silenceStartsAfresh = eachStep(
  'calls-put-off-expiry',
  'A node or a master expires only after a whole silence: each of its calls sets its timer anew.',
  {
    'rm-node': (event: RMNodeEvent, step) =>
      isFromNode(event, step) &&
      step.snapshot.status === 'active' &&
      !setsTimer(step, 'EXPIRE') &&
      `${step.address} hears from its node, and lets its expiry run on.`,
    'am-session': ({ type }: Message, step) =>
      step.snapshot.value === 'REGISTERED' &&
      (type === 'ALLOCATE_CALL' || step.before === 'NEW') &&
      !setsTimer(step, 'AM_SILENT') &&
      `${step.address} hears from its master, and lets its expiry run on.`,
  },
);

function isAnswered({ responseId }: Heartbeat, step: TakenStep): boolean {
  const next = nextResponseId(responseId, (step.snapshot.context as RMNodeContext).responseIdModulus);
  const isResponse = (each: KnownMessage) => each.type === 'HEARTBEAT_RESPONSE' && each.responseId === next;
  return step.before === 'NEW' || sends(step, 'RESYNC') || sent(step).some(isResponse);
}

const heartbeatsAreAnswered = eachStep(
  'heartbeats-are-answered',
  'A heartbeat gets the next response, or an order to register again.',
  {
    'rm-node': (event: RMNodeEvent, step) =>
      event.type === 'STATUS_UPDATE' && !isAnswered(event, step) && `${step.address} leaves a heartbeat unanswered.`,
  },
);

const ordersTakeEffect = eachStep(
  'orders-take-effect',
  'What is preempted, expired, retired, cleaned up or ended goes, what is resized has its new size, and a node drains.',
  {
    'rm-node': (event: RMNodeEvent, { address, snapshot }) =>
      event.type === 'STATUS_UPDATE' &&
      snapshot.value === 'DECOMMISSIONED' &&
      event.running.length > 0 &&
      `${address} is decommissioned before its containers have ended.`,
    'hosted-master': ({ type }: Message, step) =>
      type === 'EXIT' &&
      !sends(step, 'PROCESS_EXITED') &&
      step.address.startsWith('nm/') &&
      `${step.address} does not exit.`,
    launcher(message: LauncherMessage, { snapshot, outputs }) {
      if (message.type !== 'UPDATE_CONTAINER') return undefined;
      const { id, resource } = message.update;
      const running = serviceState<LauncherState>(snapshot).running.get(id);
      const isTold = outputs.some((each) => each.type === 'OPEN' && each.request.port === 'resize');
      return (
        running?.resource === resource && !running.isActor && !isTold && `The process of ${id} keeps its old limit.`
      );
    },
    scheduler(message: SchedulingMessage, { snapshot }) {
      const scheduler = new SchedulerReader(serviceState<SchedulerState>(snapshot));
      if (message.type === 'PREEMPT_CONTAINER')
        return scheduler.container(message.containerId) && `${message.containerId} is preempted, and stays.`;
      if (message.type !== 'EXPIRY_DUE') return undefined;
      const unused = scheduler.nodes().flatMap(({ containers }) => containers.filter((it) => it.state === 'ACQUIRED'));
      return unused[0] && `${unused[0].id} outlasts its expiry.`;
    },
    tracker(message: TrackerMessage, { snapshot }) {
      const { cache, nodeId, targetBytes: usual } = serviceState<TrackerState>(snapshot);
      if (message.type === 'RETIRE')
        return cache.entries.get(message.key)?.retired === false && `${nodeId} does not retire ${message.key}.`;
      const isOver = message.type === 'CACHE_CLEANUP' && cache.cachedBytes > (message.targetBytes ?? usual);
      return isOver && cache.idle.size > 0 && `${nodeId} cleans up its cache, and keeps idle files over the target.`;
    },
    'node-manager': (message: KnownMessage, { snapshot }) =>
      message.type === 'RESOURCE_UPDATE' &&
      serviceState<ContainerManagerState>(snapshot).node.capacity.memory !== message.node.capacity.memory &&
      `${message.node.id} keeps its old size.`,
    'node-registry'(message: NodeRegistryMessage, { snapshot }) {
      if (message.type !== 'RESOURCE_UPDATE') return undefined;
      const known = serviceState<NodeRegistryState>(snapshot).nodes.get(message.node.id);
      return known && known.node.capacity.memory !== message.node.capacity.memory && `${known.node.id} is not resized.`;
    },
  },
);

/** The callbacks of AMRMClientAsync, but for grants and ends, which the specification follows one by one. */
function newsIn(message: AmrmClientMessage, { before, snapshot: { value } }: TakenStep): KnownMessage['type'][] {
  if (value === 'DISMISSED') return before === value ? [] : ['MASTER_DISMISSED'];
  if (before === 'REGISTERING') return value === 'IDLE' || value === 'ALLOCATING' ? ['MASTER_REGISTERED'] : [];
  if (message.type !== 'ALLOCATE_RESPONSE' || before !== 'ALLOCATING' || value !== 'IDLE') return [];
  return [
    ...(message.updatedNodes.length > 0 ? (['NODES_UPDATED'] as const) : []),
    ...(message.preempting.length > 0 ? (['PREEMPTION_WARNED'] as const) : []),
  ];
}

const newsIsPassedOn = eachStep(
  'news-reaches-masters',
  'A master hears that it is registered or dismissed, of each change in a node, and of each container that is wanted back.',
  {
    'amrm-client'(message: AmrmClientMessage, step) {
      const withheld = newsIn(message, step).find((type) => !sends(step, type));
      return withheld && `${step.address} withholds ${withheld}.`;
    },
    'rm-node': (_: Message, step) =>
      step.before !== step.snapshot.value &&
      !sends(step, 'NODE_STATE_CHANGED') &&
      `${step.address} is ${step.snapshot.value}, and tells nobody.`,
    'node-registry': (message: NodeRegistryMessage, step) =>
      message.type === 'NODE_STATE_CHANGED' &&
      message.state === 'UNHEALTHY' &&
      !sends(step, 'NODE_STATE_CHANGED') &&
      `The masters are not told that ${message.node.id} is unhealthy.`,
    'am-service'(message: KnownMessage, { snapshot }) {
      if (message.type !== 'NODE_STATE_CHANGED') return undefined;
      const [untold] =
        [...serviceState<AmServiceState>(snapshot).byAttempt].find(
          ([, { session, updatedNodes }]) =>
            session?.snapshot.value === 'REGISTERED' && updatedNodes.get(message.node.id)?.state !== message.state,
        ) ?? [];
      return untold && `The master of ${untold} will not hear that ${message.node.id} is ${message.state}.`;
    },
  },
);

export const stepInvariants: readonly StepInvariant[] = [
  silenceStartsAfresh,
  heartbeatsAreAnswered,
  ordersTakeEffect,
  newsIsPassedOn,
];
