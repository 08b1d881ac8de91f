import type { ClusterState } from '../records/cluster-state.ts';
import type { ApplicationId } from '../records/ids.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import { Outbox } from '../runtime/outbox.ts';
import { type EnteredCluster, enterCluster, placeAll, preemptAndPlace, undoPlacements } from './common/copy.ts';
import { summarizeScheduler } from './common/reports.ts';
import type { SchedulerParts, Step } from './common/state.ts';
import { SchedulerReader } from './reader.ts';
import { schedulerFor } from './schedulers.ts';

/** A scheduler that holds another cluster's state, outside any system. What it would tell other actors is dropped. */
export class SchedulerCopy {
  readonly reader: SchedulerReader;
  /** The applications for which the configuration has no leaf queue, each with the cause. */
  readonly refused: ReadonlyMap<ApplicationId, string>;
  readonly #step: Step;
  readonly #entered: EnteredCluster;

  constructor(parts: SchedulerParts, config: SchedulerConfig, cluster: ClusterState) {
    const state = schedulerFor(config).create({ config, eager: false });
    state.offersMany = true;
    this.#step = { state, parts, out: new Outbox(0, [], false, 'no-actor') };
    this.#entered = enterCluster(this.#step, cluster);
    this.refused = this.#entered.refused;
    this.reader = new SchedulerReader(state);
  }

  /** Starts and places all that it can, as if no container ended and nobody asked for more. */
  place(): void {
    placeAll(this.#step);
  }

  /** One round of preemption, and what can be placed after it. */
  preempt(): void {
    preemptAndPlace(this.#step);
  }

  /**
   * Places under other limits, gives what `look` then finds, and puts everything back. That costs what is placed, where
   * a new copy costs the whole cluster. The configuration may differ only in the limits and capacities of its queues,
   * in the limits on users' applications, and in how reservations are traded.
   */
  tryLimits<Found>(config: SchedulerConfig, look: (copy: SchedulerCopy) => Found): Found {
    const { state, out } = this.#step;
    const own = state.config;
    state.scheduler.setLimits(state, config);
    this.place();
    const found = look(this);
    undoPlacements(this.#step, this.#entered);
    state.scheduler.setLimits(state, own);
    out.outputs.length = 0;
    return found;
  }

  summary() {
    return summarizeScheduler(this.#step.state);
  }
}
