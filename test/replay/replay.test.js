import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { replay } from '../../src/api/index.ts';
import { appId, attemptId, chatter, containerId, healthyApplication, inTimeOrder, line, walk } from './log-lines.js';

const dir = mkdtempSync(join(tmpdir(), 'yarnlet-replay-'));
afterAll(() => rmSync(dir, { recursive: true }));

function save(content, name = 'yarn.log') {
  writeFileSync(join(dir, name), Array.isArray(content) ? `${content.join('\n')}\n` : content);
  return join(dir, name);
}
const replayed = (content, options) => replay([save(content)], options);
const findingsOf = async (lines, options) => (await replayed(lines, options)).findings;
const timeIn = (report, machine, state) =>
  report.timeInState.find((time) => time.machine === machine && time.state === state)?.totalMs;

const healthy = [...walk('node', 'node1:8041', 'NEW', 0, 'RUNNING'), ...healthyApplication(1, 0)];

describe('reading', () => {
  test('counts each state change of the seven machines, and no other line', async () => {
    const report = await replayed([
      ...healthy,
      line(100, 'ResourceManager', 'Transitioned to active state'),
      line(100, 'JobImpl', 'job_1_0001Job Transitioned from NEW to INITED'),
      line(
        100,
        'RMAppManager$ApplicationSummary',
        `appId=${appId(1)},name=${appId(2)} State change from NEW to FAILED`,
      ),
    ]);
    expect(report.transitions).toBe(healthy.length);
    expect(Object.values(report.machines).map(({ entities }) => entities)).toEqual([1, 1, 1, 1, 1, 1, 1]);
    expect(report.findings).toEqual([]);
  });

  test('says where a slow start went', async () => {
    const [start] = (await replayed(healthy)).slowestStarts;
    expect(start).toMatchObject({ id: appId(1), ms: 30_000 });
    expect(start.stays).toContainEqual(
      expect.objectContaining({ machine: 'container', state: 'LOCALIZING', ms: 20_000 }),
    );
  });

  const relaid = (layout) =>
    healthy.map((text) => layout(...text.match(/^\S+ (\S+),(\d+) INFO (\S+): (.*)/).slice(1))).join('\n');
  test.each([
    ['CRLF and a BOM', `\ufeff${healthy.join('\r\n')}\r\n`],
    ['UTF-16', Buffer.from(`\ufeff${healthy.join('\r\n')}`, 'utf16le')],
    ['blank lines', healthy.join('\n \n\n')],
    ['lone CRs', healthy.join('\r')],
    ['no-break spaces', healthy.join('\n').replaceAll(' ', '\u00a0')],
    ['gzip', gzipSync(healthy.join('\n'))],
    ['the console layout', relaid((time, _, logger, text) => `24/03/01 ${time} INFO ${logger}: ${text}`)],
    [
      'the level first',
      relaid((time, ms, _, text) => `INFO  [main] 2024-03-01T${time}.${ms}Z (A.java:run(1)) - ${text}`),
    ],
    ['log4j DATE', relaid((time, ms, _, text) => `01 Mar 2024 ${time},${ms} ${text}`)],
    ['log4j ABSOLUTE', relaid((time, ms, _, text) => `${time},${ms} INFO - ${text}`)],
    ['syslog', relaid((time, _, __, text) => `Mar  1 ${time} host yarn[7]: ${text}`)],
    ['JSON', relaid((time, _, __, message) => JSON.stringify({ time: `2024-03-01 ${time}`, message }))],
  ])('%s gives the same result', async (_, content) => {
    const report = await replayed(content);
    expect(report.files).toMatchObject([{ lines: healthy.length, transitions: healthy.length }]);
    expect(timeIn(report, 'container', 'LOCALIZING')).toBe(20_000);
    expect(timeIn(report, 'app', 'RUNNING')).toBe(60_000);
  });

  test('follows a resource whose lines name it in three ways', async () => {
    const report = await replayed([
      ...walk('resource', 'hdfs://nn/a b.jar size : -1', 'INIT', 0, 'DOWNLOADING'),
      ...walk('resource', 'hdfs://nn/a b.jar(->/cache/10/a b.jar) size : 12', 'DOWNLOADING', 2, 'LOCALIZED'),
    ]);
    expect(report.timeInState[0].longest).toMatchObject({ id: 'hdfs://nn/a b.jar', ms: 2000 });
  });

  test('joins rotated files in any order, and keeps nodes apart', async () => {
    const [born, ready] = walk('application', appId(1), 'NEW', 0, 'INITING', 5, 'RUNNING');
    const other = walk('application', appId(1), 'NEW', 1, 'INITING', 3, 'RUNNING');
    const report = await replay([save([ready], 'a.log'), save(other, 'b.log'), save(gzipSync(born), 'a.log.1.gz')]);
    expect(report.timeInState).toMatchObject([{ state: 'INITING', count: 2, totalMs: 7000 }]);
  });

  test("does not take the end of a node's address for a rotation's number", async () => {
    const logs = [1, 2].map((n) =>
      save(walk('application', appId(1), 'NEW', n, 'INITING', 5, 'RUNNING'), `10.0.0.${n}`),
    );
    expect((await replay(logs)).machines.application.entities).toBe(2);
  });

  test('keeps line numbers across the pieces of a large file', async () => {
    const many = Array.from({ length: 400 }, (_, n) => healthyApplication(n + 1, n * 100)).flat();
    const report = await replayed([...many, 'Invalid event: KILL at NEW']);
    expect(report.transitions).toBe(many.length);
    expect(report.findings).toMatchObject([{ line: many.length + 1 }]);
  });

  test('says so when a file has no YARN lines', async () => {
    expect((await replayed(chatter(0, 60))).notes).toEqual([expect.stringContaining('no YARN state-change lines')]);
    await expect(replayed('')).rejects.toThrow(/no YARN state-change lines/);
  });

  test('refuses what it cannot read, by name', async () => {
    await expect(replay([join(dir, 'absent')])).rejects.toThrow(/absent: no such file/);
    await expect(replay([dir])).rejects.toThrow(/is a directory/);
    await expect(replayed(gzipSync(healthy.join('\n')).subarray(0, 200))).rejects.toThrow(/cut short/);
    await expect(replayed('x'.repeat(17 * 2 ** 20))).rejects.toThrow(/at most 16 MB/);
  });
});

describe('invalid events', () => {
  const exception = (event, state, className) => [
    `org.apache.hadoop.yarn.state.InvalidStateTransitionException: Invalid event: ${event} at ${state}`,
    '\tat org.apache.hadoop.yarn.state.StateMachineFactory.doTransition(StateMachineFactory.java:305)',
    `\tat org.apache.hadoop.yarn.server.${className}.handle(${className}.java:1)`,
  ];
  const complaint = (logger, text = "Can't handle this event at current state") => line(101, logger, text, 'ERROR');

  test('come with machine, state, event and history', async () => {
    const [finding, ...others] = await findingsOf([
      ...healthy,
      complaint('RMAppAttemptImpl', `App attempt: ${attemptId(1)} can't handle this event at current state`),
      ...exception('LAUNCHED', 'FINISHED', 'RMAppAttemptImpl'),
    ]);
    expect(others).toEqual([]);
    expect(finding).toMatchObject({ kind: 'invalid-event', line: healthy.length + 2, machine: 'app-attempt' });
    expect(finding).toMatchObject({ id: attemptId(1), state: 'FINISHED', event: 'LAUNCHED' });
    expect(finding.history.map(({ to }) => to)).toEqual(['SCHEDULED', 'LAUNCHED', 'RUNNING', 'FINISHED']);
  });

  test.each([
    ['rm-container', 'RMContainerImpl', containerId(1), `Invalid event START on container ${containerId(1)}`],
    ['rm-node', 'RMNodeImpl', 'node1:8041', 'Invalid event START on Node  node1:8041 oldState RUNNING'],
    ['application', 'ApplicationImpl', appId(9), `Application ${appId(9)} transitioned from RUNNING to null`],
  ])('of %s take their id from the line after the stack', async (machine, className, id, afterword) => {
    const lines = [complaint('x'), ...exception('START', 'RUNNING', className), line(101, 'x', afterword)];
    expect(await findingsOf(lines)).toMatchObject([{ machine, id, event: 'START', state: 'RUNNING' }]);
  });

  test('that name no entity are marked as a guess', async () => {
    const lines = [...healthy, complaint('rmapp.RMAppImpl'), ...exception('KILL', 'FINISHED', 'RMAppImpl')];
    expect(await findingsOf(lines)).toMatchObject([{ id: appId(1), guessed: true }]);
  });

  test('are not pinned on an entity from before a restart', async () => {
    const invalid = [complaint('rmapp.RMAppImpl'), ...exception('KILL', 'FINISHED', 'RMAppImpl')];
    const lines = [...healthy, 'STARTUP_MSG: Starting ResourceManager', ...invalid];
    expect(await findingsOf(lines)).toMatchObject([{ id: undefined, history: [], text: invalid[1] }]);
  });
});

describe('stuck entities', () => {
  const localizing = walk('container', containerId(7), 'NEW', 0, 'LOCALIZING');

  test('are those that wait while the log goes on', async () => {
    const lines = [...localizing, ...chatter(0, 1200)];
    expect(await findingsOf(lines)).toMatchObject([
      { kind: 'stuck', line: 1, state: 'LOCALIZING', text: localizing[0] },
    ]);
    expect(await findingsOf(lines, { stuckAfterMs: 1_300_000 })).toEqual([]);
  });

  test('include a wait that was given up, but not one that was answered', async () => {
    const until = (state) => walk('container', containerId(7), 'NEW', 0, 'LOCALIZING', 3600, state);
    expect(await findingsOf(until('KILLING'))).toMatchObject([{ kind: 'stuck' }]);
    expect(await findingsOf(until('SCHEDULED'))).toEqual([]);
  });

  test('are reported once for an application and its attempt', async () => {
    const waiting = [
      ...walk('app', appId(1), 'NEW', 0, 'ACCEPTED'),
      ...walk('attempt', attemptId(1), 'NEW', 0, 'SCHEDULED'),
    ];
    expect(await findingsOf([...waiting, ...chatter(0, 1200)])).toMatchObject([{ machine: 'app-attempt' }]);
  });

  test('are not concluded from a silence, a restart or an unknown state', async () => {
    const silent = await replayed([...localizing, ...chatter(3600, 7200)]);
    expect(silent).toMatchObject({ findings: [], openWaits: [{ id: containerId(7), ms: 7_200_000 }] });
    expect(await findingsOf([...localizing, 'STARTUP_MSG: Starting NodeManager', ...chatter(0, 1200)])).toEqual([]);
    expect(await findingsOf([...walk('container', containerId(7), 'NEW', 0, 'QUEUED'), ...chatter(0, 1200)])).toEqual(
      [],
    );
  });
});

describe('repeated completions', () => {
  const late = (seconds) =>
    line(seconds, 'AbstractYarnScheduler', `Container ${containerId(1)} completed with event FINISHED, but …`);

  test('begin with the third report, and copies of a line do not count', async () => {
    expect(await findingsOf([...healthy, late(101), late(101)])).toEqual([]);
    expect(await findingsOf([...healthy, late(101), late(102), late(103)])).toMatchObject([
      { kind: 'repeated-completion', message: expect.stringContaining('4 times') },
    ]);
  });

  test('include a container that ends twice', async () => {
    const again = walk('rmContainer', containerId(1), 'RUNNING', 120, 'COMPLETED');
    expect(await findingsOf([...healthy, ...again])).toMatchObject([{ kind: 'repeated-completion' }]);
  });
});

test.each([
  `{ hdfs://nn/a.jar, 17, FILE, null } failed for ${containerId(1)} : File does not exist`,
  '{ hdfs://nn/a.jar, 17, FILE, null } failed: File does not exist',
  'DEBUG: FAILED { hdfs://nn/a.jar, 17, FILE, null }, File does not exist',
  `Failed to download resource { { hdfs://nn/a.jar, 17, FILE, null },pending,[(${containerId(1)})],5,DOWNLOADING} File does not exist`,
])('a failed download is one finding: %s', async (message) => {
  const findings = await findingsOf([
    line(1, 'ResourceLocalizationService', message, 'WARN'),
    ...walk('resource', 'hdfs://nn/a.jar(->/cache/a.jar)', 'DOWNLOADING', 1, 'FAILED'),
    ...walk('container', containerId(1), 'LOCALIZING', 1, 'LOCALIZATION_FAILED'),
  ]);
  expect(findings).toMatchObject([
    { kind: 'failed-download', message: 'Could not download hdfs://nn/a.jar: File does not exist' },
  ]);
});

test('a master that could not be launched is one finding, however often the log quotes it', async () => {
  const error = `Error launching ${attemptId(1)}. Got exception: java.net.ConnectException: Connection refused`;
  const first = line(2, 'amlauncher.AMLauncher', error);
  const findings = await findingsOf([
    ...walk('attempt', attemptId(1), 'NEW', 0, 'ALLOCATED'),
    `${first}\r`,
    line(3, 'RMAppImpl', `Application ${appId(1)} failed 1 times due to ${error}`),
  ]);
  expect(findings).toMatchObject([
    { kind: 'failed-launch', id: attemptId(1), line: 2, text: first, history: [{ to: 'ALLOCATED' }] },
  ]);
  expect(findings[0].message).toMatch(/: java.net.ConnectException: Connection refused$/);
});

test('cuts, copies and swaps in a healthy log are never findings', async () => {
  const busy = inTimeOrder(Array.from({ length: 60 }, (_, n) => healthyApplication(n + 1, n * 40)).flat());
  const position = fc.nat(busy.length - 1);
  const damages = fc.oneof(
    fc.tuple(position, fc.nat(300)).map(
      ([at, count]) =>
        (lines) =>
          lines.toSpliced(at, count),
    ),
    fc.tuple(position, fc.nat(50)).map(
      ([at, count]) =>
        (lines) =>
          lines.toSpliced(at, 0, ...lines.slice(at, at + count)),
    ),
    fc.tuple(position, fc.nat(30)).map(
      ([at, count]) =>
        (lines) =>
          lines.toSpliced(at, count, ...lines.slice(at, at + count).reverse()),
    ),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(damages, { minLength: 1, maxLength: 3 }), async (changes) => {
      const lines = changes.reduce((damaged, change) => change(damaged), busy);
      expect(await replayed(lines)).toMatchObject({ transitions: lines.length, findings: [] });
    }),
    { seed: 5, numRuns: 200 },
  );
});

test('the command exits with 1 on a finding, and log text cannot drive the terminal', () => {
  const run = (...args) =>
    spawnSync(process.execPath, ['dist/bin/yarnlet.js', 'replay', ...args], { encoding: 'utf8' });
  const failed = run(save([line(1, 'x', '{ hdfs://nn/\x1b[2J.jar, 1, FILE, null } failed: gone')]));
  expect(failed).toMatchObject({ status: 1, stdout: expect.stringContaining('\\u{1b}[2J.jar') });
  const fine = run(save(healthy), '--json');
  expect([fine.status, JSON.parse(fine.stdout).transitions]).toEqual([0, healthy.length]);
});
