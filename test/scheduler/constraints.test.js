import { describe, expect, test } from 'vitest';
import { Rig, row } from './harness.js';

const tagged = (tags, bounds, more) => ({ kind: 'tags', scope: 'node', tags, ...bounds, ...more });
const apart = (tag, more) => tagged([tag], { maxCardinality: 0 }, more);
const beside = (tag, more) => tagged([tag], { minCardinality: 1 }, more);

describe.each([false, true])('with eager %s', (eager) => {
  function cluster() {
    const rig = new Rig({}, { eager });
    for (const [id, rack] of Object.entries({ n1: '/r1', n2: '/r1', n3: '/r2' })) rig.addNode(id, 8, { rack });
    let id = 0;
    /** Gives the nodes of what is granted. */
    function place(app, count, tags, constraint) {
      rig.ask(app, count, 1, { allocationRequestId: ++id, placement: { tags, constraint } });
      rig.rounds(8);
      return rig
        .collect(app)
        .map(({ nodeId }) => nodeId)
        .sort();
    }
    return { rig, place, app: rig.submit({ tags: ['store'] }) };
  }

  test('anti-affinity places one on each node, and the next when one has gone', () => {
    const { rig, app, place } = cluster();
    expect(place(app, 4, ['web'], apart('web'))).toEqual(['n1', 'n2', 'n3']);
    expect(rig.why(app)).toMatchObject([
      { limit: 'placement-constraint', message: expect.stringContaining('no containers tagged web on its node') },
    ]);
    rig.finish(rig.node('n2').containers[0]);
    rig.rounds(1);
    expect(rig.collect(app)).toMatchObject([{ nodeId: 'n2', tags: ['web'] }]);
  });

  test('a rack counts as a whole, and a cardinality bounds what is there already', () => {
    const { app, place } = cluster();
    expect(place(app, 3, ['db'], apart('db', { scope: 'rack' }))).toEqual(['n1', 'n3']);
    expect(place(app, 9, ['web'], tagged(['web'], { maxCardinality: 1 }))).toHaveLength(6);
  });

  test('affinity waits for its target, and does not hold that back', () => {
    const { app, place } = cluster();
    expect(place(app, 2, ['cache'], beside('db'))).toEqual([]);
    expect(place(app, 1, ['db'], { kind: 'node', nodeId: 'n2' })).toEqual(['n2', 'n2', 'n2']);
  });

  test('a namespace says whose tags count', () => {
    const { rig, app, place } = cluster();
    place(app, 1, ['db'], { kind: 'node', nodeId: 'n3' });
    const other = rig.submit();
    const placed = (namespace) => place(other, 1, [], beside('db', { namespace }));
    for (const namespace of ['self', `app-id/${other.id}`, 'app-tag/other']) expect(placed(namespace)).toEqual([]);
    for (const namespace of ['not-self', 'all', `app-id/${app.id}`, 'app-tag/store'])
      expect(placed(namespace)).toEqual(['n3']);
  });

  test('constraints combine', () => {
    const { app, place } = cluster();
    place(app, 1, ['a'], { kind: 'node', nodeId: 'n1' });
    place(app, 1, ['b'], { kind: 'node', nodeId: 'n3' });
    const either = { kind: 'or', constraints: [beside('a'), beside('b')] };
    expect(place(app, 3, ['c'], { kind: 'and', constraints: [either, apart('c')] })).toEqual(['n1', 'n3']);
  });

  test('cancelling one drops its reservations in the same step (YARN-9432)', () => {
    const { rig, app } = cluster();
    rig.fill(app, 5, 3);
    const request = { allocationRequestId: 1, placement: { tags: ['web'], constraint: apart('web') } };
    rig.ask(app, 2, 4, request);
    rig.rounds(1);
    expect(rig.totals().reservations).toBe(2);
    rig.ask(app, 1, 4, request);
    expect(rig.totals().reservations).toBe(1);
    rig.ask(app, 0, 4, request);
    expect(rig.totals().reservations).toBe(0);
  });

  test('a grant that is lost before it is collected is asked for again, under the same constraint', () => {
    const { rig, app } = cluster();
    rig.ask(app, 1, 1, { placement: { tags: ['web'], constraint: { kind: 'node', nodeId: 'n3' } } });
    rig.rounds(1);
    rig.send({ type: 'PREEMPT_CONTAINER', containerId: rig.node('n3').containers[0].id });
    rig.rounds(1);
    expect(rig.collect(app)).toMatchObject([{ nodeId: 'n3', tags: ['web'] }]);
  });
});

test('only the count of an open request may change, also after a restore', () => {
  const rig = new Rig().addNodes(1);
  const app = rig.submit();
  const placement = { tags: ['web'], constraint: beside('db') };
  rig.ask(app, 1, 1, { placement });
  rig.restore();
  expect(rig.ask(app, 2, 1, { placement }).granted).toEqual([]);
  for (const ask of [row('*', 1, 2, { placement }), row('*', 1, 1, { placement: { tags: [] } }), row('*', 1, 1)]) {
    expect(rig.allocate(app, { asks: [ask] }).diagnostics).toContain('numAllocations');
  }
});
