import { describeResource, NO_RESOURCE } from '../../records/resource.ts';
import type { SchedulerConfig } from '../../records/scheduler-config.ts';
import { mismatch, sum } from '../common/invariants.ts';
import type { LeafReport } from '../common/queue-report.ts';
import type { ResourceScheduler } from '../common/state.ts';
import { activateAll, countStage, limitsChanged, unhold } from './activation.ts';
import { admissionLimits, admit, readmit, submissionRefusal } from './admission.ts';
import { enterApp, leaveQueue, moveApp, removeAttempt, setPriority } from './applications.ts';
import { headroomOf, limitFor, masterLimit, noteOverMaximum, usagesOverMaximum, userLimit } from './limits.ts';
import { anyHeartbeatMayMatter, heartbeatMatters, placeEagerly, placeOnHeartbeat } from './placement.ts';
import { chooseVictims } from './preemption.ts';
import { chooseQueue, destinationOf, leafFor } from './queue-choice.ts';
import { emptyState, measuredUsage, setLimits, usageOf } from './queues.ts';
import { whyWaiting } from './reasons.ts';
import { refreshQueues, restore, save } from './restore.ts';
import type { CSApp, CSAttempt, CSContainer, CSQueueUsage, CSState } from './state.ts';
import { containerCounted, countChanged, isAsking, listAskingApp } from './usage.ts';
import { asksRefusal } from './validation.ts';

function leafReport(state: CSState, usage: CSQueueUsage): LeafReport {
  const { queue } = usage;
  const perUser = userLimit(state, usage);
  const admitted = admissionLimits(state, queue);
  const users = [...queue.users.values()].map((user) => ({
    name: user.name,
    applications: user.apps,
    used: usage.byUser.get(user)?.used ?? NO_RESOURCE,
    limit: limitFor(state, perUser, user),
  }));
  return {
    activeApplications: queue.active.size,
    maximumApplications: admitted.queue,
    maximumApplicationsPerUser: admitted.perUser,
    amLimit: masterLimit(state, usage),
    amUsed: usage.usedByMasters,
    users: users.sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}

function* wrongTotals(usage: CSQueueUsage, containers: readonly CSContainer[]): Iterable<string> {
  const { config, active } = usage.queue;
  const masters = active.items.map(({ master }) => master).filter(({ label }) => label === usage.partition.label);
  yield* mismatch(`The use of ${config.path} by AMs`, usage.usedByMasters, sum(masters));
  for (const [user, { used }] of usage.byUser) {
    yield* mismatch(
      `${user.name}'s use of ${config.path}`,
      used,
      sum(containers.filter(({ app }) => app.user === user)),
    );
  }
}

function* passedMaximums(state: CSState): Iterable<string> {
  for (const { queue, used, capacity } of state.overdrawn ? [] : usagesOverMaximum(state)) {
    yield `${queue.config.path} uses ${describeResource(used)}, above its maximum of ${describeResource(capacity.maximum)}`;
  }
}

export const capacityScheduler: ResourceScheduler = {
  create: (input) => emptyState(capacityScheduler, input),
  save,
  restore: (saved, rmContainer) => restore(capacityScheduler, saved, rmContainer),
  refreshQueues,

  addApp(state: CSState, submission) {
    const admission = admit(state, submission);
    return typeof admission === 'string' ? admission : enterApp(state, admission);
  },
  recoverApp(state: CSState, submission, placement) {
    const admission = readmit(state, submission, placement);
    return typeof admission === 'string' ? admission : enterApp(state, admission);
  },
  containersRecovered: noteOverMaximum,
  moveApp,
  setPriority,
  removeAttempt,
  asksRefusal,
  activateAll,
  limitsChanged,
  setLimits,
  placeOnHeartbeat,
  placeEagerly,
  hasDemand: ({ root }: CSState) => [...root.usages.values()].some(isAsking),
  chooseVictims,

  attemptAdded(state: CSState, attempt: CSAttempt) {
    countStage(state, attempt, 1);
    unhold(state, attempt.app);
  },
  countCopied: countStage,
  appRemoved: (state: CSState, app: CSApp) => leaveQueue(state, app),
  containerCounted,
  askingChanged: listAskingApp,
  countChanged,
  nodeCounted(state: CSState, partition, sign) {
    usageOf(state.root, partition).capacities = undefined;
    if (sign < 0) noteOverMaximum(state);
  },

  leafFor,
  submissionRefusal,
  usageOf,
  measuredUsage,
  leafReport,
  headroomOf,
  whyWaiting,
  heartbeatMatters,
  anyHeartbeatMayMatter,
  wrongTotals,
  passedMaximums,
};

export function capacityQueueTest(config: SchedulerConfig) {
  const state = emptyState(capacityScheduler, { config, eager: false });
  return (queue: string, users: ReadonlyMap<string, string>): boolean =>
    typeof destinationOf(state, queue) !== 'string' ||
    [...users].every(([user, name]) => typeof chooseQueue(state, { id: '', name, user, queue }) !== 'string');
}
