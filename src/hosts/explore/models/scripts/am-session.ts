import { amSession } from '../../../../machines/am-session.ts';
import { ALLOCATION, ATTEMPT, COMPLETION, NODE, OUTCOME, type ScriptFor, TERMS } from './script.ts';

const call = { attemptId: ATTEMPT, replyTo: 'master' };
const endpoint = { host: NODE, rpcPort: -1, trackingUrl: '' };
const finished = [{ completion: COMPLETION, reportedBy: NODE }];
const allocate = (responseId: number) =>
  ({ type: 'ALLOCATE_CALL', ...call, responseId, progress: 0, asks: [], releases: [] }) as const;

export const amSessionScript: ScriptFor<'am-session'> = {
  logic: amSession,
  description: 'An ApplicationMaster registers, allocates and finishes. It may repeat a call, or fall silent.',
  inputs: [{ attemptId: ATTEMPT, expiryMs: 600_000 }],
  observed: ({ progress, lastResponse }) => ({ progress, responseId: lastResponse?.responseId ?? 0 }),
  events: ({ context: { registerCallers, allocateCallers, lastResponse, wake } }) => [
    { type: 'REGISTER_AM', ...call, endpoint, wake: call.replyTo },
    wake !== undefined && { type: 'REGISTER_AM', ...call, endpoint, replyTo: 'another' },
    registerCallers.length > 0 && { type: 'ATTEMPT_DESCRIBED', terms: TERMS },
    { type: 'FINISH_AM', ...call, outcome: OUTCOME },
    { type: 'UNREGISTER_NOTED' },
    ...[0, 1].map(allocate),
    // A retry may come over another connection.
    allocateCallers.length === 1 && !lastResponse && { ...allocate(0), replyTo: 'retry' },
    allocateCallers.length > 0 &&
      !lastResponse && { type: 'ALLOCATION', allocation: ALLOCATION, finished, updatedNodes: [] },
    allocateCallers.length > 0 && { type: 'ALLOCATION_REFUSED', diagnostics: 'The ask is too large.' },
    { type: 'ALLOCATION_READY' },
    { type: 'AM_SILENT' },
    { type: 'APP_ATTEMPT_REMOVED' },
  ],
};
