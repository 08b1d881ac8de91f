import { type RMNodeContext, rmNode } from '../../../../machines/rm-node.ts';
import { idsOf } from '../../../../machines/rm-node-status.ts';
import type { Heartbeat, RMNodeEvent } from '../../../../records/resource-manager-messages.ts';
import { APPLICATION, COMPLETION, FIRST_CONTAINER, GRANT, NODE, NODE_INFO, RESIZED, type ScriptFor } from './script.ts';

/** Enough to report a container, to report its end, and to report that end again. */
const HEARTBEATS = 3;
const STRAY_RESPONSE_ID = 99;

const running = [{ id: FIRST_CONTAINER, resource: GRANT.resource }];
const completed = [COMPLETION];
const applications = [APPLICATION];

function heartbeats(context: RMNodeContext): (Heartbeat | false)[] {
  const { generation, lastResponse } = context;
  const { responseId } = lastResponse;
  const beat = (fields: Partial<Heartbeat> = {}): Heartbeat => ({
    type: 'STATUS_UPDATE',
    nodeId: NODE,
    generation,
    responseId,
    periodic: true,
    health: { healthy: true, report: '' },
    running: [],
    completed: [],
    applications: [],
    ...fields,
  });
  const isFirst = generation === 1 && responseId === 0;
  const isBusy = context.running.length > 0;
  const mayGoOn = responseId < (generation === 1 ? HEARTBEATS : 1);
  return [
    mayGoOn && beat(),
    isFirst && beat({ running, applications }),
    isFirst && beat({ applications }),
    mayGoOn && (isBusy || context.completed.length > 0) && beat({ completed, applications }),
    generation === 1 &&
      responseId < 2 &&
      beat({ health: { healthy: false, report: 'The disk is full.' }, ...(isBusy && { running, applications }) }),
    responseId > 0 && beat({ responseId: responseId - 1 }),
    generation > 1 && beat({ generation: 1 }),
    beat({ responseId: STRAY_RESPONSE_ID }),
  ];
}

/** One order waits at a time, and all but the acknowledgement come early in a run, which keeps the model small. */
function orders(context: RMNodeContext): (RMNodeEvent | false)[] {
  const { generation, lastResponse } = context;
  if (generation > 1 || Object.values(context.orders).some((ids) => ids?.length > 0)) return [];
  const isEarly = lastResponse.responseId < 2;
  return [
    isEarly && { type: 'CLEANUP_CONTAINER', containerId: FIRST_CONTAINER },
    isEarly && { type: 'UPDATE_CONTAINER', update: RESIZED },
    isEarly && { type: 'CLEANUP_APP', applicationId: APPLICATION },
    (isEarly || context.completed.length > 0) && {
      type: 'FINISHED_CONTAINERS_PULLED_BY_AM',
      containerIds: [FIRST_CONTAINER],
    },
  ];
}

export const rmNodeScript: ScriptFor<'rm-node'> = {
  logic: rmNode,
  description: 'A node reports on one container. It may fall ill, reconnect, drain, fall silent or leave.',
  inputs: [{ node: NODE_INFO, generation: 1, expiryMs: 600_000 }],
  observed: (context) => ({
    running: idsOf(context.running),
    completed: context.completed,
    applications: context.applications,
    healthReport: context.healthReport,
  }),
  events({ context }) {
    const isEarly = context.generation === 1 && context.lastResponse.responseId < 2;
    return [
      { type: 'STARTED' },
      { type: 'SHUTDOWN' },
      ...heartbeats(context),
      ...orders(context),
      isEarly && { type: 'RECONNECTED', generation: 2 },
      isEarly && { type: 'REGISTRATION_REPEATED' },
      isEarly && { type: 'GRACEFUL_DECOMMISSION' },
      isEarly && { type: 'RECOMMISSION' },
      isEarly && { type: 'RESOURCE_UPDATE', node: NODE_INFO },
      { type: 'DECOMMISSION' },
      { type: 'EXPIRE' },
    ];
  },
};
