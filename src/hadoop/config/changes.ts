import { queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { absoluteOf, allQueues, isLeaf, NO_LABEL, partitionOf, type QueueConfig } from '../../records/queue-config.ts';
import { LEGACY_CREATION } from './known-keys.ts';
import type { Reading } from './read.ts';

/** `from` or `to` is absent where the setting is. */
export interface SettingChange {
  readonly name: string;
  readonly from?: unknown;
  readonly to?: unknown;
}

/** Of the scheduler's keys, those that it reads only when it starts. */
const READ_ONCE =
  /^yarn\.scheduler\.(minimum-allocation-|capacity\.(resource-calculator|multi-node-placement|schedule-asynchronously))/;
const REFRESHED =
  /^yarn\.(scheduler\.|resourcemanager\.(monitor\.capacity|scheduler\.monitor)\.|cluster\.max-application-priority)/;

export function differences(
  before: ReadonlyMap<string, unknown>,
  after: ReadonlyMap<string, unknown>,
): SettingChange[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, from: before.get(name), to: after.get(name) }))
    .filter(({ from, to }) => from !== to && JSON.stringify(from) !== JSON.stringify(to));
}

/** The changed keys that belong to no queue, or to a template. Warns of each that a refresh would not take up. */
export function changedKeys(old: Reading, next: Reading, isKnown = (_key: string) => true): SettingChange[] {
  const ownKeys = ({ properties }: Reading): Map<string, string> => {
    const entries = [...properties.resolved()].filter(
      ([key]) => !key.startsWith(`${SCHEDULER_PREFIX}root.`) || /template\.|\.max-queues$/.test(key),
    );
    return new Map(entries.map(([key, value]) => [key, value.trim()]));
  };
  const changes = differences(ownKeys(old), ownKeys(next)).filter(({ name }) => isKnown(name));
  for (const { name } of changes) {
    const needsRestart =
      READ_ONCE.test(name) ||
      /^yarn\.scheduler\.(fair\.|increment-)/.test(name) ||
      (name.startsWith('yarn.') && !REFRESHED.test(name));
    if (needsRestart) next.properties.warn(name, 'refreshQueues does not apply this change; a restart does');
  }
  return changes;
}

/** On a refresh Hadoop starts a STOPPED queue only if told to in so many words, and only under a running parent. */
export function checkRestarts(old: Reading, { cluster, properties }: Reading): void {
  const wasStopped = new Map(
    allQueues(old.cluster.scheduler.root).map(({ path, state }) => [path, state === 'STOPPED']),
  );
  const visit = (queue: QueueConfig, stoppedParent?: string): void => {
    const key = queueKey(queue.path, 'state');
    const restarts = wasStopped.get(queue.path) === true && queue.state === 'RUNNING';
    const staysStopped = restarts && !properties.has(key);
    if (staysStopped) {
      const message = `Hadoop keeps ${queue.path} STOPPED until this says RUNNING`;
      properties.warn(key, message, queueKey(queue.path, 'capacity'));
    } else if (restarts && stoppedParent) {
      properties.error(key, `a refresh cannot start ${queue.path} while ${stoppedParent} stays STOPPED`);
    }
    for (const child of queue.children) visit(child, staysStopped ? queue.path : undefined);
  };
  visit(cluster.scheduler.root);
}

const weightOf = (queue: QueueConfig): number | undefined => {
  const { capacity } = partitionOf(queue, NO_LABEL);
  return capacity.kind === 'weight' ? capacity.value : undefined;
};

/** Where Hadoop's refresh fails, or misses a change, though a restart would not. yarnlet's own has neither fault. */
export function checkRefreshFaults(old: Reading, { cluster, properties }: Reading): void {
  const before = new Map(allQueues(old.cluster.scheduler.root).map((queue) => [queue.path, queue]));
  const { root, legacyQueueMode } = cluster.scheduler;
  for (const { path, autoCreation, children, partitions } of allQueues(root)) {
    const was = before.get(path);
    if (!was || isLeaf(was)) continue;
    if (was.autoCreation?.kind === 'legacy' && was.children.length > 0) {
      const message = `Hadoop cannot refresh ${path}, which both lists queues and creates them in the legacy way`;
      properties.error(queueKey(path, `${LEGACY_CREATION}enabled`), message);
    }
    if (!legacyQueueMode) continue;
    const isAbsolute =
      path !== 'root' && Object.values(partitions).some(({ capacity }) => absoluteOf(capacity)?.memory);
    if (isAbsolute && autoCreation?.kind === 'flexible' && children.length === 0) {
      const message = `Hadoop cannot refresh ${path}, which has absolute resources but no child that has`;
      properties.error(queueKey(path, 'capacity'), message);
    }
    const hasWeights = children.some(weightOf);
    for (const child of children) {
      const former = before.get(child.path);
      if (!former || !weightOf(former) || (hasWeights && weightOf(child) !== undefined)) continue;
      const message = `Hadoop keeps ${child.path} at no less than the share of its old weight, until a restart`;
      properties.warn(queueKey(child.path, 'capacity'), message, queueKey(path, 'queues'));
    }
  }
}
