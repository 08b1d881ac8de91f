// Finds the smallest change with which a waiting application gets a container, by trying changes on copies.
import { templateOf } from '../../hadoop/answers/capacity-keys.ts';
import { queueKey } from '../../records/finding.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import type { WaitingLimit, WaitingReason } from '../../records/waiting.ts';
import type { SchedulerCopy } from '../../scheduler/scheduler.ts';
import type { LiveApplication } from './applications.ts';
import { type Lever, leversFor } from './levers.ts';
import { type Standing, standingIn } from './payers.ts';
import type { RebuiltCluster } from './rebuilt.ts';
import { changedState, type Play, type ProposedChange, playForward } from './trial.ts';

/** More limits than ever stand in one application's way. */
const MOST_TURNS = 12;
const EASED_BY_PREEMPTION: readonly WaitingLimit[] = [
  'cluster-full',
  'fragmentation',
  'queue-maximum',
  'queue-order',
  'application-order',
];

/** What a scheduler works into its totals, or does not read from its queues. */
const NOT_OF_LIMITS = /\.weight$|preemption|monitor/i;

interface Trial {
  /** Set if Hadoop would refuse the change. */
  readonly isRefused?: true;
  readonly starts: boolean;
  /** Why it waits still, and what could be done about that. */
  readonly reason?: WaitingReason;
  readonly levers: readonly Lever[];
}

export type Search =
  /** `unchanged` and `changed` are where the cluster comes to rest without the changes, and with them. */
  | {
      readonly starts: true;
      readonly changes: readonly ProposedChange[];
      readonly unchanged: Standing;
      readonly changed: Standing;
    }
  | { readonly starts: false; readonly obstacle: WaitingReason | undefined };

/** How far each lever has been moved, by name. */
type Plan = ReadonlyMap<string, { readonly lever: Lever; readonly step: number }>;

const moved = (plan: Plan, lever: Lever, step: number): Plan => new Map(plan).set(lever.name, { lever, step });
const changesOf = (plan: Plan): ProposedChange[] =>
  [...plan.values()].flatMap(({ lever, step }) => (step > 0 ? lever.changesAt(step) : []));

/** A queue that was made on demand takes its keys from a template, and so do the others that were made from it. */
function throughTemplates({ snapshot }: RebuiltCluster, key: string): { written: string; affected: string[] } {
  const created = snapshot.scheduler.queues.filter(templateOf);
  const owner = created.findLast(({ path }) => key.startsWith(queueKey(path, '')));
  if (!owner) return { written: key, affected: [key] };
  const [setting, template = ''] = [key.slice(queueKey(owner.path, '').length), templateOf(owner)];
  const affected = created.filter((each) => templateOf(each) === template).map(({ path }) => queueKey(path, setting));
  return { written: queueKey(template, setting), affected };
}

const isSameAsk = (a: WaitingReason['ask'], b: WaitingReason['ask']): boolean =>
  a?.priority === b?.priority && a?.allocationRequestId === b?.allocationRequestId && a?.master === b?.master;

class RemedySearch {
  readonly #cluster: RebuiltCluster;
  readonly #app: LiveApplication;
  /** The ask that is to be served, unless the application has yet to start. */
  readonly #ask: WaitingReason['ask'];
  /** By their changes. */
  readonly #trials = new Map<string, Trial>();
  readonly #configs = new Map<string, SchedulerConfig | undefined>();

  constructor(cluster: RebuiltCluster, app: LiveApplication, { ask }: WaitingReason) {
    this.#cluster = cluster;
    this.#app = app;
    this.#ask = ask;
  }

  run(label: string): Search {
    let plan: Plan = new Map();
    for (let turn = 0, trial = this.#try(plan); !trial.starts; turn++) {
      const lever = trial.levers.find(({ name, steps }) => (plan.get(name)?.step ?? 0) < steps);
      if (!lever || turn === MOST_TURNS) return { starts: false, obstacle: trial.reason };
      plan = this.#raise(plan, plan.get(lever.name)?.lever ?? lever);
      const next = this.#try(plan);
      // A value that Hadoop would refuse counts as used up, and changes nothing.
      if (next.isRefused) plan = moved(plan, { ...lever, changesAt: () => [] }, lever.steps);
      else trial = next;
    }
    for (const { lever } of [...plan.values()]) plan = this.#lower(plan, lever);
    const standingWith = (changes: readonly ProposedChange[]) =>
      this.#play(changes, ({ reader }) => standingIn(reader, label)) as Standing;
    const changes = changesOf(plan).map((change) =>
      change.kind === 'setting' ? { ...change, key: throughTemplates(this.#cluster, change.key).written } : change,
    );
    return { starts: true, changes, unchanged: standingWith([]), changed: standingWith(changesOf(plan)) };
  }

  /** By doubling, until something else is in the way. A lever that is in the way a second time goes to its end. */
  #raise(plan: Plan, lever: Lever): Plan {
    for (let step = plan.has(lever.name) ? lever.steps : 1; ; step = Math.min(lever.steps, 2 * step)) {
      const raised = moved(plan, lever, step);
      if (step === lever.steps) return raised;
      const trial = this.#try(raised);
      if (trial.starts || !trial.levers.some(({ name }) => name === lever.name)) return raised;
    }
  }

  /** By halving, to the least with which it still starts. */
  #lower(plan: Plan, lever: Lever): Plan {
    let [fails, starts] = [-1, plan.get(lever.name)?.step ?? 0];
    while (starts - fails > 1) {
      const step = Math.ceil((fails + starts) / 2);
      if (this.#try(moved(plan, lever, step)).starts) starts = step;
      else fails = step;
    }
    return moved(plan, lever, starts);
  }

  #try(plan: Plan): Trial {
    const changes = changesOf(plan);
    const key = JSON.stringify(changes);
    const judge = (copy: SchedulerCopy): Trial => {
      const reason = this.#obstacleIn(copy);
      const situation = { cluster: this.#cluster, app: this.#app, reader: copy.reader };
      return { starts: !reason, reason, levers: reason ? leversFor(situation, reason) : [] };
    };
    const trial = this.#trials.get(key) ?? this.#play(changes, judge) ?? { isRefused: true, starts: false, levers: [] };
    this.#trials.set(key, trial);
    return trial;
  }

  #configWith(changes: readonly ProposedChange[]): SchedulerConfig | undefined {
    const cluster = this.#cluster;
    const values = changes.flatMap((change) =>
      change.kind === 'setting'
        ? throughTemplates(cluster, change.key).affected.map((key) => [key, change.value] as const)
        : [],
    );
    if (values.length === 0) return cluster.config;
    const key = JSON.stringify(values);
    if (!this.#configs.has(key)) this.#configs.set(key, cluster.configOf(new Map([...cluster.settings, ...values])));
    return this.#configs.get(key);
  }

  /** Undefined if Hadoop would refuse the changes. */
  #play<Found>(changes: readonly ProposedChange[], look: (copy: SchedulerCopy) => Found): Found | undefined {
    const config = this.#configWith(changes);
    if (!config) return undefined;
    const play: Play = {
      config,
      isOfLimits: changes.every((change) => change.kind === 'setting' && !NOT_OF_LIMITS.test(change.key)),
      change: (state) => changedState(state, changes, this.#app.id),
      needsPreemption: (copy) => {
        const limit = this.#obstacleIn(copy)?.limit;
        return limit !== undefined && EASED_BY_PREEMPTION.includes(limit);
      },
    };
    return playForward(this.#cluster, play, look);
  }

  /** Undefined once it has started, or its ask has been served at least once. */
  #obstacleIn({ reader }: SchedulerCopy): WaitingReason | undefined {
    const reasons = reader.why(this.#app.id);
    const wanted = this.#ask;
    if (!wanted) return reasons.find(({ ask }) => !ask || ask.master);
    const own = reasons.find(({ ask }) => isSameAsk(ask, wanted));
    if (own?.ask?.count !== wanted.count) return undefined;
    return own.limit === 'ask-order' ? reasons[0] : own;
  }
}

/** `label` is that of the nodes for which the application waits. */
export const searchRemedy = (
  cluster: RebuiltCluster,
  app: LiveApplication,
  reason: WaitingReason,
  label: string,
): Search => new RemedySearch(cluster, app, reason).run(label);
