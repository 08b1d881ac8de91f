// A ResourceManager whose state store has a port, with the test as its host.
import { expect, test } from 'vitest';
import { applicationReport } from '../../src/actors/reports/applications.ts';
import * as machines from '../../src/api/machines.ts';

const { System, wiring, rm, resourceManager, recoveryActors, schedulerConfig, DEFAULT_CLUSTER_CONFIG } = machines;
const idOf = (number) => `application_1_000${number}`;

function started({ entries = [], epoch = 0, ...config } = {}) {
  const [disk, heard, wrong] = [new Map(entries), [], []];
  const host = { now: () => 0, wake() {}, serve() {}, cancel() {}, report: (step) => wrong.push(step) };
  const system = new System(wiring, host);
  const rmActors = resourceManager({ ...DEFAULT_CLUSTER_CONFIG, ...config }, { store: true, epoch });
  for (const actor of [...recoveryActors({ entries, durable: true }), ...rmActors]) system.spawn(actor);
  system.listen('client', (message) => heard.push(message));
  const requestOf = (name) => {
    system.bus.drain();
    expect(wrong).toEqual([]);
    return system.requests().find((open) => open.owner === rm.store && open.name === name);
  };
  function answer(open, message) {
    system.close(open);
    system.answer(open, message);
  }
  const subject = {
    heard,
    system,
    entries: () => JSON.parse(JSON.stringify([...disk])),
    report: (number) => applicationReport(system, idOf(number)),
    writing: () => requestOf('write')?.request.writes.map(([key]) => key),
    submit(number, more) {
      const submission = { id: idOf(number), name: 'job', user: 'ann', queue: 'default', master: { managed: false } };
      system.send(rm.apps, { type: 'SUBMIT', submission: { ...submission, ...more }, replyTo: 'client' });
      return subject;
    },
    kill(number) {
      system.send(rm.app(idOf(number)), { type: 'KILL', diagnostics: 'Killed by ann.' });
      return subject;
    },
    write(times = Number.POSITIVE_INFINITY) {
      for (let open = requestOf('write'); open && times-- > 0; open = requestOf('write')) {
        for (const [key, value] of open.request.writes) value === null ? disk.delete(key) : disk.set(key, value);
        answer(open, { type: 'STORE_WRITTEN' });
      }
      return subject;
    },
    fail() {
      answer(requestOf('write'), { type: 'STORE_FAILED', diagnostics: 'The disk is full.' });
      const retry = requestOf('retry');
      if (retry) answer(retry, retry.request.message);
      return subject;
    },
    next: (more) => started({ entries: subject.entries(), epoch: epoch + 1, ...more }),
  };
  return subject;
}

test('a submission is answered once it is stored, and those that pile up share one write', () => {
  const first = started().write().submit(1).submit(2).submit(3).submit(3);
  expect([first.writing(), first.heard, first.report(1).state]).toEqual([[`submission/${idOf(1)}`], [], 'NEW_SAVING']);
  expect([first.write(1).writing(), first.heard.length]).toEqual([[2, 3].map((n) => `submission/${idOf(n)}`), 1]);
  expect(first.write().heard).toEqual(Array(4).fill({ type: 'SUBMITTED' }));
});

test('a full disk refuses a new submission, and holds back the end of an old one until that is stored', () => {
  const first = started().submit(1).write().submit(2).fail().kill(1).fail();
  expect(first.heard.at(-1)).toEqual({ type: 'SUBMITTED', failure: 'The disk is full.' });
  expect([first.report(1).state, first.report(2).state]).toEqual(['ACCEPTED', 'FAILED']);
  expect(first.write().report(1)).toMatchObject({ state: 'KILLED', diagnostics: 'Killed by ann.' });
  expect(first.next().write().report(1)).toEqual(first.report(1));
});

test('a kill that races the first save is stored too, and an ended application keeps one record', () => {
  const first = started().write().submit(1);
  first.writing();
  expect(first.kill(1).write().report(1).state).toBe('KILLED');
  expect(first.entries().map(([key]) => key)).toEqual(['epoch', `completed/${idOf(1)}`]);
});

test('a kill that comes while the store is being read is not lost', () => {
  const second = started().submit(1).write().next().kill(1);
  expect(second.writing()).toEqual(['epoch']);
  expect(second.write().report(1).state).toBe('KILLED');
});

test('an application whose queue has gone is killed, and its master is turned away', () => {
  const scheduler = schedulerConfig({ queues: [{ name: 'other', capacity: 100 }] });
  const second = started().submit(1).write().next({ scheduler });
  const endpoint = { host: '', rpcPort: 0, trackingUrl: '' };
  const attemptId = 'appattempt_1_0001_000001';
  second.system.send(rm.amService, { type: 'REGISTER_AM', attemptId, endpoint, replyTo: 'client' });
  expect(second.write().report(1)).toMatchObject({ state: 'KILLED', diagnostics: expect.stringContaining('default') });
  expect(second.heard).toMatchObject([{ exception: 'ApplicationAttemptNotFoundException' }]);
});

test('the store forgets what the history does', () => {
  const first = started({ maxCompletedApplications: 2 });
  for (const number of [1, 2, 3]) first.submit(number).write().kill(number).write();
  const keysOf = (each) => each.entries().map(([key]) => key);
  expect(keysOf(first)).toEqual(['epoch', `completed/${idOf(2)}`, `completed/${idOf(3)}`]);
  expect(keysOf(first.next({ maxCompletedApplications: 1 }).write())).toEqual(['epoch', `completed/${idOf(3)}`]);
});

test("an application's lifetime and its master's loss with an earlier process both outlast the restart", () => {
  const command = { kind: 'actor', actor: 'amrm-client', input: { intervalMs: 1000, master: 'client' } };
  const first = started()
    .submit(1, { lifetimeMs: 5000 })
    .submit(2, { master: { managed: false, command } })
    .write();
  first.system.send(rm.apps, { type: 'SET_EXPIRY', applicationId: idOf(1), expiresAt: 9000 });
  const second = first.write().next().write();
  expect(second.report(1)).toMatchObject({ state: 'ACCEPTED', expiresAt: 9000 });
  expect(second.report(2)).toMatchObject({ state: 'FAILED', diagnostics: expect.stringContaining('was lost') });
});
