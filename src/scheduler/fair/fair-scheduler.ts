import { UNLIMITED } from '../../records/queue-config.ts';
import { smallerOfEach } from '../common/arithmetic.ts';
import type { QueueUsage } from '../common/model.ts';
import type { FairReport, LeafReport } from '../common/queue-report.ts';
import type { ResourceScheduler } from '../common/state.ts';
import { asksRefusal } from '../common/validation.ts';
import {
  addApp,
  appRemoved,
  attemptAdded,
  countCopied,
  moveApp,
  recoverApp,
  removeAttempt,
  startHeld,
} from './applications.ts';
import { anyHeartbeatMayMatter, heartbeatMatters, placeEagerly, placeOnHeartbeat } from './placement.ts';
import { place } from './placement-rules.ts';
import { chooseVictims } from './preemption.ts';
import { emptyState, measuredUsage, usageOf } from './queues.ts';
import { rerank, waitsForMaster } from './ranking.ts';
import { whyWaiting } from './reasons.ts';
import { refreshQueues, restore, save, setLimits } from './restore.ts';
import { availableIn, fairShareOf, headroomOf, masterLimit } from './shares.ts';
import { type FSApp, type FSQueue, type FSState, isAsking } from './state.ts';
import {
  askingChanged,
  containerCounted,
  countChanged,
  nodeCounted,
  noteOverMaximum,
  passedMaximums,
  wrongTotals,
} from './usage.ts';
import { demandRefusal, submissionRefusal } from './validation.ts';

function leafReport(state: FSState, usage: QueueUsage): LeafReport {
  const leaf = usage.queue as FSQueue;
  return {
    activeApplications: [...leaf.runnable].filter((app) => !waitsForMaster(app)).length,
    maximumApplications: UNLIMITED,
    maximumApplicationsPerUser: UNLIMITED,
    amLimit: masterLimit(state, leaf, availableIn(state)) ?? smallerOfEach(leaf.maxShare, state.total),
    amUsed: leaf.usedByMasters,
    users: [],
  };
}

function fairReport(state: FSState, queue: FSQueue): FairReport {
  const { policy, weight, minResources } = queue.fair;
  return { policy, weight, minimum: minResources, fairShare: fairShareOf(state, queue), demand: queue.demand };
}

export const fairScheduler: ResourceScheduler = {
  create: (input) => emptyState(fairScheduler, input),
  save,
  restore: (saved, rmContainer) => restore(fairScheduler, saved, rmContainer),
  refreshQueues,

  addApp,
  recoverApp,
  containersRecovered: noteOverMaximum,
  moveApp,
  setPriority: () => 'the Fair Scheduler has no application priorities',
  removeAttempt,
  asksRefusal: (state: FSState, app: FSApp, asks) =>
    asksRefusal(state, app, asks, (...demand) => demandRefusal(state, app.queue, ...demand)),
  // Its AM limit is checked as each AM is placed.
  activateAll() {},
  limitsChanged: startHeld,
  setLimits,
  placeOnHeartbeat,
  placeEagerly,
  hasDemand(state: FSState) {
    rerank(state);
    return isAsking(state.root);
  },
  chooseVictims,

  attemptAdded,
  countCopied,
  appRemoved,
  containerCounted,
  askingChanged,
  countChanged,
  nodeCounted,

  leafFor(state: FSState, submission) {
    const placed = place(state, submission);
    return typeof placed === 'string' ? undefined : placed.path;
  },
  submissionRefusal,
  usageOf,
  measuredUsage,
  leafReport,
  fairReport,
  headroomOf,
  whyWaiting,
  heartbeatMatters,
  anyHeartbeatMayMatter,
  wrongTotals,
  passedMaximums,
};
