import { clusterScenario, nthContainer, reaches, restartResourceManager } from '../hosts/explore/cluster.ts';
import { scheduler } from '../scheduler/scheduler.ts';
import type { BugWithScenario } from './fault.ts';
import { MASTER, NO_EXPIRIES, start, submitClient, tellLaunchedClient } from './workloads.ts';

export const yarn2249: BugWithScenario = {
  id: 'YARN-2249',
  title: 'A container that is released during a restart runs for ever',
  mechanism:
    'A restarted ResourceManager knew a container only once its node had registered again. It discarded a release ' +
    'that came before that.',
  fix: 'The release is remembered, and the container is stopped when its node reports it.',
  breaks: 'released-containers-stop',
  logic: { scheduler: scheduler({ policies: { releaseUnrecovered: () => {} } }) },
  scenario: clusterScenario({
    name: 'yarn-2249',
    description: 'A container runs. The ResourceManager restarts, and the application releases it at any later moment.',
    nodes: [1],
    store: true,
    setup: [
      submitClient(),
      tellLaunchedClient({ type: 'ADD_REQUESTS', requests: [{ id: 'task', resource: { memory: 1024, vcores: 1 } }] }),
      start(1),
      ...restartResourceManager(),
    ],
    clients: { AM: [tellLaunchedClient({ type: 'RELEASE_CONTAINERS', containerIds: [nthContainer(1)] })] },
    outside: [MASTER],
    runsUntilKilled: () => true,
    budgets: { timers: NO_EXPIRIES },
    canHappen: {
      'the container is recovered, and then released': reaches('rm-container', 'RELEASED'),
      'the container is killed': reaches('container', 'KILLING'),
    },
  }),
};
