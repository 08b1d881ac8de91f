// What each port can answer, in place of doing the work.

import type { PendingRequest } from '../../explorer/system/scenario.ts';
import { ExitStatus } from '../../records/container.ts';
import { displayUrl } from '../../records/local-resource.ts';
import type {
  DirectoryAnswer,
  DownloadAnswer,
  DownloadRequest,
  ProcessAnswer,
  ProcessRequest,
} from '../../records/ports.ts';
import type { StoreAnswer } from '../../records/state-store.ts';
import type { Message, PortRequest } from '../../runtime/effects.ts';
import type { Scenario } from './scenario.ts';

const EXIT_ON_SIGTERM = 143;

export interface PortOutcome {
  readonly message: DownloadAnswer | DirectoryAnswer | ProcessAnswer | StoreAnswer;
  readonly spends?: 'failedDownloads' | 'failedProcesses' | 'failedWrites';
}

/** No actor can tell when such a request is done, so it is closed as it is opened. */
export const hasNoAnswer = (request: PortRequest): boolean =>
  request.port === 'delete' ||
  request.port === 'resize' ||
  (request.port === 'directory' && request.action === 'remove');

export const isLastAnswer = ({ type }: Message): boolean => type !== 'PROCESS_STARTED';

function downloadOutcomes(
  { fileSizes }: Scenario,
  request: DownloadRequest,
  { cancelled }: PendingRequest,
): PortOutcome[] {
  const { downloadId, resource } = request;
  const { url } = resource.source;
  const copy = { path: `/cache/${downloadId}`, size: fileSizes?.[url] ?? 1 };
  const diagnostics = cancelled ? 'The download was cancelled.' : `${displayUrl(url)} could not be fetched.`;
  return [
    // A cancellation may come too late, so a cancelled download can still succeed.
    { message: { type: 'DOWNLOADED', downloadId, copy } },
    {
      message: { type: 'DOWNLOAD_FAILED', downloadId, diagnostics },
      spends: cancelled ? undefined : 'failedDownloads',
    },
  ];
}

function processOutcomes(scenario: Scenario, { launch }: ProcessRequest, pending: PendingRequest): PortOutcome[] {
  const containerId = launch.container.id;
  const exit = (exitStatus: number, diagnostics = ''): ProcessAnswer => ({
    type: 'PROCESS_EXITED',
    containerId,
    exitStatus,
    diagnostics,
  });
  if (!pending.started) {
    const neverRan = exit(ExitStatus.INVALID, 'The command could not be started.');
    return [
      { message: { type: 'PROCESS_STARTED', containerId } },
      { message: neverRan, spends: pending.cancelled ? undefined : 'failedProcesses' },
    ];
  }
  return [
    ...(pending.cancelled ? [{ message: exit(EXIT_ON_SIGTERM) }] : []),
    ...(scenario.runsUntilKilled?.(launch) ? [] : [{ message: exit(ExitStatus.SUCCESS) }]),
    { message: exit(1), spends: 'failedProcesses' },
  ];
}

const STORE_OUTCOMES: PortOutcome[] = [
  { message: { type: 'STORE_WRITTEN' } },
  { message: { type: 'STORE_FAILED', diagnostics: 'The disk is full.' }, spends: 'failedWrites' },
];

/** The answers that a request other than a timer can get next. */
export function outcomesOf(scenario: Scenario, pending: PendingRequest): PortOutcome[] {
  const { request } = pending;
  if (request.port === 'download') return downloadOutcomes(scenario, request, pending);
  if (request.port === 'process') return processOutcomes(scenario, request, pending);
  if (request.port === 'store') return STORE_OUTCOMES;
  return request.port === 'directory' ? [{ message: { type: 'APPLICATION_INITED' } }] : [];
}
