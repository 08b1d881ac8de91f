// Plays a copy of the cluster forward under a change, as if no container ended and nobody asked for more.
import type { Ask } from '../../records/ask.ts';
import type { ClusterState, ReportedApplication } from '../../records/cluster-state.ts';
import type { ApplicationId } from '../../records/ids.ts';
import type { Resource } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { copyScheduler, type SchedulerCopy } from '../../scheduler/scheduler.ts';
import type { RebuiltCluster } from './rebuilt.ts';

export type ProposedChange =
  /** A key, or an element of the allocation file. `restart` is set if `refreshQueues` does not apply it. */
  | { readonly kind: 'setting'; readonly key: string; readonly value: string; readonly restart?: true }
  /** Nodes to add, or to bring back. */
  | { readonly kind: 'nodes'; readonly count: number; readonly capacity: Resource; readonly label: string }
  /** What the application itself must give up. */
  | { readonly kind: 'request'; readonly without: 'blacklist' | 'strict-locality' | 'placement-constraint' };

/** Enough for a timeout of minutes, and for a queue to take its share back a part at a time. */
const PREEMPTION_ROUNDS = 20;

function relaxed(app: ReportedApplication, without: (ProposedChange & { kind: 'request' })['without']) {
  if (without === 'blacklist') return { ...app, blacklist: [] };
  const relax = (ask: Ask): Ask =>
    without === 'strict-locality'
      ? { ...ask, relaxLocality: true }
      : { ...ask, placement: ask.placement && { tags: ask.placement.tags } };
  return { ...app, asks: app.asks.map(relax) };
}

/** `id` is the application whose request may change. */
export function changedState(state: ClusterState, changes: readonly ProposedChange[], id: ApplicationId): ClusterState {
  let { nodes, applications } = state;
  for (const change of changes) {
    if (change.kind === 'request')
      applications = applications.map((app) => (app.submission.id === id ? relaxed(app, change.without) : app));
    if (change.kind !== 'nodes') continue;
    const { count, capacity, label } = change;
    const added = Array.from({ length: count }, (_, index) => {
      const name = `new node ${nodes.length + index}`;
      return { info: { id: name, host: name, rack: '/new', capacity, label }, free: capacity, draining: false };
    });
    nodes = nodes.concat(added);
  }
  return { ...state, nodes, applications };
}

export interface Play {
  readonly config: SchedulerConfig;
  /** Whether the configuration differs from the cluster's only as `tryLimits` allows. */
  readonly isOfLimits?: boolean;
  readonly change?: (state: ClusterState) => ClusterState;
  /** Asked after each step. Preemption runs, if it is on, for as long as this says that it could still matter. */
  readonly needsPreemption: (copy: SchedulerCopy) => boolean;
}

/** Gives what `look` finds at the end. The copy that it is shown may be put back afterwards. */
export function playForward<Found>(cluster: RebuiltCluster, play: Play, look: (copy: SchedulerCopy) => Found): Found {
  const { config, isOfLimits, change = (state) => state, needsPreemption } = play;
  function placed(settings: SchedulerConfig, apart: boolean): SchedulerCopy {
    const copy = copyScheduler(settings, change(cluster.state(apart)));
    copy.place();
    return copy;
  }
  const { preemption } = config;
  const unlessPreempting = (copy: SchedulerCopy) =>
    preemption.enabled && !preemption.observeOnly && needsPreemption(copy) ? undefined : { found: look(copy) };
  const plain = isOfLimits
    ? cluster.present.tryLimits(config, unlessPreempting)
    : unlessPreempting(placed(config, false));
  if (plain) return plain.found;
  // A round that is as long as a warning leaves out the rounds in which nothing would happen.
  const intervalMs = Math.max(preemption.intervalMs, preemption.waitBeforeKillMs);
  const copy = placed({ ...config, preemption: { ...preemption, intervalMs } }, true);
  for (let round = 0; round < PREEMPTION_ROUNDS && needsPreemption(copy); round++) copy.preempt();
  return look(copy);
}
