// What a new configuration does to the applications that are under way.

import { sourcesOfAnswer } from '../../hadoop/answers/scheduler.ts';
import type { OpenSnapshot } from '../../hadoop/answers/snapshot.ts';
import { type Conf, type Reading, readingOf } from '../../hadoop/config/read.ts';
import { counted } from '../../records/counted.ts';
import { elementKey } from '../../records/fair-config.ts';
import { type Finding, queueKey } from '../../records/finding.ts';
import type { ApplicationId } from '../../records/ids.ts';
import type { Resource } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import type { SchedulerCopy } from '../../scheduler/scheduler.ts';
import { leavesIn } from './payers.ts';
import { RebuiltCluster } from './rebuilt.ts';
import { onClusterSite } from './site.ts';
import { playForward } from './trial.ts';

export interface ApplicationEffect {
  readonly id: ApplicationId;
  readonly name: string;
  readonly user: string;
  readonly queue: string;
  /** `no-queue`: its queue is not a leaf any more. `other-reason`: it gets the same, and waits for another limit. */
  readonly effect: 'no-queue' | 'preempted' | 'gets-less' | 'starts' | 'gets-more' | 'other-reason';
  /** The MB that it comes to hold without the change, and with it. */
  readonly from: number;
  readonly to: number;
  /** Why it waits after the change, if it does. */
  readonly reason?: WaitingReason;
}

export interface RunningEffects {
  /** How many applications are under way. */
  readonly applications: number;
  /** Those for which anything changes, oldest first. */
  readonly effects: readonly ApplicationEffect[];
  /** The leaves that the change leaves above their maximum. They keep what they hold, and get no more. */
  readonly overMaximum: readonly {
    readonly queue: string;
    readonly label: string;
    readonly used: Resource;
    readonly maximum: Resource;
  }[];
}

const playedUnder = (cluster: RebuiltCluster, config: SchedulerConfig): SchedulerCopy =>
  playForward(
    cluster,
    { config, needsPreemption: ({ reader }) => reader.waitingApplications().length > 0 },
    (copy) => copy,
  );

function overMaximumIn({ reader }: SchedulerCopy): RunningEffects['overMaximum'] {
  return reader
    .totals()
    .labels.flatMap((label) => leavesIn(reader.queue('root', label)))
    .filter(({ used, reserved, maximum }) => used.memory - reserved.memory > maximum.memory)
    .map(({ path, label, used, maximum }) => ({ queue: path, label, used, maximum }));
}

/** Both configurations are played forward, so that what would happen anyway is not put down to the change. */
function effectsOf(cluster: RebuiltCluster, old: SchedulerConfig, next: SchedulerConfig): RunningEffects {
  const [before, after] = [playedUnder(cluster, old), playedUnder(cluster, next)];
  const held = [cluster.present, before, after].map(({ reader }) => reader.memoryByApplication());
  const effects = [...cluster.live.values()].flatMap(({ id, name, user, queue }) => {
    const [now = 0, from = 0, to = 0] = held.map((memory) => memory.get(id));
    const [reason] = after.reader.why(id);
    function effectOn(): ApplicationEffect['effect'] | undefined {
      if (after.refused.has(id)) return 'no-queue';
      if (to < from) return to < now ? 'preempted' : 'gets-less';
      if (to > from) return from === 0 ? 'starts' : 'gets-more';
      return reason && reason.limit !== before.reader.why(id)[0]?.limit ? 'other-reason' : undefined;
    }
    const effect = effectOn();
    return effect ? { id, name, user, queue, effect, from, to, ...(reason && { reason }) } : [];
  });
  const wasOver = new Set(overMaximumIn(before).map(({ queue, label }) => `${queue} ${label}`));
  const overMaximum = overMaximumIn(after).filter(({ queue, label }) => !wasOver.has(`${queue} ${label}`));
  return { applications: cluster.live.size, effects, overMaximum };
}

/** Hadoop refuses a refresh that takes a leaf from under its applications. A restart kills them. */
function noteLostQueues({ effects }: RunningEffects, wasFair: boolean, { cluster, properties }: Reading): void {
  const counts = new Map<string, number>();
  for (const { effect, queue } of effects) if (effect === 'no-queue') counts.set(queue, (counts.get(queue) ?? 0) + 1);
  for (const [path, count] of counts) {
    const message = `${path} has ${counted(count, 'application')} under way, and must remain a leaf queue until none is left`;
    if (cluster.scheduler.fair) properties.warnings.push({ key: elementKey(path, 'queue'), message });
    else if (wasFair) properties.warnings.push({ key: queueKey(path, 'capacity'), message });
    else properties.errors.push(properties.locate({ key: queueKey(path, 'state'), message }));
  }
}

/** A cluster as what a change is checked against. */
export async function runningCluster(snapshot: OpenSnapshot) {
  const { scheduler, name } = snapshot;
  const cluster = new RebuiltCluster(snapshot);
  const reading = await readingOf(sourcesOfAnswer(scheduler, name));
  const size = cluster.present.reader.queue('root', undefined, 0)?.guaranteed;
  return {
    reading,
    /** Of the nodes that have no label. */
    size: size?.memory ? size : undefined,
    onSite: (conf: Conf) => onClusterSite(conf, snapshot),
    /** Adds to `next` what the applications make wrong with it, and to `unchecked` what the answers do not tell. */
    effectsOf(next: Reading, unchecked: Finding[]): RunningEffects {
      unchecked.push(...cluster.lacks.map((message) => ({ key: '', message, file: name })));
      const running = effectsOf(cluster, cluster.withInferred(reading.cluster.scheduler), next.cluster.scheduler);
      noteLostQueues(running, scheduler.isFair, next);
      return running;
    },
  };
}
