import { amService } from '../actors/resource-manager/am-service.ts';
import { arrives, clusterScenario } from '../hosts/explore/cluster.ts';
import { amSession } from '../machines/am-session.ts';
import type { BugWithScenario } from './fault.ts';
import { ask, MASTER, NO_EXPIRIES, submitClient } from './workloads.ts';

export const yarn744: BugWithScenario = {
  id: 'YARN-744',
  title: 'An allocate call and its retry both take effect',
  mechanism:
    'A repeat was known only by the id of the last response, and that check ran outside the lock. A retry that came ' +
    'while the first call was still being served passed it too.',
  fix: 'A retry joins the call that is under way, and gets the same response.',
  breaks: 'allocate-takes-effect-once',
  logic: { 'am-service': amService(amSession.provide({ guards: { isUnderWay: () => false } })) },
  scenario: clusterScenario({
    name: 'yarn-744',
    description: 'An application asks for a container. It may retry at any moment, and a message may be lost.',
    nodes: [2],
    setup: [submitClient()],
    clients: { AM: [ask('task', 1)] },
    outside: [MASTER],
    budgets: { drops: 1, timers: [{ type: 'ALLOCATE_DUE', times: 2 }, ...NO_EXPIRIES] },
    canHappen: { 'the container is granted': arrives('CONTAINERS_ALLOCATED') },
  }),
};
