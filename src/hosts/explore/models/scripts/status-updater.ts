import { type StatusUpdaterState, statusUpdater } from '../../../../actors/node-manager/status-updater.ts';
import { serviceState } from '../../../../runtime/service.ts';
import {
  APPLICATION,
  COMPLETION,
  FIRST_CONTAINER,
  GRANT,
  LARGER_NODE,
  NODE_INFO,
  RESIZED,
  type ScriptFor,
} from './script.ts';

const NO_ORDERS = { containersToCleanUp: [], containersToForget: [], applicationsToCleanUp: [] };
const ORDERS = {
  containersToCleanUp: [],
  containersToForget: [FIRST_CONTAINER],
  applicationsToCleanUp: [APPLICATION],
};

const CONTAINER = { id: FIRST_CONTAINER, resource: GRANT.resource };
const SETTINGS = { node: NODE_INFO, heartbeatIntervalMs: 1000 };

export const statusUpdaterScript: ScriptFor<'status-updater'> = {
  logic: statusUpdater,
  description: 'A node registers and reports on one container. It may restart, be given up on, or leave.',
  inputs: [SETTINGS, { ...SETTINGS, recovered: { running: [CONTAINER], completed: [], applications: [APPLICATION] } }],
  observed({ generation, responseId }, snapshot) {
    const { running, completed, applications, unanswered } = serviceState<StatusUpdaterState>(snapshot);
    return {
      generation,
      responseId,
      running: [...running.keys()],
      completed: [...completed.keys()],
      applications: [...applications],
      awaitsResponse: unanswered !== null,
    };
  },
  // Little happens after the first response or a change of size, which keeps the model small.
  events: ({ context: { generation, responseId, health, node } }) => [
    generation < 2 && { type: 'NODE_REGISTERED', generation: generation + 1 },
    { type: 'SHUT_DOWN' },
    node.capacity.memory === LARGER_NODE.capacity.memory && generation < 2 && { type: 'RESTART' },
    ...(generation < 2 && responseId === 0 && node.capacity.memory === NODE_INFO.capacity.memory
      ? ([
          { type: 'HEARTBEAT_DUE' },
          { type: 'NODE_REGISTERED', generation },
          { type: 'HEARTBEAT_RESPONSE', generation, responseId: 1, ...ORDERS },
          { type: 'HEARTBEAT_RESPONSE', generation, responseId: 0, ...NO_ORDERS },
          { type: 'CONTAINER_STARTED', container: CONTAINER },
          { type: 'CONTAINER_UPDATED', update: RESIZED },
          { type: 'RESOURCE_UPDATE', node: LARGER_NODE },
          { type: 'CONTAINER_COMPLETED', completion: COMPLETION },
          { type: 'HEALTH_CHANGED', health },
          { type: 'HEARTBEAT_NOW' },
          { type: 'RESYNC', generation },
          { type: 'RESYNC', generation, keepWork: true },
          { type: 'RESYNC', generation: generation - 1 },
          { type: 'RESTART' },
          { type: 'SHUTDOWN_ORDERED', diagnostics: 'The node was decommissioned.' },
        ] as const)
      : []),
  ],
};
