// Saves the state and builds it again, under the same configuration or a new one.
import type { AnyActorLogic } from 'xstate';
import { type Finding, queueKey } from '../../records/finding.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { known, restoreApp, restoreNodesAndContainers, saveScheduler } from '../common/saved.ts';
import type { ResourceScheduler } from '../common/state.ts';
import { countStage, limitsChanged } from './activation.ts';
import { enterApp } from './applications.ts';
import { noteOverMaximum } from './limits.ts';
import { createQueues, destinationOf } from './queue-choice.ts';
import { emptyState, leaves, pruneCreatedQueue } from './queues.ts';
import { refreshRefusals } from './refresh-rules.ts';
import type { CSQueue, CSState, CSStep } from './state.ts';
import { setCompeting } from './usage.ts';

const createdLeaves = ({ autoCreated, children, config }: CSQueue): string[] =>
  autoCreated && children.length === 0 ? [config.path] : children.flatMap(createdLeaves);

/** `createdQueues` are the auto-created leaves, with siblings in the order of their creation. */
export const save = (state: CSState) => ({
  ...saveScheduler(state),
  createdQueues: createdLeaves(state.root),
  overdrawn: state.overdrawn,
});

type Saved = ReturnType<typeof save>;

/** The leaf at a path, made from its template if need be. */
function provideLeaf(state: CSState, path: string): CSQueue | undefined {
  const destination = destinationOf(state, path);
  return typeof destination === 'string' ? undefined : createQueues(state, destination);
}

export function restore(scheduler: ResourceScheduler, saved: Saved, rmContainer: AnyActorLogic): CSState {
  const state = emptyState(scheduler, saved);
  for (const path of saved.createdQueues) provideLeaf(state, path);
  for (const each of saved.apps) {
    const app = enterApp(state, { ...each, queue: known(provideLeaf(state, each.queue), each.queue) });
    restoreApp(state, app, each);
    if (!app.attempt || !each.attempt) continue;
    countStage(state, app.attempt, 1);
    setCompeting(app.attempt, each.attempt.competes);
  }
  restoreNodesAndContainers(state, saved, rmContainer);
  state.overdrawn = saved.overdrawn;
  return state;
}

function strandedQueues(state: CSState, next: SchedulerConfig): Finding[] {
  const trial = emptyState(state.scheduler, { ...state, config: next });
  return leaves(state)
    .filter(({ apps, config }) => apps > 0 && !provideLeaf(trial, config.path))
    .map(({ apps, config: { path } }) => ({
      key: queueKey(path, 'state'),
      message: `${path} must remain a leaf queue until its applications have ended (it has ${apps})`,
    }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}

export function refreshQueues({ state, parts }: CSStep, next: SchedulerConfig): Finding[] {
  // As in Hadoop, these last until a restart. Every live container was sized by them.
  const { calculator, minimumAllocation, resourceTypes, multiNodePlacement } = state.config;
  const config = { ...next, calculator, minimumAllocation, resourceTypes, multiNodePlacement };
  const refusals = refreshRefusals(state.config, config);
  const findings = refusals.length > 0 ? refusals : strandedQueues(state, config);
  if (findings.length > 0) return findings;
  // A new configuration touches every total, so the state is built again from its saved facts.
  const rebuilt = restore(state.scheduler, { ...save(state), config }, parts.rmContainer);
  Object.assign(state, rebuilt, { revision: state.revision + 1 });
  for (const leaf of leaves(state)) pruneCreatedQueue(state, leaf);
  noteOverMaximum(state);
  limitsChanged(state);
  return [];
}
