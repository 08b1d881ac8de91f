import { resourceRequest } from '../../src/records/local-resource.ts';

export const APP = 'application_1_0001';
export const ATTEMPT = 'appattempt_1_0001_000001';
export const [C1, C2, C3] = [1, 2, 3].map((number) => `container_1_0001_01_00000${number}`);
export const GIGABYTE = { memory: 1024, vcores: 1 };
export const COMMAND = { kind: 'exec', argv: ['true'] };

export const grant = (id) => ({
  id,
  nodeId: 'node1',
  host: 'node1',
  resource: GIGABYTE,
  priority: 0,
  allocationRequestId: 0,
});

export const file = (name, scope = { visibility: 'PUBLIC' }) =>
  resourceRequest(scope, { url: `file:///${name}`, type: 'FILE' });

export const event = (type, fields) => ({ type, ...fields });

/** The output that sends a message. */
export const to = (address, type, fields) => ({ type: 'SEND', to: address, message: event(type, fields) });

export const timer = (name, delayMs, message) => ({ type: 'OPEN', name, request: { port: 'timer', delayMs, message } });
export const cancelled = (name) => ({ type: 'CANCEL', name });
export const expiry = (delayMs) => timer('expiry', delayMs, event('EXPIRE'));

/** The output that writes one key to the state store, in epoch 2. */
export const stores = (key, value, notice) =>
  to('rm-store', 'WRITE_STATE', { epoch: 2, writes: [[key, value]], notice });
