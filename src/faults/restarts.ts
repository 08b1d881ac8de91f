// A job, and a ResourceManager that crashes at any moment of it. Each unfinished write is kept or lost.

import type { JobMasterState } from '../actors/master/job-master.ts';
import type { AppManagerState } from '../actors/resource-manager/app-manager.ts';
import {
  arrives,
  type ClusterSpec,
  clusterScenario,
  nthApplication,
  restartResourceManager,
  submitJob,
  withinDaemon,
} from '../hosts/explore/cluster.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { rm } from '../records/addresses.ts';
import type { FinalStatus } from '../records/application.ts';
import { attemptNumber } from '../records/ids.ts';
import type { Invariant } from '../runtime/invariant.ts';
import { serviceAt, services } from '../runtime/view.ts';
import { killApplication, NO_EXPIRIES, submitProcessMaster, takenIn } from './workloads.ts';

export const workIsKept: Invariant = {
  name: 'work-is-kept',
  says: 'No attempt fails, and no task loses its container.',
  holds: 'always',
  reads: ['app-attempt', 'job-master'],
  *check(view) {
    for (const { address } of view.actors('app-attempt')) if (attemptNumber(address) > 1) yield `${address} started.`;
    for (const { losses } of services<JobMasterState>(view, 'job-master'))
      for (const index of losses.keys()) yield `Task ${index} lost its container.`;
  },
};

export const jobEndsAs = (...allowed: FinalStatus[]): Invariant => ({
  name: 'job-ends',
  says: `The job ends as ${allowed.join(' or ')}, and leaves nothing behind.`,
  holds: 'settled',
  reads: ['app-manager', 'application', 'container', 'job-master'],
  *check(view) {
    const status = serviceAt<AppManagerState>(view, rm.apps)?.history.get(nthApplication(1))?.finalStatus;
    if (!status || !allowed.includes(status)) yield `The job has ${status ? `ended as ${status}` : 'not ended'}.`;
    for (const { address } of this.reads.slice(1).flatMap((kind) => view.actors(kind))) yield `${address} stays.`;
  },
});

const masterRuns: Invariant = {
  name: 'master-runs',
  says: 'The ApplicationMaster runs in the end, and only once.',
  holds: 'settled',
  reads: ['container'],
  *check(view) {
    const states = view.actors('container').map(({ snapshot }) => snapshot.value);
    if (states.join() !== 'RUNNING') yield `The containers are [${states.join(', ')}].`;
  },
};

function restart<Name extends string>(name: Name, description: string, spec: Partial<ClusterSpec>) {
  return clusterScenario({
    name,
    description,
    nodes: [2],
    store: true,
    prompt: withinDaemon,
    budgets: { timers: NO_EXPIRIES },
    invariants: [workIsKept, jobEndsAs('SUCCEEDED')],
    ...spec,
    canHappen: { 'a node keeps its work': arrives('RESYNC', ({ keepWork }) => !!keepWork), ...spec.canHappen },
  }) as Scenario & { name: Name };
}

// A client that has had no answer calls again.
const acrossCrash = (call: ReturnType<typeof submitJob>) => ({ user: [call, ...restartResourceManager(), call] });

const keepsContainer = { 'a running container is recovered': takenIn('NEW', 'RECOVER', 'rm-container') };

export const restartScenarios = [
  restart('restart-managed', 'The ResourceManager crashes at any moment of a job.', {
    clients: acrossCrash(submitJob()),
    canHappen: { ...keepsContainer, 'a master is launched only after the crash': takenIn('NEW', 'ACQUIRED') },
  }),
  restart('restart-unmanaged', 'The ResourceManager crashes at any moment of a job whose master is unmanaged.', {
    clients: acrossCrash(submitJob({}, { managed: false })),
    canHappen: keepsContainer,
  }),
  restart('restart-submit', 'The ResourceManager crashes between any two messages, until a master runs.', {
    prompt: undefined,
    clients: acrossCrash(submitProcessMaster()),
    runsUntilKilled: () => true,
    invariants: [workIsKept, masterRuns],
    canHappen: keepsContainer,
  }),
  restart('restart-kill', 'A running job is killed, and the ResourceManager crashes at any later moment.', {
    setup: [submitJob({}, { managed: false })],
    clients: acrossCrash(killApplication()),
    runsUntilKilled: () => true,
    invariants: [workIsKept, jobEndsAs('KILLED')],
    canHappen: { 'a lost kill is repeated': arrives('RECOVER_APPS', ({ applications }) => applications.length > 0) },
  }),
];
