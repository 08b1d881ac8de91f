// Each of these slips leaves every resting state as it was, or is mended by a repeat, so it needs a rule of its own.
import { expect, test } from 'vitest';
import { wiring } from '../../src/api/machines.ts';
import {
  alterService,
  chartMutants,
  explore,
  logicFor,
  stimuli,
  withFault,
  workloadScenario,
} from '../../src/api/testing.ts';
import { machines } from '../../src/machines/charts.ts';

const { external, job, kill, move, preempt, setHealth, shutDown, start, stop } = stimuli;

const mutant = (name) => ({
  logic: logicFor(chartMutants(machines.get(name.split(':')[0])).find((each) => each.name === name).chart),
});
const without = (kind, type) => ({
  logic: { [kind]: alterService(wiring.logic[kind], () => ({ on: { [type]() {} } })) },
});

const server = { setup: [job(1, { managed: false, process: { serves: true } })] };
const queues = ['default', 'other'].map((name) => ({ name, capacity: 50 }));
const downloading = {
  resourceManager: false,
  clients: { user: [start(1, 1, { files: ['private/a.jar'] })], stopper: [stop(1, 1)] },
};

test.each([
  [
    'calls-put-off-expiry',
    { clients: { user: server.setup } },
    mutant('rm-node: RUNNING STATUS_UPDATE [isHealthy]: drop armExpiry'),
  ],
  [
    'heartbeats-are-answered',
    { clients: { disks: [setHealth('node1', false)] } },
    mutant('rm-node: RUNNING STATUS_UPDATE: drop respond'),
  ],
  ['orders-take-effect', { ...server, clients: { user: [preempt(1, 1)] } }, without('scheduler', 'PREEMPT_CONTAINER')],
  [
    'news-reaches-masters',
    { ...server, clients: { disks: [setHealth('node1', false)] } },
    without('am-service', 'NODE_STATE_CHANGED'),
  ],
  ['no-unwanted-downloads', downloading, without('localizer', 'ABANDON')],
  ['calls-leave-nothing', server, mutant('am-session: REGISTERED ATTEMPT_DESCRIBED: drop endRegisterCall')],
  [
    'masters-end-with-their-attempts',
    { ...server, store: true, clients: { user: [kill(1)] } },
    without('unmanaged-launcher', 'STOP_MASTER'),
  ],
  [
    'store-is-current',
    {
      store: 'durable',
      scheduler: { queues },
      setup: [external(1, { managed: false })],
      clients: { user: [move(1, 'other')] },
    },
    mutant('app: * APP_UPDATED: drop savePlacement'),
  ],
  [
    'capacities-are-known-as-they-are',
    { clients: { disks: [setHealth('node1', false)] } },
    mutant('status-updater: IDLE HEALTH_CHANGED: drop keepHealth'),
  ],
  [
    'nodes-say-goodbye',
    { heartbeats: false, clients: { operator: [shutDown('node1')] } },
    without('node-registry', 'UNREGISTER_NODE'),
  ],
  [
    'ended-work-leaves-nodes',
    { ...server, heartbeats: false, clients: { user: [kill(1)] } },
    mutant('status-updater: IDLE HEARTBEAT_NOW: drop noteNews'),
  ],
])('%s notices its slip with no other invariant', (name, workload, fault) => {
  const scenario = workloadScenario({ name, nodes: [2], ...workload });
  const only = (invariants) => invariants.filter((each) => each.name === name);
  const narrowed = {
    ...scenario,
    invariants: only(scenario.invariants),
    stepInvariants: only(scenario.stepInvariants),
  };
  expect(explore(scenario, { walks: 3 }).violation).toBeNull();
  expect(explore(withFault(narrowed, fault), { walks: 40 }).violation?.invariant).toBe(name);
});

test('a submission that a full disk refuses fails, and one that was stored goes on', () => {
  const scenario = workloadScenario({
    name: 'full-disk',
    nodes: [1],
    store: 'durable',
    clients: { user: [external(1, { managed: false })] },
    budgets: { failedWrites: 1 },
    canHappen: {
      refused: ({ kind, snapshot }) => kind === 'app' && snapshot?.value === 'FAILED',
      'written again': ({ message }) => message?.type === 'WRITE_DUE',
    },
  });
  expect(explore(scenario).verdict).toBe('proved');
});
