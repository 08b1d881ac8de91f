import { queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { allQueues, type QueueConfig } from '../../records/queue-config.ts';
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
export function changedKeys(old: Reading, next: Reading): SettingChange[] {
  const ownKeys = ({ properties }: Reading): Map<string, string> => {
    const entries = [...properties.resolved()].filter(
      ([key]) => !key.startsWith(`${SCHEDULER_PREFIX}root.`) || /template\.|\.max-queues$/.test(key),
    );
    return new Map(entries.map(([key, value]) => [key, value.trim()]));
  };
  const changes = differences(ownKeys(old), ownKeys(next));
  for (const { name } of changes) {
    const needsRestart = READ_ONCE.test(name) || (name.startsWith('yarn.') && !REFRESHED.test(name));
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
      properties.warn(
        key,
        `Hadoop keeps ${queue.path} STOPPED until this says RUNNING`,
        queueKey(queue.path, 'capacity'),
      );
    } else if (restarts && stoppedParent) {
      properties.error(key, `a refresh cannot start ${queue.path} while ${stoppedParent} stays STOPPED`);
    }
    for (const child of queue.children) visit(child, staysStopped ? queue.path : undefined);
  };
  visit(cluster.scheduler.root);
}
