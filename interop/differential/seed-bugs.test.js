// What Hadoop 3.4.2 does in the scenarios of YARN-9432 and YARN-779. Nothing in it is adjusted here.
import { expect, test } from 'vitest';
import { GROUPS, MULTI_NODE, PREFIX } from './configurations.js';
import { withHadoop } from './hadoop.js';
import { Recording } from './scripts.js';

const gb = (size) => ({ memory: size * 1024, vcores: 1 });
const ONE_QUEUE = {
  [`${PREFIX}root.queues`]: 'default',
  [`${PREFIX}root.default.capacity`]: '100',
  [`${PREFIX}maximum-am-resource-percent`]: '1',
};
const [app, attempt] = ['application_1_0001', 'appattempt_1_0001_000001'];

const addNode = (node, size = 8) => ({
  op: 'addNode',
  node,
  rack: '/r1',
  label: '',
  capacity: { ...gb(size), vcores: 8 },
});
const beat = (node, completed = []) => ({ op: 'heartbeat', node, running: [], completed });
const submit = (id, master) => ({ op: 'submit', app: id, user: 'ann', queue: 'default', master });
const ask = (count, size, priority = 1) => ({
  op: 'allocate',
  attempt,
  asks: [{ priority, allocationRequestId: 0, location: '*', resource: gb(size), count, relaxLocality: true }],
  releases: [],
});

/** The number of reservations after each of the `watched` steps, on each side. */
async function reservations(play, properties, setUp, watched) {
  const recording = await Recording.of(properties);
  for (const step of [...setUp, ...watched]) await recording.play(step);
  const hadoop = await play({ ...recording.script, steps: [...setUp, ...watched], unadjusted: true });
  const count = (seen) =>
    seen.slice(setUp.length).map(({ nodes }) => Object.values(nodes).filter(({ reserved }) => reserved).length);
  return { hadoop: count(hadoop), ours: count(recording.seen) };
}

test('YARN-9432: Hadoop keeps a useless reservation until a heartbeat looks at it', () =>
  withHadoop(async (play) => {
    const twoMasters = [
      ...['n1', 'n2'].map((node) => addNode(node)),
      submit(app, gb(5)),
      beat('n1'),
      submit('application_1_0002', gb(5)),
      beat('n2'),
      { op: 'register', attempt },
      ask(1, 6),
    ];
    const cancelled = [beat('n1'), ask(0, 6), beat('n2'), beat('n1')];
    expect(await reservations(play, ONE_QUEUE, twoMasters, cancelled)).toEqual({
      hadoop: [1, 1, 1, 0],
      ours: [1, 0, 0, 0],
    });
    expect(await reservations(play, { ...ONE_QUEUE, ...MULTI_NODE }, twoMasters, cancelled)).toEqual({
      hadoop: [1, 1, 0, 0],
      ours: [1, 0, 0, 0],
    });

    const nodes = ['n1', 'n2', 'n3'];
    const starved = [
      ...nodes.map((node) => addNode(node)),
      submit(app),
      { op: 'register', attempt },
      ask(3, 5, 0),
      ...nodes.map((node) => beat(node)),
      ask(1, 6),
      ...Array(4).fill(beat('n1')),
    ];
    const emptied = beat('n2', [{ id: 'container_1_0001_01_000002', exitStatus: 0, diagnostics: '' }]);
    const satisfied = [beat('n1'), emptied, beat('n3'), beat('n1')];
    expect(await reservations(play, ONE_QUEUE, starved, satisfied)).toEqual({
      hadoop: [1, 1, 1, 0],
      ours: [1, 0, 0, 0],
    });
  }));

test("YARN-779: Hadoop's client lets old rows capture new requests, unless the application retires each itself", () =>
  withHadoop(async (play) => {
    const call = { op: 'call' };
    const steps = [
      ...['n1', 'n2', 'n3'].map((node) => addNode(node, 16)),
      submit(app),
      { op: 'register' },
      { op: 'request', count: 10, hosts: ['n1', 'n2'] },
      ...[call, beat('n1'), beat('n2'), call],
      { op: 'request', count: 5, hosts: ['n3'] },
      ...[call, beat('n1'), call, beat('n2'), beat('n3'), call],
    ];
    const properties = { ...ONE_QUEUE, [`${PREFIX}per-node-heartbeat.maximum-container-assignments`]: '5' };
    const afterFirstBatch = async (retire) =>
      (await play({ properties, groups: GROUPS, labels: [], attempt, retire, steps })).slice(2);
    const five = (host) => Array(5).fill(host);
    expect(await afterFirstBatch(false)).toMatchObject([
      { rows: ['*=15', '/r1=15', 'n3=5'] },
      { granted: five('n1') },
      { granted: [...five('n2'), ...five('n3')] },
    ]);
    expect(await afterFirstBatch(true)).toMatchObject([
      { rows: ['*=5', '/r1=5', 'n1=0', 'n2=0', 'n3=5'] },
      { granted: [] },
      { granted: five('n3') },
    ]);
  }, 'StockClientPlayer'));
