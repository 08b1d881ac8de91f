// The bugs in docs/hadoop-bugs.md that take a setting. Those that any cluster can meet are not warned of.

import { LEGACY_CREATION } from '../hadoop/config/known-keys.ts';
import type { Reading } from '../hadoop/config/read.ts';
import { queueKey, SCHEDULER_PREFIX } from '../records/finding.ts';
import { isLeaf, type QueueConfig, UNLIMITED } from '../records/queue-config.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import type { QueueSummary } from '../scheduler/reader.ts';

const MAX_PRIORITY = 'yarn.cluster.max-application-priority';

/** A leaf that takes applications, or the template of those that a parent creates. */
interface Leaf {
  readonly config: SchedulerConfig;
  readonly queue: QueueConfig;
  /** The leaf and the queues above it, nearest first. */
  readonly lineage: readonly QueueConfig[];
  readonly isAlone: boolean;
  summaryOf(queue: QueueConfig): QueueSummary | undefined;
  /** The key that gives a queue this setting: its own, a template's, an ancestor's or the cluster's. */
  keyOf(queue: QueueConfig, setting: string): string | undefined;
}

interface HadoopBug {
  readonly harm: string;
  /** Where it was reproduced, if not on both releases as they come. */
  readonly releases?: string;
  /** The key that exposes this leaf, if one does. */
  exposedBy(leaf: Leaf): string | false | undefined;
}

function queueParallelKey({ lineage, keyOf }: Leaf): string | undefined {
  const limited = lineage.find(({ maxParallelApps }) => maxParallelApps < UNLIMITED);
  return limited && keyOf(limited, 'max-parallel-apps');
}

function parallelKey(leaf: Leaf): string | undefined {
  const { maxParallelAppsPerUser, maxParallelAppsByUser } = leaf.config;
  const limits = [['user', maxParallelAppsPerUser] as const];
  const own = Object.entries(maxParallelAppsByUser).map(([user, limit]) => [`user.${user}`, limit] as const);
  const [whose] = [...limits, ...own].find(([, limit]) => limit < UNLIMITED) ?? [];
  return queueParallelKey(leaf) ?? (whose && `${SCHEDULER_PREFIX}${whose}.max-parallel-apps`);
}

/** A queue whose maximum is below its parent's, which is itself below the whole cluster. */
function nestedMaximumKey({ lineage, summaryOf, keyOf }: Leaf): string | undefined {
  const maximums = lineage.map((queue) => summaryOf(queue)?.absoluteMaximumCapacity ?? 100);
  const inner = lineage.find((_, index) => {
    const [own = 100, ofParent = 100] = maximums.slice(index);
    return own < ofParent && ofParent < 100;
  });
  return inner && keyOf(inner, 'maximum-capacity');
}

const BUGS: Readonly<Record<string, HadoopBug>> = {
  'killed-while-held': {
    harm: "killing an application that this limit holds can leave its user's running one waiting for containers",
    exposedBy: parallelKey,
  },
  'move-keeps-place': {
    harm: 'an application that is moved to another queue does not free its place under this limit',
    exposedBy: (leaf) => !leaf.isAlone && queueParallelKey(leaf),
  },
  'priority-lifts-hold': {
    harm: "changing a held application's priority lets it past this limit",
    exposedBy: (leaf) => leaf.config.maximumApplicationPriority > 0 && parallelKey(leaf),
  },
  'held-not-counted': {
    harm: "applications that max-parallel-apps holds do not count against a user's part of this limit, so one user can take it all",
    exposedBy(leaf) {
      const { maximumApplications = 0, maximumApplicationsPerUser = 0 } = leaf.summaryOf(leaf.queue) ?? {};
      const isShared = leaf.queue.maximumApplications !== undefined && maximumApplicationsPerUser < maximumApplications;
      return isShared && parallelKey(leaf) && leaf.keyOf(leaf.queue, 'maximum-applications');
    },
  },
  'priority-lost-on-retry': {
    harm: 'an application whose priority was changed is scheduled by the old one once its master is retried',
    exposedBy: ({ config }) => config.maximumApplicationPriority > 0 && MAX_PRIORITY,
  },
  'fair-order-starts-waiting': {
    harm: 'an unmanaged master that the AM limit holds gets containers as soon as it asks',
    exposedBy: ({ queue, keyOf }) =>
      queue.ordering === 'fair' &&
      queue.sizeBasedWeight &&
      keyOf(queue, 'ordering-policy.fair.enable-size-based-weight'),
  },
  'waiting-user-starves': {
    harm: 'a user whose master had to wait at the AM limit gets no share while an earlier application keeps asking',
    exposedBy: ({ queue, keyOf }) =>
      queue.ordering === 'fifo' && queue.minimumUserLimitPercent < 100 && keyOf(queue, 'minimum-user-limit-percent'),
  },
  'weight-of-another': {
    harm: "the AM limit of the first user in line, with that user's weight, is applied to all who wait behind",
    exposedBy({ queue, keyOf }) {
      const [user] = Object.entries(queue.userWeights).find(([, weight]) => weight !== 1) ?? [];
      return queue.userLimitFactor !== -1 && user && keyOf(queue, `user-settings.${user}.weight`);
    },
  },
  'dominant-blocks-node': {
    harm: "under the dominant calculator, an ask that fits this maximum but not the parent's keeps free nodes from other queues",
    releases: '3.4.2, and 3.5.0 without asynchronous scheduling',
    exposedBy: (leaf) => leaf.config.calculator === 'dominant' && nestedMaximumKey(leaf),
  },
  'empty-parent-stops-preemption': {
    harm: 'while this parent has no queue yet, preemption can fail to take anything back for the others',
    releases: '3.4.2',
    exposedBy({ config, lineage: [, parent] }) {
      const isEmpty = parent?.autoCreation?.kind === 'legacy' && parent.children.length === 0;
      const preempts = config.preemption.enabled && !config.preemption.observeOnly;
      return preempts && isEmpty && queueKey(parent.path, `${LEGACY_CREATION}enabled`);
    },
  },
};

function* leafLineages(queue: QueueConfig, above: readonly QueueConfig[]): Iterable<[QueueConfig, ...QueueConfig[]]> {
  if (queue.state === 'STOPPED') return;
  if (isLeaf(queue)) yield [queue, ...above];
  const { leaf, parent } = queue.autoCreation ?? {};
  for (const child of [...queue.children, leaf, parent]) if (child) yield* leafLineages(child, [queue, ...above]);
}

const TEMPLATES = [
  'leaf-queue-template',
  ...['leaf-', 'parent-', ''].map((kind) => `auto-queue-creation-v2.${kind}template`),
];

/** Warns once of each bug, at the first key that exposes it. */
export function warnOfHadoopBugs({ cluster, properties }: Reading, summaries: readonly QueueSummary[]): void {
  if (properties.errors.length > 0) return;
  const config = cluster.scheduler;
  const byPath = new Map(summaries.map((summary) => [summary.path, summary]));
  const lineages = [...leafLineages(config.root, [])];
  const leaves = lineages.map(
    (lineage): Leaf => ({
      config,
      queue: lineage[0],
      lineage,
      isAlone: lineages.length === 1 && byPath.has(lineage[0].path),
      summaryOf: ({ path }) => byPath.get(path),
      keyOf(queue, setting) {
        const upwards = lineage.slice(lineage.indexOf(queue));
        const templates = upwards
          .slice(1)
          .flatMap(({ path }) => TEMPLATES.map((name) => queueKey(path, `${name}.${setting}`)));
        const inherited = upwards.map(({ path }) => queueKey(path, setting));
        const candidates = [
          ...(byPath.has(queue.path) ? [] : templates),
          inherited[0],
          SCHEDULER_PREFIX + setting,
          ...inherited,
        ];
        return candidates.find((key) => key && properties.has(key)) ?? inherited[0];
      },
    }),
  );
  for (const [name, { harm, releases = '3.4.2 and 3.5.0', exposedBy }] of Object.entries(BUGS)) {
    const key = leaves.map(exposedBy).find(Boolean);
    if (key) properties.warn(key, `this exposes a bug (${name}) in Hadoop ${releases}: ${harm}`);
  }
}
