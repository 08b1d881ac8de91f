import { type Finding, queueKey, SCHEDULER_PREFIX } from '../records/finding.ts';
import { describeResource } from '../records/resource.ts';
import type { SchedulerConfig } from '../records/scheduler-config.ts';
import { activateAll, unholdAll } from './activation.ts';
import { noteOverdraft } from './limits.ts';
import { emptyState, leaves } from './queues.ts';
import { refreshRefusals } from './refresh-rules.ts';
import { provideLeaf, restoreScheduler, saveScheduler } from './saved.ts';
import type { SchedulerState, Step } from './state.ts';

/** Every container in the books was sized by these, so they last until a restart. */
function sizingChanges(current: SchedulerConfig, next: SchedulerConfig): Finding[] {
  const settings = [
    [`${SCHEDULER_PREFIX}resource-calculator`, current.calculator, next.calculator],
    [
      'yarn.scheduler.minimum-allocation-mb',
      ...[current, next].map((each) => describeResource(each.minimumAllocation)),
    ],
  ] as const;
  return settings
    .filter(([, from, to]) => from !== to)
    .map(([key, from, to]) => ({ key, message: `a refresh cannot change this (${from}) to ${to}; restart instead` }));
}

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

/** Puts a new configuration in force by rebuilding the ledger under it, or says why not and changes nothing. */
export function refreshQueues({ state, parts }: Step, config: SchedulerConfig): Finding[] {
  const refusals = [...sizingChanges(state.config, config), ...refreshRefusals(state.config, config)];
  const findings = refusals.length > 0 ? refusals : strandedQueues(state, config);
  if (findings.length > 0) return findings;
  const revision = state.revision + 1;
  Object.assign(state, restoreScheduler({ ...saveScheduler(state), config }, parts.rmContainer), { revision });
  noteOverdraft(state);
  unholdAll(state);
  activateAll(state);
  return [];
}
