import { type Finding, queueKey } from '../records/finding.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import { activateAll, unholdAll } from './activation.ts';
import { noteOverdraft } from './limits.ts';
import { emptyState, leaves, pruneCreatedQueue } from './queues.ts';
import { refreshRefusals } from './refresh-rules.ts';
import { provideLeaf, restoreScheduler, type SavedScheduler, saveScheduler } from './saved.ts';
import type { App, Queue, SchedulerState, Step } from './state.ts';

function strandedQueues(state: SchedulerState, next: SchedulerConfig): Finding[] {
  const trial = emptyState(next, state.eager);
  return leaves(state)
    .filter(({ apps, config }) => apps > 0 && !provideLeaf(trial, config.path))
    .map(({ apps, config: { path } }) => ({
      key: queueKey(path, 'state'),
      message: `${path} must remain a leaf queue until its applications have ended (it has ${apps})`,
    }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
}

/** Rare changes that touch every total are made to the saved facts, from which the ledger is then built again. */
function rebuild({ state, parts }: Step, saved: SavedScheduler): void {
  Object.assign(state, restoreScheduler(saved, parts.rmContainer), { revision: state.revision + 1 });
  for (const leaf of leaves(state)) pruneCreatedQueue(state, leaf);
  noteOverdraft(state);
  unholdAll(state);
  activateAll(state);
}

/** Puts a new configuration in force, or says why not and changes nothing. */
export function refreshQueues(step: Step, next: SchedulerConfig): Finding[] {
  const { state } = step;
  // As in Hadoop, these last until a restart. Every container in the books was sized by them.
  const { calculator, minimumAllocation, resourceTypes, multiNodePlacement } = state.config;
  const config = { ...next, calculator, minimumAllocation, resourceTypes, multiNodePlacement };
  const refusals = refreshRefusals(state.config, config);
  const findings = refusals.length > 0 ? refusals : strandedQueues(state, config);
  if (findings.length === 0) rebuild(step, { ...saveScheduler(state), config });
  return findings;
}

export function moveApp(step: Step, { submission }: App, leaf: Queue): void {
  const saved = saveScheduler(step.state);
  const apps = saved.apps.map((app) => (app.submission === submission ? { ...app, queue: leaf.config.path } : app));
  rebuild(step, { ...saved, apps });
}
