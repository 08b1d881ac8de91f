// Saves the state and builds it again, under the same configuration or a new one.
import type { AnyActorLogic } from 'xstate';
import { elementKey } from '../../records/fair-config.ts';
import type { Finding } from '../../records/finding.ts';
import { allQueues } from '../../records/queue-config.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { bySubmission } from '../common/model.ts';
import { restoreApp, restoreNodesAndContainers, saveScheduler } from '../common/saved.ts';
import type { ResourceScheduler } from '../common/state.ts';
import { countAttempt, enterApp, startHeld } from './applications.ts';
import { emptyState, leafRefusal, provideLeaf } from './queues.ts';
import type { FSState, FSStep } from './state.ts';
import { countChanged, noteOverMaximum } from './usage.ts';

export const save = (state: FSState) => ({
  ...saveScheduler(state),
  fairApps: [...state.apps.values()].sort(bySubmission).map(({ hasMaster, starvation }) => ({ hasMaster, starvation })),
  belowMinShareMs: new Map(
    [...state.queues].flatMap(([path, { belowMinShareMs: ms }]) => (ms === undefined ? [] : [[path, ms] as const])),
  ),
  preemptedFor: state.preemptedFor,
  overdrawn: state.overdrawn,
});

export function restore(
  scheduler: ResourceScheduler,
  saved: ReturnType<typeof save>,
  rmContainer: AnyActorLogic,
): FSState {
  const state = emptyState(scheduler, saved);
  for (const [index, each] of saved.apps.entries()) {
    const app = enterApp(state, each.submission, provideLeaf(state, each.queue), each.master.resource);
    restoreApp(state, app, each);
    if (!app.attempt) continue;
    Object.assign(app, saved.fairApps[index], { startedAt: app.attempt.startedAt });
    for (const table of app.attempt.asking.items) countChanged(table, 0, state);
    countAttempt(state, app.attempt, 1);
  }
  restoreNodesAndContainers(state, saved, rmContainer);
  for (const [path, belowMinShareMs] of saved.belowMinShareMs)
    Object.assign(state.queues.get(path) ?? {}, { belowMinShareMs });
  for (const [id, owed] of saved.preemptedFor) state.preemptedFor.set(id, owed);
  state.overdrawn = saved.overdrawn;
  return state;
}

/** A leaf that has applications outlives its element, as a queue made on demand. It cannot become anything else. */
function strandedQueues(state: FSState, next: SchedulerConfig): Finding[] {
  const trial = emptyState(state.scheduler, { ...state, config: next });
  const inUse = new Set([...state.apps.values()].map(({ queue }) => queue.config.path));
  return [...inUse].sort().flatMap((path) => {
    const refusal = leafRefusal(trial, path);
    return refusal
      ? {
          key: elementKey(path, 'queue'),
          message: `${path} must remain a leaf queue until its applications have ended, but ${refusal}`,
        }
      : [];
  });
}

export function refreshQueues({ state, parts }: FSStep, next: SchedulerConfig): Finding[] {
  const { defaults, placementRules, barredQueues } = next.fair ?? state.fair;
  const { root, maximumAllocation, maxParallelAppsPerUser, maxParallelAppsByUser } = next;
  // As in Hadoop, what the site file says lasts until a restart.
  const fair = { ...state.fair, defaults, placementRules, barredQueues };
  const config = { ...state.config, fair, root, maximumAllocation, maxParallelAppsPerUser, maxParallelAppsByUser };
  const findings = strandedQueues(state, config);
  if (findings.length > 0) return findings;
  const rebuilt = restore(state.scheduler, { ...save(state), config }, parts.rmContainer);
  Object.assign(state, rebuilt, { revision: state.revision + 1 });
  noteOverMaximum(state);
  startHeld(state);
  return [];
}

export function setLimits(state: FSState, config: SchedulerConfig): void {
  if (config === state.config) return;
  Object.assign(state, { config, rankedFor: undefined });
  for (const each of allQueues(config.root))
    Object.assign(state.queues.get(each.path) ?? {}, { config: each, fair: each.fair });
  state.sharesRevision++;
  state.revision++;
}
