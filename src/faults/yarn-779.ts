import { amrmClient } from '../actors/master/amrm-client.ts';
import { arrives, clusterScenario } from '../hosts/explore/cluster.ts';
import type { Grant } from '../records/master-messages.ts';
import type { Fault } from './fault.ts';
import { ask, submitClient } from './workloads.ts';

const grantOn = (node: string) =>
  arrives<{ grants: Grant[] }>('CONTAINERS_ALLOCATED', ({ grants }) =>
    grants.some(({ container }) => container.nodeId === node),
  );

export const yarn779: Fault = {
  id: 'YARN-779',
  title: 'Stale locality rows capture later requests',
  mechanism:
    'A grant lowered only the rows for the place where it landed. The rows for the alternatives stayed positive, ' +
    'and drew the next request at that priority to a host that it never named.',
  fix: 'The AMRM client keeps requests as the truth, and after each grant sends all the rows of the request again.',
  breaks: 'ask-rows-match-requests',
  logic: { 'amrm-client': amrmClient({ rowsChangedByGrant: () => [] }) },
  scenario: clusterScenario({
    name: 'yarn-779',
    description: 'An application asks for a container on node1 or node2, and later for one on node3.',
    nodes: [2, 2, 2],
    eager: false,
    setup: [submitClient()],
    clients: { master: [ask('first', 1, { hosts: ['node1', 'node2'] }), ask('second', 1, { hosts: ['node3'] })] },
    canHappen: {
      'a container lands on node1': grantOn('node1'),
      'a container lands on node2': grantOn('node2'),
      'a container lands on node3': grantOn('node3'),
    },
  }),
};
