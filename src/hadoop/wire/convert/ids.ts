// Ids are text in our records, and nested numbers on the wire.
import {
  type ApplicationId,
  type AttemptId,
  applicationId,
  applicationOfAttempt,
  attemptId,
  attemptNumber,
  attemptOfContainer,
  type ContainerId,
  containerId,
  epochOf,
} from '../../../records/ids.ts';
import { exception, present } from '../exceptions.ts';
import type { Read } from '../proto.ts';
import type * as wire from '../schema/records.ts';

/** A container's number holds, above its 40 low bits, how often the ResourceManager has restarted. */
const EPOCH = 2 ** 40;

function idPart(value = 0): number {
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw exception('YarnException', `${value} cannot be part of an id.`);
}

export function applicationIdFromWire(id: Read<typeof wire.ApplicationId> | undefined): ApplicationId {
  const { clusterTimestamp, sequence } = present(id, 'application id');
  return applicationId(idPart(clusterTimestamp), idPart(sequence));
}

export function attemptIdFromWire(id: Read<typeof wire.AttemptId> | undefined): AttemptId {
  const { application, attempt } = present(id, 'attempt id');
  return attemptId(applicationIdFromWire(application), idPart(attempt));
}

export function containerIdFromWire(id: Read<typeof wire.ContainerId> | undefined): ContainerId {
  const { attempt, sequence } = present(id, 'container id');
  const epoch = Math.floor(idPart(sequence) / EPOCH);
  return containerId(attemptIdFromWire(attempt), idPart(sequence) % EPOCH, epoch);
}

export function applicationIdToWire(id: ApplicationId): Read<typeof wire.ApplicationId> {
  const [, clusterTimestamp, sequence] = id.split('_');
  return { clusterTimestamp: Number(clusterTimestamp), sequence: Number(sequence) };
}

export const attemptIdToWire = (id: AttemptId): Read<typeof wire.AttemptId> => ({
  application: applicationIdToWire(applicationOfAttempt(id)),
  attempt: attemptNumber(id),
});

export function containerIdToWire(id: ContainerId): Read<typeof wire.ContainerId> {
  const sequence = Number(id.slice(id.lastIndexOf('_') + 1));
  return { attempt: attemptIdToWire(attemptOfContainer(id)), sequence: epochOf(id) * EPOCH + sequence };
}
