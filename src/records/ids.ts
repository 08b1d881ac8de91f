/** `application_<cluster timestamp>_0001` */
export type ApplicationId = string;
/** `appattempt_<cluster timestamp>_0001_000001` */
export type AttemptId = string;
/** `container_<cluster timestamp>_0001_01_000001`, with `e01_` before the timestamp once its ResourceManager has restarted. */
export type ContainerId = string;
/** A NodeManager's name, such as `node1`. It holds no slash. */
export type NodeId = string;

const padded = (value: number | string, width: number): string => String(value).padStart(width, '0');

export const applicationId = (clusterTimestamp: number, sequence: number): ApplicationId =>
  `application_${clusterTimestamp}_${padded(sequence, 4)}`;

export const isApplicationId = (text: string): boolean => /^application_\d+_\d+$/.test(text);

export const attemptId = (application: ApplicationId, attempt: number): AttemptId =>
  `appattempt${application.slice('application'.length)}_${padded(attempt, 6)}`;

export const attemptNumber = (attempt: AttemptId): number => Number(attempt.slice(attempt.lastIndexOf('_') + 1));

export const applicationOfAttempt = (attempt: AttemptId): ApplicationId =>
  `application${attempt.slice('appattempt'.length, attempt.lastIndexOf('_'))}`;

/** Names an attempt's containers, without taking its id apart for each. */
export function containerIdsOf(attempt: AttemptId, epoch = 0): (sequence: number) => ContainerId {
  const application = attempt.slice('appattempt'.length, attempt.lastIndexOf('_'));
  const head = epoch === 0 ? 'container' : `container_e${padded(epoch, 2)}`;
  // `join` gives a flat string, which is quicker to copy.
  const prefix = [head + application, padded(attemptNumber(attempt), 2), ''].join('_');
  return (sequence) => prefix + padded(sequence, 6);
}

export const containerId = (attempt: AttemptId, sequence: number, epoch = 0): ContainerId =>
  containerIdsOf(attempt, epoch)(sequence);

/** How often the ResourceManager had restarted when it made this container. */
export const epochOf = (container: ContainerId): number =>
  container.startsWith('container_e') ? Number.parseInt(container.slice('container_e'.length), 10) : 0;

export function applicationOfContainer(container: ContainerId): ApplicationId {
  const start = container.indexOf('_', container.startsWith('container_e') ? 'container_e'.length : 0);
  const end = container.indexOf('_', container.indexOf('_', start + 1) + 1);
  return `application${container.slice(start, end)}`;
}

/** Orders the applications of any number of runs. A run's number for them outgrows its four digits. */
export function byAge(a: ApplicationId, b: ApplicationId): number {
  const [runOfA, runOfB] = [a.slice(0, a.lastIndexOf('_')), b.slice(0, b.lastIndexOf('_'))];
  return runOfA === runOfB ? compareIds(a, b) : runOfA < runOfB ? -1 : 1;
}

export function attemptNumberOfContainer(container: ContainerId): number {
  const end = container.lastIndexOf('_');
  return Number(container.slice(container.lastIndexOf('_', end - 1) + 1, end));
}

export const attemptOfContainer = (container: ContainerId): AttemptId =>
  attemptId(applicationOfContainer(container), attemptNumberOfContainer(container));

/** Ids end in a padded number, so the longer is the later. The same puts `node2` before `node10`. */
export const compareIds = (a: string, b: string): number => a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);

export const byId = (a: { readonly id: string }, b: { readonly id: string }): number => compareIds(a.id, b.id);
