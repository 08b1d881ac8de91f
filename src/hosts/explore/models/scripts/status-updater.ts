import { statusUpdater } from '../../../../actors/node-manager/status-updater.ts';
import { APPLICATION, COMPLETION, FIRST_CONTAINER, GRANT, NODE_INFO, RESIZED, type ScriptFor } from './script.ts';

const NO_ORDERS = { containersToCleanUp: [], containersToForget: [], applicationsToCleanUp: [] };
const ORDERS = {
  containersToCleanUp: [],
  containersToForget: [FIRST_CONTAINER],
  applicationsToCleanUp: [APPLICATION],
};

export const statusUpdaterScript: ScriptFor<'status-updater'> = {
  logic: statusUpdater,
  description: 'A node registers and reports on one container. It may restart, be given up on, or leave.',
  inputs: [{ node: NODE_INFO, heartbeatIntervalMs: 1000 }],
  // Little happens after the first response, which keeps the model small.
  events: ({ context: { generation, responseId, health } }) => [
    generation < 2 && { type: 'NODE_REGISTERED', generation: generation + 1 },
    { type: 'SHUT_DOWN' },
    ...(generation < 2 && responseId === 0
      ? ([
          { type: 'HEARTBEAT_DUE' },
          { type: 'NODE_REGISTERED', generation },
          { type: 'HEARTBEAT_RESPONSE', generation, responseId: 1, ...ORDERS },
          { type: 'HEARTBEAT_RESPONSE', generation, responseId: 0, ...NO_ORDERS },
          { type: 'CONTAINER_STARTED', container: { id: FIRST_CONTAINER, resource: GRANT.resource } },
          { type: 'CONTAINER_UPDATED', update: RESIZED },
          { type: 'RESOURCE_UPDATE', node: NODE_INFO },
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
