// A ResourceManager, two nodes and a job, with one kind of trouble each, and then with all at once.
// Those with a `prompt` have too many orders for even a reduced search to end within a minute.

import {
  arrives,
  type ClusterSpec,
  clusterScenario,
  gigabytes,
  reaches,
  submitJob,
  withinDaemon,
} from '../hosts/explore/cluster.ts';
import { HEARTBEAT_TIMERS, type Scenario } from '../hosts/explore/scenario.ts';
import { rm } from '../records/addresses.ts';
import type { AppRecord } from '../records/resource-manager-messages.ts';
import type { Invariant } from '../runtime/invariant.ts';
import { killApplication, NO_EXPIRIES, needing, preempt, restart, setHealth } from './workloads.ts';

const jobsEnd: Invariant = {
  name: 'jobs-end',
  says: 'Every application ends, and leaves nothing on any node.',
  holds: 'settled',
  reads: ['app', 'application', 'container'],
  *check(view) {
    for (const { address, snapshot } of this.reads.flatMap((kind) => view.actors(kind))) {
      yield `${address} stays ${snapshot.value}.`;
    }
  },
};

const endsAs = (finalStatus: AppRecord['finalStatus']) =>
  arrives('APP_COMPLETED', ({ record }) => record.finalStatus === finalStatus);

function wholeCluster<Name extends string>(name: Name, description: string, spec: Partial<ClusterSpec>) {
  return clusterScenario({
    name,
    description,
    nodes: [1, 1],
    clients: { user: [submitJob()] },
    invariants: [jobsEnd],
    ...spec,
    canHappen: { 'the job succeeds': endsAs('SUCCEEDED'), ...spec.canHappen },
  }) as Scenario & { name: Name };
}

const loseNode = { type: 'EXPIRE', of: rm.nodes, times: 1 };

export const wholeClusterScenarios = [
  wholeCluster('cluster-kill', 'A job is killed at any moment.', {
    prompt: withinDaemon,
    clients: { user: [submitJob(), killApplication()] },
    canHappen: { 'the job is killed': endsAs('KILLED') },
  }),
  wholeCluster('cluster-node-loss', "The ResourceManager gives up on the ApplicationMaster's node or the task's.", {
    prompt: withinDaemon,
    setup: [submitJob()],
    clients: {},
    budgets: { timers: [loseNode] },
    canHappen: { 'a node is lost': reaches('rm-node', 'LOST'), 'an attempt fails': reaches('app-attempt', 'FAILED') },
  }),
  wholeCluster('cluster-preemption', "A job's task is preempted at any moment.", {
    prompt: withinDaemon,
    clients: { user: [submitJob()], preemption: [preempt(2)] },
    canHappen: { 'a running task is killed': reaches('container', 'CONTAINER_CLEANEDUP_AFTER_KILL') },
  }),
  wholeCluster('cluster-failed-download', "A job's download or its process may fail.", {
    clients: { user: [submitJob({ spec: needing('job.jar', 'APPLICATION') })] },
    budgets: { failedDownloads: 1, failedProcesses: 1, timers: NO_EXPIRIES },
    canHappen: { 'a download fails': reaches('container', 'LOCALIZATION_FAILED'), 'the job fails': endsAs('FAILED') },
  }),
  wholeCluster('cluster-lost-heartbeat', 'A heartbeat, or any other message between daemons, may be lost.', {
    budgets: { drops: 1, timers: NO_EXPIRIES },
  }),
  wholeCluster('cluster-chaos', 'Two jobs in two queues meet every kind of trouble. It is for --walks.', {
    nodes: [2, 2],
    scheduler: {
      queues: ['default', 'other'].map((name) => ({ name, capacity: 50, userLimitFactor: 2, amShare: 0.25 })),
      preemption: { enabled: true, waitBeforeKillMs: 3000, totalPerRound: 1 },
    },
    cacheTargetBytes: 1,
    // A restart can lose a container before it was ever reported, and then only its expiry frees it.
    freeTimers: [...HEARTBEAT_TIMERS, 'EXPIRY_DUE'],
    clients: {
      alice: [submitJob({ count: 3, spec: needing('a.jar', 'PRIVATE') }), killApplication()],
      bob: [
        submitJob(
          { request: { resource: gigabytes(2), hosts: ['node2'] }, spec: needing('b.jar') },
          { number: 2, user: 'bob', queue: 'other', managed: false },
        ),
      ],
      preemption: [preempt(2), preempt(1)],
      disks: [setHealth('node2', false), setHealth('node2', true)],
      operator: [restart('node1')],
    },
    budgets: {
      drops: 3,
      duplicates: 2,
      failedDownloads: 1,
      failedProcesses: 1,
      timers: [
        { ...loseNode, times: 2 },
        { type: 'EXPIRE', of: rm.apps, times: 1 },
        { type: 'AM_SILENT', times: 1 },
        { type: 'EXPIRY_DUE', times: 1 },
        { type: 'PREEMPTION_DUE', times: 4 },
        { type: 'HEARTBEAT_DUE', times: 4 },
        { type: 'ALLOCATE_DUE', times: 2 },
      ],
    },
    canHappen: {
      'a job is killed': endsAs('KILLED'),
      'a node is lost': reaches('rm-node', 'LOST'),
      'a node is reserved': reaches('rm-container', 'RESERVED'),
      'a grant expires': reaches('rm-container', 'EXPIRED'),
      'a download fails': reaches('container', 'LOCALIZATION_FAILED'),
    },
  }),
];
