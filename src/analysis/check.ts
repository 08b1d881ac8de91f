import { type ClusterSnapshot, isSiteKey } from '../hadoop/answers/snapshot.ts';
import {
  changedKeys,
  checkRefreshFaults,
  checkRestarts,
  differences,
  type SettingChange,
} from '../hadoop/config/changes.ts';
import { type Conf, type Reading, readConfiguration } from '../hadoop/config/read.ts';
import { checkStart } from '../hadoop/config/resource-manager/start.ts';
import { type Finding, queueKey } from '../records/finding.ts';
import { allQueues, isLeaf, NO_LABEL } from '../records/queue-config.ts';
import { combine, NO_RESOURCE, type Resource } from '../records/resource.ts';
import { InputError } from '../runtime/errors.ts';
import { assumedCluster, type QueueSummary, refreshRefusals, summariseQueues } from '../scheduler/reader.ts';
import type { RunningEffects } from './cluster/effects.ts';
import { warnOfHadoopBugs } from './hadoop-bugs.ts';
import { changedPlacements, comparable, type PlacementChange, withoutEquivalent } from './move.ts';

export interface CheckOptions {
  /** The configuration in force, from which `refreshQueues` would go to the one checked. A ResourceManager's URL or a snapshot stands for its cluster. */
  readonly from?: Conf | ClusterSnapshot;
  /** In place of `from`, the configuration directory or the URL by which to reach the cluster that has it. */
  readonly connect?: Conf;
  /** The number of nodes, each of the configured size. With it, capacities also come as amounts. */
  readonly nodes?: number;
}

export interface QueueChange {
  readonly path: string;
  readonly change: 'added' | 'removed' | 'changed';
  /** Named as in `QueueSummary`, with `labels.<label>.` before those of a label. */
  readonly settings: readonly SettingChange[];
}

export interface CheckReport {
  readonly scheduler: 'capacity' | 'fair';
  /** What would stop a ResourceManager from starting or, with `from`, from refreshing. */
  readonly errors: readonly Finding[];
  /** What Hadoop would ignore, legal values that are almost surely mistakes, and those that expose a bug of Hadoop's. */
  readonly warnings: readonly Finding[];
  /** What the files cannot tell, such as whether a keytab works. With no errors and none of these, Hadoop accepts. */
  readonly unchecked: readonly Finding[];
  /** Keys that are fine for Hadoop, but that yarnlet's own cluster does not act on. */
  readonly notHonoured: readonly Finding[];
  /** Where a value is among the errors, its default stands in. */
  readonly queues: readonly QueueSummary[];
  /** Without `nodes`, the cluster of which absolute capacities are given as percentages. */
  readonly assumedCluster?: Resource;
  /** With `from`. */
  readonly changes?: {
    readonly queues: readonly QueueChange[];
    readonly keys: readonly SettingChange[];
    /** If either has the Fair Scheduler: the submissions, of those tried, that go to another queue. */
    readonly placements?: readonly PlacementChange[];
    /** If the scheduler changes: what the old one did that the new one does not. */
    readonly noEquivalent?: readonly Finding[];
  };
  /** From a cluster or a snapshot: what the change does to the applications that are under way. */
  readonly running?: RunningEffects;
}

function allSettings({ labels, ...own }: QueueSummary): Map<string, unknown> {
  const onLabels = Object.entries(labels).flatMap(([label, share]) =>
    Object.entries(share).map(([name, value]) => [`labels.${label}.${name}`, value] as const),
  );
  return new Map<string, unknown>([...Object.entries(own), ...onLabels]);
}

function changedQueues(
  before: readonly QueueSummary[],
  after: readonly QueueSummary[],
  settingsOf: (queue: QueueSummary) => Map<string, unknown>,
): QueueChange[] {
  const remaining = new Map(before.map((queue) => [queue.path, queue]));
  const changes = after.flatMap((queue): QueueChange[] => {
    const { path } = queue;
    const old = remaining.get(path);
    if (!old) return [{ path, change: 'added', settings: [] }];
    remaining.delete(path);
    const settings = differences(settingsOf(old), settingsOf(queue));
    return settings.length > 0 ? [{ path, change: 'changed', settings }] : [];
  });
  return [...changes, ...Array.from(remaining.keys(), (path) => ({ path, change: 'removed' as const, settings: [] }))];
}

/** Adds to `next` what a refresh from `old` would refuse, or would not do. */
function checkRefresh(old: Reading, next: Reading): void {
  const { properties } = next;
  for (const { key, message } of refreshRefusals(old.cluster.scheduler, next.cluster.scheduler)) {
    // The key at fault is often one that is missing, so the line is that of the nearest key that led here.
    const suspects = key.endsWith('.maximum-allocation')
      ? [`${key}-mb`, `${key}-vcores`, 'yarn.scheduler.maximum-allocation-mb']
      : [];
    const lists = Array.from(key.matchAll(/\./g), ({ index }) => `${key.slice(0, index)}.queues`).reverse();
    const near = [...suspects, ...lists].find((each) => properties.has(each));
    properties.error(key, message, near ?? queueKey('root', 'queues'));
  }
  checkRestarts(old, next);
  checkRefreshFaults(old, next);
}

/** A queue that goes, or gains children, must have drained, which only the running cluster can say. */
function queuesToDrain(old: Reading, { cluster, properties }: Reading): Finding[] {
  const successors = new Map(allQueues(cluster.scheduler.root).map((queue) => [queue.path, queue]));
  return allQueues(old.cluster.scheduler.root).flatMap((queue) => {
    const [key, successor] = [queueKey(queue.path, 'state'), successors.get(queue.path)];
    if (!isLeaf(queue) || (successor && isLeaf(successor)) || properties.isWrong(key)) return [];
    return [properties.locate({ key, message: `whether the applications in ${queue.path} have ended` })];
  });
}

/** Adds to `next` what the change would refuse, and to `unchecked` what only the running cluster can say. */
function changesFrom(
  old: Reading,
  next: Reading,
  summarise: (reading: Reading) => QueueSummary[],
  unchecked: Finding[],
  isRunning: boolean,
): CheckReport['changes'] {
  const [before, after] = [old.cluster.scheduler, next.cluster.scheduler];
  const queuesBy = (settings: typeof allSettings) => changedQueues(summarise(old), summarise(next), settings);
  const keys = () => changedKeys(old, next, isRunning ? isSiteKey : undefined);
  for (const { key, message, ...place } of old.properties.errors.slice(0, 1))
    next.properties.warnings.push({
      key,
      message: `the old configuration could not be in force: ${message}`,
      ...place,
    });
  if (!before.fair && !after.fair) {
    checkRefresh(old, next);
    if (!isRunning) unchecked.push(...queuesToDrain(old, next));
    return { queues: queuesBy(allSettings), keys: keys() };
  }
  // A Fair cluster does not tell its placement rules.
  const placements = isRunning && before.fair ? [] : changedPlacements(before, after);
  if (before.fair && after.fair) return { queues: queuesBy(allSettings), keys: keys(), placements };
  return { queues: queuesBy(comparable), keys: [], placements, noEquivalent: withoutEquivalent(old, next) };
}

/** Mistakes that show only once the capacities are worked out. */
function warnOfOutcomes({ properties }: Reading, queues: readonly QueueSummary[]): void {
  if (properties.errors.length > 0) return;
  for (const { path, state, maximumApplicationsPerUser, absoluteCapacity, absoluteMaximumCapacity } of queues) {
    if (state === 'STOPPED') continue;
    const [limitKey, mostKey] = [queueKey(path, 'maximum-applications'), queueKey(path, 'maximum-capacity')];
    if (maximumApplicationsPerUser === 0 && properties.peek(limitKey)?.trim() !== '0') {
      const message = `${path} will reject every application: one user's part of the application limit rounds down to 0`;
      properties.warn(limitKey, message, queueKey(path, 'capacity'));
    }
    if (absoluteMaximumCapacity < absoluteCapacity && properties.has(mostKey)) {
      const message = `this comes to ${absoluteMaximumCapacity}% of the cluster, below the guarantee of ${absoluteCapacity}%`;
      properties.warn(mostKey, message);
    }
  }
}

/** Most checks are of files alone, and load none of this. */
async function clusterFrom(from: CheckOptions['from'], connect: Conf | undefined) {
  if (from !== undefined && connect !== undefined) throw new InputError('Give `from` or `connect`, and not both.');
  const source = connect ?? from;
  if (source === undefined) return undefined;
  const { isCluster, snapshotOf } = await import('./cluster/source.ts');
  if (connect === undefined && !(await isCluster(source))) return undefined;
  return (await import('./cluster/effects.ts')).runningCluster(await snapshotOf(source, { ended: false }));
}

const inFileOrder = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) =>
    a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : (a.file ?? '') < (b.file ?? '') ? -1 : 1,
  );

/**
 * Says what Hadoop would make of a configuration. It throws an `InputError` for one that cannot be read at all,
 * or that is for a scheduler other than the CapacityScheduler and the Fair Scheduler.
 */
export async function checkConfiguration(
  source: Conf,
  { from, connect, nodes }: CheckOptions = {},
): Promise<CheckReport> {
  const cluster = await clusterFrom(from, connect);
  const summarise = ({ cluster: { scheduler, node } }: Reading): QueueSummary[] =>
    summariseQueues(scheduler, nodes ? combine(node.capacity, NO_RESOURCE, (amount) => amount * nodes) : cluster?.size);
  const old = cluster?.reading ?? (from === undefined ? undefined : await readConfiguration(from as Conf));
  const reading = await readConfiguration(cluster ? await cluster.onSite(source) : source, {
    movingFrom: old?.cluster.scheduler.fair && old.properties.resolved(),
  });
  const { fair } = reading.cluster.scheduler;
  const queues = summarise(reading);
  if (!fair) {
    warnOfOutcomes(reading, queues);
    warnOfHadoopBugs(reading, queues);
  }
  const unchecked = [...reading.unchecked, ...(await checkStart(reading))];
  const changes = old && changesFrom(old, reading, summarise, unchecked, cluster !== undefined);
  const running = cluster?.effectsOf(reading, unchecked);
  const assumed = nodes || cluster?.size ? undefined : assumedCluster(reading.cluster.scheduler, NO_LABEL);
  return {
    scheduler: fair ? 'fair' : 'capacity',
    errors: inFileOrder(reading.properties.errors),
    warnings: inFileOrder(reading.properties.warnings),
    unchecked: inFileOrder(unchecked),
    notHonoured: inFileOrder(reading.notHonoured),
    queues,
    ...(assumed && { assumedCluster: assumed }),
    ...(changes && { changes }),
    ...(running && { running }),
  };
}
