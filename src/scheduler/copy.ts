import type { ClusterState } from '../records/cluster-state.ts';
import type { ApplicationId } from '../records/ids.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import { Outbox } from '../runtime/outbox.ts';
import { enterCluster, placeAll, preemptAndPlace } from './common/copy.ts';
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

  /** Only an `eager` one can be played forward. The other gives the reasons of a scheduler that goes by heartbeats. */
  constructor(parts: SchedulerParts, config: SchedulerConfig, cluster: ClusterState, eager: boolean) {
    const state = schedulerFor(config).create({ config, eager });
    this.#step = { state, parts, out: new Outbox(0, [], false, 'no-actor') };
    this.refused = enterCluster(this.#step, cluster);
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

  summary() {
    return summarizeScheduler(this.#step.state);
  }
}
