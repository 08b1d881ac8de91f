import { expect, test } from 'vitest';
import { gb, Rig, roomy } from './harness.js';

function running(size, spec) {
  const rig = new Rig(spec).addNodes(2);
  const app = rig.submit();
  const [container] = rig.run(app, size, 'n1');
  const update = (type, size, version = 0, id = container.id) => ({
    type: `${type}_RESOURCE`,
    id,
    version,
    resource: gb(size),
  });
  const request = (...args) => rig.allocate(app, { updates: [update(...args)] });
  return { rig, app, container, update, request };
}

const usedGb = (rig) => rig.node('n1').used.memory / 1024;
const orders = (rig) => rig.sent.filter(({ type }) => type === 'UPDATE_CONTAINER').map(({ update }) => update);

test('an increase is placed on its own node, and joins the container when it is collected', () => {
  const { rig, app, container, request } = running(2);
  expect(request('INCREASE', 5).updated).toBeUndefined();
  rig.beat('n2');
  expect(rig.totals().allocated.memory).toBe(2048);
  rig.beat('n1');
  const { granted, updated } = rig.allocate(app);
  expect(granted).toEqual([]);
  expect(updated).toMatchObject([
    { type: 'INCREASE_RESOURCE', container: { id: container.id, resource: gb(5), version: 1 } },
  ]);
  expect([usedGb(rig), rig.totals().containers, orders(rig)]).toEqual([5, 1, []]);
  rig.launch(updated[0].container);
  expect(rig.timers.size).toBe(0);
});

test('an increase that never reaches the node is taken back', () => {
  const { rig, app, container, request } = running(2);
  request('INCREASE', 5);
  rig.beat('n1');
  rig.allocate(app);
  rig.fire('expiry');
  expect(rig.allocate(app).updated).toMatchObject([
    { type: 'DECREASE_RESOURCE', container: { resource: gb(2), version: 2 } },
  ]);
  expect([usedGb(rig), orders(rig)]).toEqual([2, [{ id: container.id, resource: gb(2), version: 2 }]]);
});

test('a decrease frees its space at once, and the node is told', () => {
  const { rig, container, request } = running(4);
  expect(request('DECREASE', 1).updated).toMatchObject([{ container: { resource: gb(1), version: 1 } }]);
  expect([usedGb(rig), orders(rig)]).toEqual([1, [{ id: container.id, resource: gb(1), version: 1 }]]);
});

test("an increase is held to the queue's maximum", () => {
  const { rig, app, request } = running(2, { queues: [roomy('default', 25, { maximumCapacity: 25 }), roomy('b', 75)] });
  request('INCREASE', 5);
  rig.rounds(2);
  expect(rig.why(app)).toMatchObject([{ limit: 'queue-maximum' }]);
});

test.each([
  ['ends', ({ rig, container }) => rig.finish(container)],
  ['is made smaller', ({ request }) => request('DECREASE', 1)],
  ['is to stay as it is', ({ request }) => request('INCREASE', 2)],
])('an increase reserves its node, and no longer once the container %s', (_, change) => {
  const setting = running(2);
  const { rig, app, request } = setting;
  rig.run(app, 5, 'n1');
  request('INCREASE', 6);
  rig.rounds(1);
  expect(rig.node('n1').reservation.resource.memory).toBe(4096);
  change(setting);
  expect([rig.totals().reservations, rig.app(app).pendingContainers]).toEqual([0, 0]);
});

test('each wrong request gets its reason, and the rest of the call takes effect', () => {
  const { rig, app, update } = running(2);
  const [foreign] = rig.run(rig.submit(), 1, 'n2');
  const updates = [
    update('INCREASE', 3, 0, foreign.id),
    update('INCREASE', 3, 7),
    update('INCREASE', 99),
    update('DECREASE', 3),
    update('DECREASE', 1),
    update('INCREASE', 3),
  ];
  const { updateErrors, updated } = rig.allocate(app, { updates });
  expect(updateErrors.map(({ reason }) => reason)).toEqual([
    'INVALID_CONTAINER_ID',
    'INCORRECT_CONTAINER_VERSION_ERROR',
    'RESOURCE_OUTSIDE_ALLOWED_RANGE',
    'RESOURCE_OUTSIDE_ALLOWED_RANGE',
    'UPDATE_OUTSTANDING_ERROR',
  ]);
  expect(updated).toHaveLength(1);
});

test('a node that starts a container at the size it had before a decrease is told again', () => {
  const rig = new Rig({}, { eager: true }).addNodes(1);
  const app = rig.submit();
  rig.ask(app, 1, 4);
  const [container] = rig.collect(app);
  rig.allocate(app, { updates: [{ type: 'DECREASE_RESOURCE', id: container.id, version: 0, resource: gb(1) }] });
  rig.launch(container);
  expect(orders(rig)).toHaveLength(2);
});
