// Finds the smallest change with which a waiting application gets a container, by trying changes on copies.
import { templateOf } from '../../hadoop/answers/capacity-keys.ts';
import { queueKey } from '../../records/finding.ts';
import type { WaitingLimit, WaitingReason } from '../../records/waiting.ts';
import type { SchedulerCopy } from '../../scheduler/scheduler.ts';
import type { LiveApplication } from './applications.ts';
import { type Lever, leversFor } from './levers.ts';
import type { RebuiltCluster } from './rebuilt.ts';
import { changedState, type ProposedChange, playForward } from './trial.ts';

/** More limits than ever stand in one application's way. */
const MOST_TURNS = 12;
const EASED_BY_PREEMPTION: readonly WaitingLimit[] = [
  'cluster-full',
  'fragmentation',
  'queue-maximum',
  'queue-order',
  'application-order',
];

export interface Trial {
  /** Absent if Hadoop would refuse the change. */
  readonly copy?: SchedulerCopy;
  readonly starts: boolean;
  /** Why it waits still. */
  readonly reason?: WaitingReason;
}

export interface Search {
  /** What happens with no change. */
  readonly unchanged: Trial;
  readonly changes: readonly ProposedChange[];
  readonly changed: Trial;
}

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
  /** Only the latest few trials are asked for again, and each holds a whole cluster. */
  readonly #outcomes = new Map<string, boolean>();
  #latest: { key: string; trial: Trial } | undefined;
  #latestStart: { key: string; trial: Trial } | undefined;

  constructor(cluster: RebuiltCluster, app: LiveApplication, { ask }: WaitingReason) {
    this.#cluster = cluster;
    this.#app = app;
    this.#ask = ask;
  }

  run(): Search {
    const unchanged = this.#try(new Map());
    let [plan, trial]: [Plan, Trial] = [new Map(), unchanged];
    for (let turn = 0; !trial.starts; turn++) {
      const lever = this.#leversIn(trial).find(({ name, steps }) => (plan.get(name)?.step ?? 0) < steps);
      if (!lever || turn === MOST_TURNS) return { unchanged, changes: [], changed: trial };
      plan = this.#raise(plan, plan.get(lever.name)?.lever ?? lever);
      const next = this.#try(plan);
      // A value that Hadoop would refuse counts as used up, and changes nothing.
      if (next.copy) trial = next;
      else plan = moved(plan, { ...lever, changesAt: () => [] }, lever.steps);
    }
    for (const { lever } of [...plan.values()]) plan = this.#lower(plan, lever);
    const changes = changesOf(plan).map((change) =>
      change.kind === 'setting' ? { ...change, key: throughTemplates(this.#cluster, change.key).written } : change,
    );
    return { unchanged, changes, changed: this.#try(plan) };
  }

  /** By doubling, until something else is in the way. A lever that is in the way a second time goes to its end. */
  #raise(plan: Plan, lever: Lever): Plan {
    for (let step = plan.has(lever.name) ? lever.steps : 1; ; step = Math.min(lever.steps, 2 * step)) {
      const raised = moved(plan, lever, step);
      if (step === lever.steps) return raised;
      const trial = this.#try(raised);
      if (trial.starts || !this.#leversIn(trial).some(({ name }) => name === lever.name)) return raised;
    }
  }

  /** By halving, to the least with which it still starts. */
  #lower(plan: Plan, lever: Lever): Plan {
    let [fails, starts] = [-1, plan.get(lever.name)?.step ?? 0];
    while (starts - fails > 1) {
      const step = Math.ceil((fails + starts) / 2);
      const lowered = moved(plan, lever, step);
      if (this.#outcomes.get(JSON.stringify(changesOf(lowered))) ?? this.#try(lowered).starts) starts = step;
      else fails = step;
    }
    return moved(plan, lever, starts);
  }

  #leversIn({ copy, reason }: Trial): Lever[] {
    return copy && reason ? leversFor({ cluster: this.#cluster, app: this.#app, reader: copy.reader }, reason) : [];
  }

  #try(plan: Plan): Trial {
    const changes = changesOf(plan);
    const key = JSON.stringify(changes);
    const known = [this.#latest, this.#latestStart].find((each) => each?.key === key);
    if (known) return known.trial;
    const trial = this.#play(changes);
    this.#outcomes.set(key, trial.starts);
    this.#latest = { key, trial };
    if (trial.starts) this.#latestStart = this.#latest;
    return trial;
  }

  #play(changes: readonly ProposedChange[]): Trial {
    const cluster = this.#cluster;
    const values = changes.flatMap((change) =>
      change.kind === 'setting'
        ? throughTemplates(cluster, change.key).affected.map((key) => [key, change.value] as const)
        : [],
    );
    const config = values.length > 0 ? cluster.configOf(new Map([...cluster.settings, ...values])) : cluster.config;
    if (!config) return { starts: false };
    const copy = playForward(cluster, {
      config,
      change: (state) => changedState(state, changes, this.#app.id),
      needsPreemption: (each) => EASED_BY_PREEMPTION.some((limit) => limit === this.#obstacleIn(each)?.limit),
    });
    const reason = this.#obstacleIn(copy);
    return { copy, starts: !reason, reason };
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

export const searchRemedy = (cluster: RebuiltCluster, app: LiveApplication, reason: WaitingReason): Search =>
  new RemedySearch(cluster, app, reason).run();
