// Why the applications of a real cluster wait, by our own scheduler's reasons on its rebuilt state.

import { chooseApplication } from '../../client/names.ts';
import { partitionsIn } from '../../hadoop/answers/capacity-keys.ts';
import type { OpenSnapshot } from '../../hadoop/answers/snapshot.ts';
import { labelIn, resourceIn } from '../../hadoop/answers/values.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import type { ListedApplication, LiveApplication } from './applications.ts';
import { payersOf } from './payers.ts';
import { RebuiltCluster } from './rebuilt.ts';
import { searchRemedy } from './remedy.ts';
import { describeRemedy, type Remedy } from './sentences.ts';
import { type ClusterSource, snapshotOf } from './source.ts';
import { isUnlisted } from './totals.ts';

export interface WaitingApplication extends ListedApplication {
  readonly reasons: readonly WaitingReason[];
  /** For the first reason. */
  readonly remedy?: Remedy;
  /** What the answers do not tell of it. */
  readonly lacks: readonly string[];
}

export interface WhyReport {
  readonly cluster: {
    readonly source: string;
    readonly takenAt: number;
    readonly hadoopVersion: string;
    readonly scheduler: 'capacity' | 'fair';
  };
  /** Oldest first. */
  readonly applications: readonly WaitingApplication[];
  /** What the answers do not tell of the cluster as a whole. */
  readonly lacks: readonly string[];
}

export interface WhyOptions {
  /** An id, or the number at its end. Default: all that wait. */
  readonly application?: string;
}

/** A remedy takes about ten copies of the cluster. With none named, the oldest get one, within these. */
const MOST_REMEDIES = 20;
const NODES_AND_APPLICATIONS_COPIED = 10_000;

const STALE_CONF =
  'the keys that belong to no queue are as the ResourceManager read them when it started, since it does not tell of later changes';
const UNCOUNTED = 'how many heartbeats it has passed up is not told, so the count here starts from none';
const GUESSED_CONTAINERS =
  "the sizes and nodes of other applications' containers are not told, so those that preemption takes are of their application's mean size";
const GUESSED_STOPPING =
  'the nodes have more in use than the applications hold, which is taken to be containers that are stopping; on which nodes is a guess';

const NO_CHANGE = { changes: [], payers: [], borrowed: 0, alsoServed: [] };

function remedyFor(cluster: RebuiltCluster, app: LiveApplication, reason: WaitingReason): Remedy {
  const label = cluster.present.reader.firstAskOf(app.id)?.label ?? app.masterLabel;
  const described = (facts: Omit<Remedy, 'sentences'>): Remedy => ({
    ...facts,
    sentences: describeRemedy(facts, app, cluster.config.preemption.enabled),
  });
  // A trial lets no container end.
  if (reason.limit === 'stopping-containers') return described({ ...NO_CHANGE, outcome: 'wait' });
  const found = searchRemedy(cluster, app, reason, label);
  if (!found.starts) return described({ ...NO_CHANGE, outcome: 'none', obstacle: found.obstacle });
  const { changes, unchanged, changed } = found;
  const { payers, borrowed, alsoServed } = payersOf(cluster, unchanged, changed);
  // A reason without numbers is that of a limit which held when Hadoop last looked.
  const isStale = reason.limit === 'am-limit' && !('limit' in reason.numbers);
  const outcome = changes.length > 0 ? 'change' : isStale ? 'refresh' : 'wait';
  const others = alsoServed.filter((id) => id !== app.id && !isUnlisted(id));
  return described({ outcome, changes, payers, borrowed, alsoServed: others });
}

/** Where Hadoop's own figure for a queue is not the copy's, the copy cannot be trusted on it. */
function disagreements(
  { snapshot, present, config }: RebuiltCluster,
  { id, queue, masterLabel }: LiveApplication,
): string[] {
  const label = present.reader.firstAskOf(id)?.label ?? masterLabel;
  const fields = snapshot.scheduler.queues.find(({ path }) => path === queue)?.fields;
  const terms = fields && (config.fair ? fields : partitionsIn(fields).find((each) => labelIn(each) === label));
  const ours = present.reader.queue(queue, label, 0);
  if (!terms || !ours) return [];
  const figures = [
    ['guarantee', 'effectiveMinResource', ours.guaranteed],
    ['maximum', 'effectiveMaxResource', ours.maximum],
    ['fair share', 'fairResources', ours.fair?.fairShare],
  ] as const;
  return figures.flatMap(([name, key, own]) => {
    const theirs = resourceIn(terms, key, [])?.memory;
    const isOff = own && theirs !== undefined && Math.abs(theirs - own.memory) >= Math.max(1024, theirs / 100);
    return isOff
      ? `Hadoop gives ${theirs} MB as the ${name} of ${queue}, where yarnlet works out ${own.memory} MB`
      : [];
  });
}

export function explain(cluster: RebuiltCluster, named?: string): WhyReport {
  const { snapshot, listed, live, present, nodes } = cluster;
  const asked =
    named === undefined ? present.reader.waitingApplications() : [chooseApplication([...listed.values()], named).id];
  let remedies = Math.min(
    MOST_REMEDIES,
    Math.ceil(NODES_AND_APPLICATIONS_COPIED / (nodes.inService.length + live.size)),
  );
  // A trial makes the scheduler forget the search from which every reason comes.
  const allReasons = asked.map((id) => [id, present.reader.why(id)] as const);
  const applications = allReasons.map(([id, reasons]): WaitingApplication => {
    const app = live.get(id);
    const facts = { ...(listed.get(id) as ListedApplication), reasons, lacks: app?.lacks ?? [] };
    if (!app || !reasons[0] || remedies-- <= 0) return facts;
    const remedy = remedyFor(cluster, app, reasons[0]);
    const preempts = remedy.payers.some(({ kind }) => kind === 'preempted');
    const isByConf = ['user-parallel-apps', 'reservation', 'locality-delay'].includes(reasons[0].limit);
    const lacks = [
      ...facts.lacks,
      ...disagreements(cluster, app),
      ...(reasons[0].limit === 'locality-delay' ? [UNCOUNTED] : []),
      ...(reasons[0].limit === 'stopping-containers' ? [GUESSED_STOPPING] : []),
      ...(preempts ? [GUESSED_CONTAINERS] : []),
      ...(isByConf && snapshot.scheduler.site && !snapshot.scheduler.isFair ? [STALE_CONF] : []),
    ];
    return { ...facts, remedy, lacks };
  });
  return { cluster: originOf(snapshot), applications, lacks: cluster.lacks };
}

export const originOf = ({ fields, name, scheduler }: OpenSnapshot): WhyReport['cluster'] => ({
  source: fields.optionalText('source') ?? name,
  takenAt: fields.whole('takenAt'),
  hadoopVersion: fields.optionalText('hadoopVersion') ?? 'unknown',
  scheduler: scheduler.isFair ? 'fair' : 'capacity',
});

export async function whyWaiting(source: ClusterSource, { application }: WhyOptions = {}): Promise<WhyReport> {
  const snapshot = await snapshotOf(source, { ended: application !== undefined, first: application });
  return explain(new RebuiltCluster(snapshot), application);
}
