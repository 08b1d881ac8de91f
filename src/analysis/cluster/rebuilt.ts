// A snapshot as the settings and the state of one of our own schedulers.
import { lacksOf, type SchedulerSettings, settingsOf, sourcesOfAnswer } from '../../hadoop/answers/scheduler.ts';
import type { OpenSnapshot } from '../../hadoop/answers/snapshot.ts';
import { flagIn } from '../../hadoop/answers/values.ts';
import { readCluster } from '../../hadoop/config/cluster.ts';
import { Properties } from '../../hadoop/config/properties.ts';
import type { ClusterState } from '../../records/cluster-state.ts';
import { counted } from '../../records/counted.ts';
import { elementKey } from '../../records/fair-config.ts';
import { listed, SCHEDULER_PREFIX } from '../../records/finding.ts';
import type { ApplicationId } from '../../records/ids.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { copyScheduler, type SchedulerCopy } from '../../scheduler/scheduler.ts';
import { type ListedApplication, type LiveApplication, readApplications } from './applications.ts';
import { containersOf, withStopping } from './containers.ts';
import { type Nodes, readNodes } from './nodes.ts';
import { completeFromTotals } from './totals.ts';

export const userLimitKey = (user: string, isFair: boolean): string =>
  isFair ? elementKey(`user.${user}`, 'maxRunningApps') : `${SCHEDULER_PREFIX}user.${user}.max-parallel-apps`;

export class RebuiltCluster {
  readonly snapshot: OpenSnapshot;
  readonly nodes: Nodes;
  /** With those that have ended. */
  readonly listed: ReadonlyMap<ApplicationId, ListedApplication>;
  /** Oldest first, after the stand-ins for those that are not listed. */
  readonly live: ReadonlyMap<ApplicationId, LiveApplication>;
  /** What the answers do not tell of the cluster as a whole. */
  readonly lacks: string[];
  readonly settings: Map<string, string>;
  readonly config: SchedulerConfig;
  /** The scheduler as it stands. A trial puts back all that it does there. */
  readonly present: SchedulerCopy;
  readonly #states = new Map<boolean, ClusterState>();
  /** Queues that were made on demand need not add up as those of a file must. */
  #errorsAllowed: number | undefined;

  constructor(snapshot: OpenSnapshot) {
    const { scheduler, fields } = snapshot;
    this.snapshot = snapshot;
    this.nodes = readNodes(fields, scheduler.customTypes, !scheduler.isFair);
    const { listed: all, live, unplaced } = readApplications(snapshot);
    const standIns = completeFromTotals(scheduler, live);
    this.listed = all;
    this.live = new Map([...standIns, ...live].map((app) => [app.id, app]));
    this.lacks = [...lacksOf(scheduler), ...this.#lacks(standIns.length, unplaced)];
    this.settings = new Map(settingsOf(scheduler, true));
    this.#noteNoMasterShare(live);
    this.config = this.configOf(this.settings) as SchedulerConfig;
    this.present = copyScheduler(this.config, this.state());
    if (!this.#noteUserLimits(live)) return;
    this.config = this.configOf(this.settings) as SchedulerConfig;
    this.present = copyScheduler(this.config, this.state());
  }

  /** Undefined if Hadoop would refuse them. */
  configOf(settings: SchedulerSettings): SchedulerConfig | undefined {
    const { site, allocations } = sourcesOfAnswer(this.snapshot.scheduler, this.snapshot.name, settings);
    const properties = new Properties(site);
    const { scheduler } = readCluster(properties, allocations && { allocations, hasSite: false, notHonoured: [] });
    this.#errorsAllowed ??= properties.errors.length;
    return properties.errors.length > this.#errorsAllowed ? undefined : scheduler;
  }

  /** A configuration of this cluster, with the users' limits that its applications give away. */
  withInferred(config: SchedulerConfig): SchedulerConfig {
    return { ...config, maxParallelAppsByUser: this.config.maxParallelAppsByUser };
  }

  /** Preemption needs the containers `apart`. */
  state(apart = false): ClusterState {
    const known = this.#states.get(apart);
    if (known) return known;
    const live = [...this.live.values()];
    const containers = containersOf(live, this.nodes.inService, apart);
    const applications = live.map((app, index) => {
      const { id, name, user, queue, priority, stage, asksForMaster, asks, blacklist, reserved } = app;
      const master = app.isManaged
        ? { resource: app.master ?? this.config.minimumAllocation, label: app.masterLabel }
        : undefined;
      const submission = { id, name, user, queue, master };
      return {
        submission,
        priority,
        startedAt: index,
        stage,
        asksForMaster,
        asks,
        blacklist,
        reserved,
        containers: containers[index] ?? [],
      };
    });
    const nodes = withStopping(this.nodes.inService, containers.flat());
    const state = { nodes, absentNodes: this.nodes.absent, applications };
    this.#states.set(apart, state);
    return state;
  }

  #lacks(unlisted: number, unplaced: readonly ApplicationId[]): string[] {
    const { fields } = this.snapshot;
    const hidden = [...this.live.values()].filter(({ isHidden }) => isHidden).length;
    const shared = (fields.has('labels') ? fields.object('labels').objects('nodeLabelInfo') : [])
      .filter((label) => flagIn(label, 'exclusivity') === false)
      .map((label) => label.text('name'));
    const user = fields.optionalText('user') ?? 'this user';
    return [
      hidden > 0 &&
        `${user} may not see the asks of ${counted(hidden, 'application')}, which could take any room that a change makes`,
      unlisted > 0 &&
        `the queues count ${counted(unlisted, 'running application')} that ${user} is not shown; what they hold is counted, but what they or others like them ask for is not`,
      unplaced.length > 0 && `the scheduler's answer has no leaf queue for ${listed(unplaced, 3)}, which is left out`,
      shared.length > 0 &&
        `idle nodes with the label ${listed(shared, 3)} may be lent to asks for no label, which yarnlet does not take into account`,
    ].filter((lack) => lack !== false);
  }

  /** An AM limit of nothing looks like one that has yet to be worked out, until an application is held by it. */
  #noteNoMasterShare(live: readonly LiveApplication[]): void {
    const held = new Set(live.flatMap(({ queue, isOverMasterLimit }) => (isOverMasterLimit ? queue : [])));
    for (const { path, fields } of this.snapshot.scheduler.queues) {
      const isNone =
        held.has(path) && fields.has('amMaxResources') && !fields.object('amMaxResources').optionalNumber('memory');
      if (isNone && fields.object('fairResources').optionalNumber('memory'))
        this.settings.set(elementKey(path, 'maxAMShare'), '0');
    }
  }

  /**
   * A user's limit is not in the scheduler's answer. One that holds an application, where no queue's does, is at most
   * what the user runs, and any higher value has the same effect whichever it is. Says whether there was one.
   */
  #noteUserLimits(live: readonly LiveApplication[]): boolean {
    const running = new Map<string, number>();
    for (const { user, stage } of this.live.values())
      if (stage !== 'held') running.set(user, (running.get(user) ?? 0) + 1);
    let hasChanged = false;
    for (const { id, user, lacks } of live.filter(({ stage }) => stage === 'held')) {
      const [reason] = this.present.reader.why(id);
      const count = running.get(user) ?? 0;
      if (
        reason?.limit === 'queue-parallel-apps' ||
        (reason?.limit === 'user-parallel-apps' && reason.numbers.limit === count)
      )
        continue;
      this.settings.set(userLimitKey(user, this.snapshot.scheduler.isFair), String(count));
      lacks.push(`${user}'s limit on running applications is not told; it holds this one, so it is ${count} or less`);
      hasChanged = true;
    }
    return hasChanged;
  }
}
