// Matches the trace's queues with a configuration's, or makes a configuration for them.

import { listed } from '../../records/finding.ts';
import type { NodeInfo } from '../../records/node.ts';
import { allQueues, isLeaf, UNLIMITED } from '../../records/queue-config.ts';
import { combine, NO_RESOURCE, type Resource } from '../../records/resource.ts';
import { type QueueSpec, type SchedulerConfig, schedulerConfig } from '../../records/scheduler-config.ts';
import { InputError } from '../../runtime/errors.ts';
import { queueTest } from '../../scheduler/reader.ts';
import type { Assume } from './layout.ts';

const MAX_QUEUES = 10_000;
const MAX_LIVE_APPLICATIONS = 100_000;
const MAX_DEPTH = 100;

const named = (names: readonly string[]): string => listed(names, 50);

/** The queue to which a job that the trace puts in `name` is submitted. */
export type QueueMap = (name: string) => string;

function pathOf(name: string): string {
  const beneathRoot = name.replace(/^root(\.|$)/, '').split('.');
  return ['root', ...beneathRoot.filter(Boolean)].join('.');
}

export function queueMapOf(renames: ReadonlyMap<string, string>, inTrace: readonly string[]): QueueMap {
  const byPath = new Map([...renames].map(([old, name]) => [pathOf(old), name]));
  const paths = new Set(inTrace.map(pathOf));
  const unused = [...renames.keys()].filter((old) => old !== '*' && !paths.has(pathOf(old)));
  if (unused.length > 0) {
    throw new InputError(`--map-queue names ${named(unused)}, but the trace's queues are ${named(inTrace)}.`);
  }
  return (name) => byPath.get(pathOf(name)) ?? renames.get('*') ?? name;
}

/** Each of the leaves beneath a queue has the same share of the whole. */
function equalShares(paths: readonly string[][]): QueueSpec[] {
  const beneath = new Map<string, string[][]>();
  for (const [name = '', ...rest] of paths) beneath.set(name, [...(beneath.get(name) ?? []), rest]);
  return [...beneath].map(([name, rests]) => ({
    name,
    capacity: `${rests.length}w`,
    ...(rests[0]?.length ? { queues: equalShares(rests) } : { userLimitFactor: -1, maximumApplications: UNLIMITED }),
  }));
}

/** For a run without a configuration: equal shares, and no limit on borrowing. */
export function queuesFor(
  names: readonly string[],
  nodes: readonly NodeInfo[],
  base: SchedulerConfig,
  largestContainer: Partial<Resource>,
) {
  if (names.length > MAX_QUEUES)
    throw new InputError(`The trace has ${names.length} queues; the most is ${MAX_QUEUES}.`);
  const parents = new Set(['root']);
  for (const parts of names.map((name) => pathOf(name).split('.'))) {
    if (parts.length > MAX_DEPTH) throw new InputError(`A queue may be at most ${MAX_DEPTH} levels deep.`);
    for (let depth = 1; depth < parts.length; depth++) parents.add(parts.slice(0, depth).join('.'));
  }
  // Only a leaf takes applications.
  const leafOf: QueueMap = (name) => (parents.has(pathOf(name)) ? leafOf(`${pathOf(name)}.default`) : pathOf(name));
  const leaves = [...new Set(names.map(leafOf))].sort();
  const { root: _, fair: __, maximumAllocation, ...settings } = base;
  const scheduler = schedulerConfig({
    ...settings,
    queues: equalShares(leaves.map((path) => path.split('.').slice(1))),
    maximumAllocation: {
      ...nodes.map(({ capacity }) => capacity).reduce((a, b) => combine(a, b, Math.max), NO_RESOURCE),
      ...largestContainer,
    },
    maximumApplications: MAX_LIVE_APPLICATIONS,
  });
  return { scheduler, leafOf };
}

/** Whether a mapping or an ACL goes by a user's groups, which no trace records. */
export const goesByGroups = ({ mappings, aclsEnabled, root, fair }: SchedulerConfig): boolean =>
  fair?.placementRules.some(({ name, parent }) => /Group/.test(`${name} ${parent?.name}`)) ||
  mappings.some(({ match, queue }) => match === 'group' || queue.includes('_group')) ||
  ((aclsEnabled || fair !== undefined) &&
    allQueues(root).some((queue) => queue.submitAcl.groups.length + queue.administerAcl.groups.length > 0));

/** In a comparison a queue may be renamed in one configuration only. The other then keeps the trace's name. */
export function followRenames(
  [config, other]: [SchedulerConfig, SchedulerConfig],
  source: string,
  submitters: ReadonlyMap<string, ReadonlyMap<string, string>>,
  queueMap: QueueMap,
  assume: Assume,
): QueueMap {
  const isKnown = queueTest(config);
  const isKnownToOther = queueTest(other);
  const kept = [...submitters].filter(
    ([name, users]) => isKnown(name, users) && !isKnown(queueMap(name), users) && isKnownToOther(queueMap(name), users),
  );
  const names = new Set(kept.map(([name]) => name));
  for (const name of names) assume(`${source} has no queue ${queueMap(name)}, so there ${name} keeps its name.`);
  return (name) => (names.has(name) ? name : queueMap(name));
}

/** Refuses a trace with a queue that the configuration neither has, nor creates, nor maps to another. */
export function checkQueues(
  config: SchedulerConfig,
  source: string,
  submitters: ReadonlyMap<string, ReadonlyMap<string, string>>,
  queueMap: QueueMap,
): void {
  const isKnown = queueTest(config);
  const lacking = [...submitters].filter(([name, users]) => !isKnown(queueMap(name), users)).map(([name]) => name);
  const [first] = lacking;
  if (first === undefined) return;
  const leaves = allQueues(config.root)
    .filter(isLeaf)
    .map(({ path }) => path);
  throw new InputError(
    `${source} lacks these queues of the trace: ${named([...new Set(lacking.map(queueMap))])}. Its leaf queues are ${named(leaves)}. ` +
      `Settle each with an option such as --map-queue ${first}=${leaves[0] ?? 'NEW'}`,
  );
}
