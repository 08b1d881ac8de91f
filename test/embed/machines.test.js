import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { createActor, sendTo, setup } from 'xstate';
import * as core from '../../src/api/machines.ts';

const resource = core.resourceRequest({ visibility: 'PUBLIC' }, { url: '/data', type: 'FILE' });
const size = { memory: 1024, vcores: 1 };
const container = {
  id: 'container_1_0001_01_000001',
  nodeId: 'n',
  host: 'n',
  resource: size,
  priority: 0,
  allocationRequestId: 0,
};
const master = { managed: false };
const submission = { id: 'application_1_0001', name: 'a', user: 'ann', queue: 'default', master };
const node = { id: 'n', host: 'n', rack: '/r', capacity: size };

/** For each chart: its input, two events with the states that they lead to, and an action that the first one takes. */
const cases = {
  localizedResource: [
    { nodeId: 'n', resource, generation: 1 },
    [{ type: 'REQUEST', holder: 'me' }, 'DOWNLOADING'],
    [{ type: 'LOCALIZED', copy: { path: '/copy', size: 1 } }, 'LOCALIZED'],
    'fetch',
  ],
  container: [
    { container, user: 'ann', spec: { command: { kind: 'exec', argv: ['true'] } } },
    [{ type: 'INIT_CONTAINER' }, 'SCHEDULED'],
    [{ type: 'CONTAINER_LAUNCHED' }, 'RUNNING'],
    'queueLaunch',
  ],
  application: [
    { nodeId: 'n', applicationId: submission.id },
    [{ type: 'INIT_APPLICATION' }, 'INITING'],
    [{ type: 'APPLICATION_INITED' }, 'RUNNING'],
    'createDirectory',
  ],
  rmNode: [
    { node, generation: 1, expiryMs: 1000 },
    [{ type: 'STARTED' }, 'RUNNING'],
    [{ type: 'EXPIRE' }, 'LOST'],
    'joinScheduler',
  ],
  rmContainer: [
    { container, master: true },
    [{ type: 'START', locality: 'OFF_SWITCH' }, 'ALLOCATED'],
    [{ type: 'ACQUIRED' }, 'ACQUIRED'],
    'offerToAttempt',
  ],
  appAttempt: [
    { id: 'appattempt_1_0001_000001', user: 'ann', master, expiryMs: 1000 },
    [{ type: 'START' }, 'SUBMITTED'],
    [{ type: 'ATTEMPT_ADDED' }, 'LAUNCHED'],
    'joinScheduler',
  ],
  app: [
    { submission, maxAttempts: 1, masterExpiryMs: 1000 },
    [{ type: 'START' }, 'SUBMITTED'],
    [{ type: 'APP_ACCEPTED', queue: 'root.default', priority: 0 }, 'ACCEPTED'],
    'joinScheduler',
  ],
};

describe.each(Object.entries(cases))('%s', (name, [input, [first, afterFirst], [second, afterSecond], action]) => {
  const machine = { ...core }[name];

  test('runs under createActor, emits its effects, and resumes from JSON', () => {
    const actor = createActor(machine, { input }).start();
    const effects = [];
    actor.on('*', (effect) => effects.push(effect));
    actor.send(first);
    expect(actor.getSnapshot().value).toBe(afterFirst);
    expect(effects).not.toEqual([]);
    const resumed = createActor(machine, {
      snapshot: JSON.parse(JSON.stringify(actor.getPersistedSnapshot())),
    }).start();
    resumed.send(second);
    expect(resumed.getSnapshot().value).toBe(afterSecond);
  });

  test("runs as a child of a user's machine, with an action of the user's", () => {
    let calls = 0;
    const child = machine.provide({ actions: { [action]: () => calls++ } });
    const parent = setup({ actors: { child } }).createMachine({
      invoke: { id: 'child', src: 'child', input },
      on: { GO: { actions: sendTo('child', first) } },
    });
    const actor = createActor(parent).start();
    actor.send({ type: 'GO' });
    expect([actor.getSnapshot().children.child.getSnapshot().value, calls]).toEqual([afterFirst, 1]);
  });
});

test('the tracker runs under createActor, and shows observers a summary that they cannot spoil', () => {
  const actor = createActor(core.tracker(), { input: { nodeId: 'n', targetBytes: 10 } }).start();
  actor.send({ type: 'REQUEST', holder: 'me', resources: [resource] });
  actor.getSnapshot().context.entries.pop();
  const snapshot = JSON.parse(JSON.stringify(actor.getPersistedSnapshot()));
  const resumed = createActor(core.tracker(), { snapshot }).start();
  expect(resumed.getSnapshot().context.entries).toMatchObject([{ state: 'DOWNLOADING', holders: ['me'] }]);
});

test('the whole core bundles for a browser, and runs with none of Node around it', async () => {
  const contents = `
    import { DEFAULT_CLUSTER_CONFIG as config, nodeManager, resourceManager, rm, System, wiring } from './src/api/machines.ts';
    const system = new System(wiring, { now: () => 0, wake() {}, serve() {}, cancel() {} });
    for (const actor of [...resourceManager(config), nodeManager(${JSON.stringify(node)}, config)]) system.spawn(actor);
    system.bus.drain();
    globalThis.result = system.snapshot(rm.scheduler).context.total.memory;`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    platform: 'browser',
    write: false,
  });
  const page = { console };
  runInNewContext(outputFiles[0].text, page);
  expect(page.result).toBe(1024);
});
