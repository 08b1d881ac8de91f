import { describe, expect, test } from 'vitest';
import { container, linksOf } from '../../src/machines/container.ts';
import { drive, testChart } from './drive.js';
import { APP, C1, COMMAND, event, file, grant, to } from './fixtures.js';

const holder = `nm/node1/${C1}`;
const jar = file('a.jar');
const data = file('data', { visibility: 'PRIVATE', user: 'alice' });
const linked = ({ source, scope }) => ({ ...source, visibility: scope.visibility });
const spec = { command: COMMAND, resources: { 'a.jar': linked(jar), data: linked(data) } };
const inputFor = (launchSpec) => ({ container: grant(C1), user: 'alice', spec: launchSpec });

const INIT = event('INIT_CONTAINER');
const JAR_ARRIVES = event('RESOURCE_LOCALIZED', { key: jar.key, path: '/my cache/a\n.jar' });
const DATA_ARRIVES = event('RESOURCE_LOCALIZED', { key: data.key, path: '/cache/data' });
const DATA_FAILS = event('RESOURCE_FAILED', { key: data.key, diagnostics: '404' });
const LAUNCHED = event('CONTAINER_LAUNCHED');
const SUCCEEDS = event('CONTAINER_EXITED_WITH_SUCCESS');
const FAILS = event('CONTAINER_EXITED_WITH_FAILURE', { exitStatus: 3, diagnostics: 'crashed' });
const KILL = event('KILL_CONTAINER', { exitStatus: -105, diagnostics: 'stopped' });
const LATER_KILL = event('KILL_CONTAINER', { exitStatus: -106, diagnostics: 'stopped again' });
const KILLED = event('CONTAINER_KILLED_ON_REQUEST');
const CLEANED = event('CONTAINER_RESOURCES_CLEANEDUP');

const request = (...resources) => to('nm/node1/tracker', 'REQUEST', { holder, resources });
const release = to('nm/node1/tracker', 'RELEASE', { holder, keys: [jar.key, data.key] });
const launch = (launchSpec, links) =>
  to('nm/node1/launcher', 'LAUNCH_CONTAINER', { launch: { ...inputFor(launchSpec), links } });
const stopProcess = to('nm/node1/launcher', 'CLEANUP_CONTAINER', { containerId: C1 });
const done = (exitStatus, diagnostics) =>
  to('nm/node1', 'CONTAINER_DONE', { completion: { id: C1, exitStatus, diagnostics } });

const fresh = (launchSpec = spec) => drive(container, inputFor(launchSpec));
const localizing = () => fresh().after(INIT);
const scheduled = () => localizing().after(JAR_ARRIVES, DATA_ARRIVES);
const running = () => scheduled().after(LAUNCHED);

testChart(container, 'container', ['DONE']);

test('localizes, runs, gives back its resources and reports success', () => {
  fresh()
    .takes(INIT, 'LOCALIZING', request(jar, data))
    .takes(DATA_ARRIVES, 'LOCALIZING')
    .takes(JAR_ARRIVES, 'SCHEDULED', launch(spec, { 'a.jar': JAR_ARRIVES.path, data: DATA_ARRIVES.path }))
    .takes(LAUNCHED, 'RUNNING')
    .takes(SUCCEEDS, 'EXITED_WITH_SUCCESS', release)
    .takes(CLEANED, 'DONE', done(0, ''));
});

describe('resources', () => {
  test('a container with none is launched at once', () => {
    fresh({ command: COMMAND }).takes(INIT, 'SCHEDULED', launch({ command: COMMAND }, {}));
  });

  test('two links to one file are one request', () => {
    const twice = { command: COMMAND, resources: { one: linked(jar), two: linked(jar) } };
    fresh(twice)
      .takes(INIT, 'LOCALIZING', request(jar))
      .takes(JAR_ARRIVES, 'SCHEDULED', launch(twice, { one: JAR_ARRIVES.path, two: JAR_ARRIVES.path }));
  });

  test("an APPLICATION resource goes in its own application's cache", () => {
    const own = file('job.xml', { visibility: 'APPLICATION', applicationId: APP });
    fresh({ command: COMMAND, resources: { own: linked(own) } }).takes(INIT, 'LOCALIZING', request(own));
  });

  test('only those that have arrived have links', () => {
    expect(linksOf(localizing().after(DATA_ARRIVES).context)).toStrictEqual({ data: DATA_ARRIVES.path });
  });
});

describe('failure', () => {
  test('of a download releases everything, and later results change nothing', () => {
    localizing()
      .takes(DATA_FAILS, 'LOCALIZATION_FAILED', release)
      .ignores(JAR_ARRIVES, { ...DATA_FAILS, diagnostics: 'another' }, KILL)
      .takes(CLEANED, 'DONE', done(-1000, '404'));
  });

  test.each([
    ['to start', scheduled],
    ['while running', running],
  ])('%s is reported with its exit status', (_, start) => {
    start().takes(FAILS, 'EXITED_WITH_FAILURE', release).ignores(KILL).takes(CLEANED, 'DONE', done(3, 'crashed'));
  });
});

describe('a kill', () => {
  test('in NEW ends it at once, with nothing to release', () => {
    const subject = fresh();
    expect(subject.context).toMatchObject({ exitStatus: null, diagnostics: '' });
    subject.takes(KILL, 'DONE', done(-105, 'stopped'));
  });

  test('in LOCALIZING releases its resources, and it never launches', () => {
    localizing()
      .after(JAR_ARRIVES)
      .takes(KILL, 'KILLING', release)
      .ignores(DATA_ARRIVES, DATA_FAILS, LATER_KILL)
      .takes(CLEANED, 'DONE', done(-105, 'stopped'));
  });

  test.each([
    ['SCHEDULED', scheduled],
    ['RUNNING', running],
  ])('in %s keeps its resources until the process is gone', (_, start) => {
    start()
      .takes(KILL, 'KILLING', stopProcess)
      .ignores(LAUNCHED, LATER_KILL)
      .takes(KILLED, 'CONTAINER_CLEANEDUP_AFTER_KILL', release)
      .ignores(LATER_KILL)
      .takes(CLEANED, 'DONE', done(-105, 'stopped'));
  });

  test('that crosses with success leaves it a success', () => {
    running()
      .after(KILL)
      .takes(SUCCEEDS, 'EXITED_WITH_SUCCESS', release)
      .ignores(LATER_KILL)
      .takes(CLEANED, 'DONE', done(0, ''));
  });

  test("that crosses with failure leaves the process's own exit status", () => {
    running().after(KILL).takes(FAILS, 'EXITED_WITH_FAILURE', release).takes(CLEANED, 'DONE', done(3, 'crashed'));
  });
});

test('news of a process that was never asked for, or killed unasked, is an invalid event', () => {
  fresh().refuses(LAUNCHED, SUCCEEDS, JAR_ARRIVES, CLEANED);
  localizing().refuses(INIT, LAUNCHED, FAILS, CLEANED);
  running().refuses(LAUNCHED, KILLED, JAR_ARRIVES, CLEANED);
});

test('a new size goes to its process', () => {
  const update = { id: C1, resource: { memory: 2048, vcores: 1 }, version: 1 };
  const { context } = running().takes(
    event('UPDATE_CONTAINER_TOKEN', { update }),
    'RUNNING',
    to('nm/node1/launcher', 'UPDATE_CONTAINER', { update }),
  );
  expect(context.container).toEqual({ ...grant(C1), ...update });
});

test('a process that fails runs again as often as its retry policy allows', () => {
  const retried = { command: COMMAND, retry: { maxRetries: 1, intervalMs: 0 } };
  const again = { launch: { ...inputFor(retried), links: {}, relaunch: true } };
  fresh(retried)
    .after(INIT, LAUNCHED)
    .takes(FAILS, 'RELAUNCHING', to('nm/node1/launcher', 'LAUNCH_CONTAINER', again))
    .takes(LAUNCHED, 'RUNNING')
    .takes(FAILS, 'EXITED_WITH_FAILURE', to('nm/node1/tracker', 'RELEASE', { holder, keys: [] }));
});

describe('after its NodeManager has restarted', () => {
  const links = { 'a.jar': '/cache/a.jar', data: '/cache/data' };
  const recovered = (ending) => drive(container, { ...inputFor(spec), recovered: { links, ending } });

  test('it runs on with the files that it had', () => {
    const subject = recovered();
    expect([subject.snapshot.value, subject.first, linksOf(subject.context)]).toEqual(['RUNNING', [], links]);
  });

  test('a kill that was under way is carried out', () => {
    const subject = recovered({ exitStatus: -105, diagnostics: 'stopped' });
    expect(subject.first).toEqual([stopProcess]);
    subject.after(KILLED).takes(CLEANED, 'DONE', done(-105, 'stopped'));
  });
});
