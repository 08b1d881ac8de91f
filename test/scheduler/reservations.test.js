import { describe, expect, test } from 'vitest';
import { gb, Rig } from './harness.js';

const MODES = [
  ['single-node', { multiNodePlacement: false }, false],
  ['multi-node', { multiNodePlacement: true }, false],
  ['eager', {}, true],
];

/** Everything that a reservation counts against. */
function totals(rig, app) {
  const { used, reserved, leaf } = rig.queue('default');
  const nodes = [...rig.state.nodes.keys()].filter((id) => rig.node(id).reservation);
  return {
    root: rig.queue('root').used.memory / 1024,
    queue: [used.memory / 1024, reserved.memory / 1024],
    user: leaf.users[0].used.memory / 1024,
    app: rig.app(app).reserved.memory / 1024,
    nodes: nodes.length,
  };
}

const counted = (used, reserved, nodes) => ({ root: used, queue: [used, reserved], user: used, app: reserved, nodes });

describe.each(MODES)('YARN-9432 in %s mode', (_, spec, eager) => {
  function twoMasters(options) {
    const rig = new Rig(spec, { eager, ...options }).addNodes(2);
    const [first, second] = [rig.submit({ am: 5 }), rig.submit({ am: 5 })];
    rig.rounds(1);
    rig.ask(first, 1, 6);
    rig.beat('n1');
    return { rig, first, second };
  }

  test('a cancelled ask loses its reservation in the same step', () => {
    const { rig, first, second } = twoMasters();
    expect(totals(rig, first)).toEqual(counted(16, 6, 1));
    rig.sent = [];
    rig.ask(first, 0, 6);
    expect(totals(rig, first)).toEqual(counted(10, 0, 0));
    expect(rig.sent.map(({ type }) => type)).toEqual(['ALLOCATION']);
    rig.ask(second, 1, 2);
    rig.beat('n1');
    expect(totals(rig, first)).toEqual(counted(12, 0, 0));
  });

  test('with the old policies it stays, and an invariant says so', () => {
    const policies = {
      dropExcessReservations() {},
      revisitsReservation: (reader) => reader.queue().pending.memory > 0,
    };
    const { rig, first } = twoMasters({ parts: { policies }, checked: false });
    rig.ask(first, 0, 6);
    expect(rig.breaches()).toMatchObject([{ invariant: 'no-excess-reservation' }]);
    rig.rounds(2);
    expect(rig.totals().reservations).toBe(spec.multiNodePlacement ? 1 : 0);
  });

  test('an ask that is satisfied elsewhere loses its reservation in the same step', () => {
    const rig = new Rig(spec, { eager }).addNodes(3);
    const app = rig.submit();
    const [, second] = rig.run(app, 5, 'n1', 'n2', 'n3');
    rig.ask(app, 1, 6);
    // In the other modes a fourth renewal would at once earn a second reservation.
    const renewals = eager || spec.multiNodePlacement ? 0 : 4;
    for (let beat = 0; beat <= renewals; beat++) rig.beat('n1');
    expect(totals(rig, app)).toEqual(counted(21, 6, 1));
    rig.finish(second);
    expect(totals(rig, app)).toEqual(counted(16, 0, 0));
    expect(rig.collect(app)).toMatchObject([{ nodeId: 'n2', resource: gb(6) }]);
  });

  test('so does one that has starved long enough to need no trade', () => {
    const rig = new Rig(spec, { eager }).addNodes(3);
    const app = rig.submit();
    const [, , third] = rig.run(app, 5, 'n1', 'n2', 'n3');
    rig.ask(app, 1, 6);
    for (let beat = 0; beat < 6; beat++) rig.beat('n1');
    expect(rig.state.apps.get(app.id).attempt.asking.items[0].renewals).toBe(4);
    rig.finish(third);
    expect(totals(rig, app)).toEqual(counted(16, 0, 0));
  });

  test('an ask that is cut keeps only as many reservations as it wants', () => {
    const rig = new Rig(spec, { eager }).addNodes(8);
    const app = rig.submit();
    rig.run(app, 5, ...rig.state.nodes.keys());
    rig.ask(app, 3, 6);
    for (const id of ['n1', 'n2', 'n3']) rig.beat(id);
    expect(totals(rig, app)).toEqual(counted(58, 18, 3));
    rig.ask(app, 1, 6);
    expect(totals(rig, app)).toEqual(counted(46, 6, 1));
    expect(rig.node('n1').reservation).toBeDefined();
  });
});

describe('a reservation', () => {
  function reserved(nodes = 4) {
    const rig = new Rig().addNodes(nodes);
    const [big, small] = [rig.submit(), rig.submit()];
    const running = rig.run(small, 5, ...rig.state.nodes.keys());
    rig.ask(big, 1, 6);
    rig.beat('n1');
    return { rig, big, small, running };
  }

  test('shuts others out, and becomes the container when there is room', () => {
    const { rig, big, small, running } = reserved();
    const { id } = rig.node('n1').reservation;
    rig.ask(small, 1, 1);
    rig.beat('n1');
    expect(rig.collect(small)).toEqual([]);
    rig.finish(running[0]);
    expect(rig.collect(big)).toMatchObject([{ id, nodeId: 'n1' }]);
  });

  test('earns a second node after four renewals, where counting stops', () => {
    const { rig } = reserved();
    for (let renewals = 0; renewals < 4; renewals++) {
      rig.beat('n2');
      expect([rig.totals().reservations, rig.reader.heartbeatMatters(rig.reader.handleOf('n1'))]).toEqual([1, true]);
      rig.beat('n1');
    }
    rig.beat('n2');
    expect(rig.totals().reservations).toBe(2);
  });

  test.each([
    ['its node is blacklisted', (rig, big) => rig.allocate(big, { blacklist: { add: ['n1'], remove: [] } })],
    ['its node drains', (rig) => rig.send({ type: 'NODE_DRAINING', nodeId: 'n1', draining: true })],
    ['its ask changes size', (rig, big) => rig.ask(big, 1, 1)],
    ['its application ends', (rig, big) => rig.end(big)],
  ])('goes when %s', (_, change) => {
    const { rig, big } = reserved();
    change(rig, big);
    rig.beat('n1');
    expect(rig.totals().reservations).toBe(0);
  });
});
