import { setup } from 'xstate';
import { noGrantFromStaleRow } from '../actors/invariants/asks.ts';
import { amrmClient } from '../actors/master/amrm-client.ts';
import { AMRM_SETTINGS, arrives, clusterScenario, gigabytes, submit } from '../hosts/explore/cluster.ts';
import type { MasterPlace } from '../records/launch.ts';
import type { AmrmNews } from '../records/master-messages.ts';
import { amrmOf, spawnAmrmClient } from '../records/master-place.ts';
import { send } from '../runtime/effects.ts';
import { type ChartTypes, ignore, ignored, tell } from '../runtime/tell.ts';
import type { BugWithScenario } from './fault.ts';
import { NO_EXPIRIES } from './workloads.ts';

const request = (id: string, hosts: string[]) =>
  tell<MasterPlace, AmrmNews>(({ context }) =>
    send(amrmOf(context), {
      type: 'ADD_REQUESTS',
      requests: [{ id, resource: gigabytes(1), hosts, relaxLocality: false }],
    }),
  );

/** An ApplicationMaster whose second stage reads data that lies elsewhere. */
const twoStageMaster = setup({
  types: {} as ChartTypes<MasterPlace, MasterPlace, AmrmNews>,
  actions: {
    ignore,
    connect: tell(({ context }) => spawnAmrmClient(context, AMRM_SETTINGS)),
    requestFirst: request('first', ['node1', 'node2']),
    requestSecond: request('second', ['node3']),
  },
}).createMachine({
  context: ({ input }) => input,
  entry: 'connect',
  initial: 'REGISTERING',
  on: { CONTAINERS_ALLOCATED: ignored },
  states: {
    REGISTERING: { on: { MASTER_REGISTERED: 'FIRST_STAGE' } },
    FIRST_STAGE: { entry: 'requestFirst', on: { CONTAINERS_ALLOCATED: 'SECOND_STAGE' } },
    SECOND_STAGE: { entry: 'requestSecond' },
  },
});

const grantOn = (node: string) =>
  arrives('CONTAINERS_ALLOCATED', ({ grants }) => grants.some(({ container }) => container.nodeId === node));

export const yarn779: BugWithScenario = {
  id: 'YARN-779',
  title: 'Stale locality rows capture later requests',
  mechanism:
    'A grant lowered only the rows for the place where it landed. The rows for the alternatives stayed positive, ' +
    'and drew the next request at that priority to a host that it never named.',
  fix: 'The AMRM client keeps requests as the truth, and after each grant sends all the rows of the request again.',
  breaks: noGrantFromStaleRow.name,
  logic: { 'amrm-client': amrmClient({ rowsChangedByGrant: () => [] }) },
  scenario: clusterScenario({
    name: 'yarn-779',
    description:
      'An application asks for a container on node1 or node2, and once it has that, for one on node3. Locality is strict.',
    nodes: [2, 2, 2],
    eager: false,
    logic: { 'two-stage-master': twoStageMaster },
    setup: [submit('two-stage-master', {}, { managed: false })],
    budgets: { drops: 1, timers: NO_EXPIRIES },
    invariants: [noGrantFromStaleRow],
    canHappen: {
      'a container lands on node1': grantOn('node1'),
      'a container lands on node2': grantOn('node2'),
      'a container lands on node3': grantOn('node3'),
    },
  }),
};
