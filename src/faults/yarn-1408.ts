import { arrives, clusterScenario } from '../hosts/explore/cluster.ts';
import { rmContainer } from '../machines/rm-container.ts';
import { ignore } from '../runtime/tell.ts';
import { scheduler } from '../scheduler/scheduler.ts';
import type { BugWithScenario } from './fault.ts';
import { ask, MASTER, NO_EXPIRIES, preempt, submitClient, takenIn } from './workloads.ts';

export const yarn1408: BugWithScenario = {
  id: 'YARN-1408',
  title: 'Preempting an uncollected container loses its ask',
  mechanism:
    'Killing a container that its ApplicationMaster had not collected did not restore the ask that it had used up. ' +
    'The ApplicationMaster waited for a container that it never saw.',
  fix: 'A container that is killed in ALLOCATED puts its rows back.',
  breaks: 'requests-are-not-lost',
  logic: { scheduler: scheduler({ rmContainer: rmContainer.provide({ actions: { restoreAsk: ignore } }) }) },
  scenario: clusterScenario({
    name: 'yarn-1408',
    description: 'An application asks for a container, which is preempted at any moment.',
    nodes: [1],
    setup: [submitClient()],
    clients: { AM: [ask('task', 1)], preemption: [preempt(1)] },
    outside: [MASTER],
    budgets: { timers: NO_EXPIRIES },
    canHappen: {
      'an uncollected container is preempted': takenIn('ALLOCATED', 'KILL'),
      'a container is granted': arrives('CONTAINERS_ALLOCATED'),
    },
  }),
};
