import { differences, type SettingChange } from '../../hadoop/config/changes.ts';
import type { GroupResult, RunResult, Spread } from './results.ts';
import type { Settings } from './settings.ts';

/** A change in mean turnaround counts only if it is above both of these. */
const NOTICEABLE = { share: 0.02, ms: 1000 };

/** From one scheduler to the other, every one of these differs. `check --from` says what that means. */
const OF_ONE_SCHEDULER =
  /^yarn\.(scheduler\.(capacity|fair)|resourcemanager\.(monitor\.capacity|scheduler\.monitor))\./;

/** Reports get passed around, and a key that says nothing to a scheduler may hold a password. */
const SHOWN_KEYS =
  /^yarn\.(scheduler|sls|resource-types|nodemanager\.resource|resourcemanager\.(monitor|scheduler)|.*(-ms|attempts|enabled?)$)/;

export interface Change {
  readonly name: string;
  /** A queue's name in the first run, if the same applications ran there under another. */
  readonly renamedFrom?: string;
  /** By how many applications finish, and then by their mean turnaround. `new` and `gone` are queues that one run lacks. */
  readonly verdict: 'gains' | 'loses' | 'same' | 'new' | 'gone';
  /** The second run less the first. A mean that either run lacks gives 0. */
  readonly finished: number;
  readonly meanWaitMs: number;
  readonly meanTurnaroundMs: number;
}

/** One of the two runs. */
export interface Side {
  readonly settings: Settings;
  readonly result: RunResult;
  /** Each application's queue, by its place in the order of submission. */
  readonly queueOf: readonly string[];
}

export interface Comparison {
  /** The two directories or files, as they were given. One that was not given as a path is absent. */
  readonly conf: { readonly baseline?: string; readonly compared?: string };
  /** The keys that they set differently. */
  readonly differences: readonly SettingChange[];
  /** The run under the second configuration. */
  readonly result: RunResult;
  readonly queues: readonly Change[];
  readonly users: readonly Change[];
}

const shift = (before: Spread, after: Spread): number => (before.count && after.count ? after.mean - before.mean : 0);

function changeOf(name: string, before: GroupResult | undefined, after: GroupResult | undefined): Change {
  if (!before || !after)
    return { name, verdict: after ? 'new' : 'gone', finished: 0, meanWaitMs: 0, meanTurnaroundMs: 0 };
  const finished = after.finished - before.finished;
  const meanTurnaroundMs = shift(before.turnaroundMs, after.turnaroundMs);
  const isNoticeable =
    Math.abs(meanTurnaroundMs) > Math.max(NOTICEABLE.ms, before.turnaroundMs.mean * NOTICEABLE.share);
  const gain =
    before.submitted - before.finished - (after.submitted - after.finished) || (isNoticeable ? -meanTurnaroundMs : 0);
  const verdict = gain === 0 ? 'same' : gain > 0 ? 'gains' : 'loses';
  const renamed = before.name !== name && { renamedFrom: before.name };
  return { name, ...renamed, verdict, finished, meanWaitMs: shift(before.waitMs, after.waitMs), meanTurnaroundMs };
}

/** `renames` leads from a name in the second run to the one in the first. */
function changes(
  before: readonly GroupResult[],
  after: readonly GroupResult[],
  renames?: Map<string, string>,
): Change[] {
  const unmatched = new Map(before.map((group) => [group.name, group]));
  const take = (name = ''): GroupResult | undefined => {
    const group = unmatched.get(name);
    unmatched.delete(name);
    return group;
  };
  const renamed = new Map([...(renames ?? [])].map(([name, old]) => [name, take(old)]));
  const matched = after.map((group) => changeOf(group.name, renamed.get(group.name) ?? take(group.name), group));
  const gone = [...unmatched].map(([name, group]) => changeOf(name, group, undefined));
  return [...matched, ...gone].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** For each queue of one run, the queue of the other that has all its applications, if one has. */
function destinations(from: readonly string[], to: readonly string[]): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  for (const [index, queue] of from.entries()) {
    found.set(queue, !found.has(queue) || found.get(queue) === to[index] ? to[index] : undefined);
  }
  return found;
}

/** Two queues are the same one if they ran the same applications. */
function renamesIn(before: readonly string[], after: readonly string[]): Map<string, string> {
  const back = destinations(after, before);
  const pairs = [...destinations(before, after)];
  return new Map(pairs.flatMap(([old, name]) => (name && back.get(name) === old ? [[name, old] as const] : [])));
}

function changedKeys(before: Settings, after: Settings): SettingChange[] {
  const trimmed = ({ properties }: Settings) => new Map([...properties].map(([key, value]) => [key, value.trim()]));
  const isMove = !before.cluster.scheduler.fair !== !after.cluster.scheduler.fair;
  return differences(trimmed(before), trimmed(after))
    .filter(({ name }) => !(isMove && OF_ONE_SCHEDULER.test(name)))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, from, to }) => {
      const shown = (value: unknown) => (value === undefined || SHOWN_KEYS.test(name) ? value : '[hidden]');
      return { name, from: shown(from), to: shown(to) };
    });
}

export const compare = (before: Side, after: Side): Comparison => ({
  conf: { baseline: before.settings.path, compared: after.settings.path },
  differences: changedKeys(before.settings, after.settings),
  result: after.result,
  queues: changes(before.result.queues, after.result.queues, renamesIn(before.queueOf, after.queueOf)),
  users: changes(before.result.users, after.result.users),
});
