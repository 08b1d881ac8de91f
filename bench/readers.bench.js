// Does each reader grow with its input and no faster? Each reads an input of the usual size and one ten times as large,
// in processes of their own, and what it finds is checked. The larger may take 15 times the CPU time. It may take twice
// the peak memory if the reader streams, and 10 times if the reader keeps something of each application, task or key.
// The row for zstd needs the `zstd` command. Usage: node bench/readers.bench.js [PATTERN]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { appId, healthyApplication } from '../test/replay/log-lines.js';
import { historyEvents, jhist, START, spark, summary, xml } from '../test/simulate/histories.js';
import { report, times } from './measure.js';

const [GROWS, STREAMS, KEEPS] = [1 / 15, 1 / 2, 1 / 10];
const pattern = new RegExp(process.argv[2] ?? '');
const READ_ALONE = fileURLToPath(new URL('read-alone.js', import.meta.url));

/** Writes a piece for each number from 1 to `count`, between `head` and `tail`. */
const pieces =
  (piece, head = '', tail = '') =>
  (path, count) => {
    const descriptor = openSync(path, 'w');
    writeSync(descriptor, head);
    for (let n = 1; n <= count; n++) writeSync(descriptor, `${piece(n)}\n`);
    writeSync(descriptor, tail);
    closeSync(descriptor);
  };

const metrics = (n) => times(25, (id) => ({ ID: id, Name: `internal.metrics.metric${id}`, Update: n * id, Value: n }));
const eventLog = pieces(
  (n) => (n % 1000 === 0 ? `${spark.added(n, n / 100)}\n` : '') + spark.taskEnd(n / 100, { Accumulables: metrics(n) }),
  `${spark.start(1, 0)}\n`,
  spark.end(86_400),
);

function zstdEventLog(path, count) {
  eventLog(`${path}.plain`, count);
  execFileSync('zstd', ['-1', '--quiet', '--rm', `${path}.plain`, '-o', path]);
}

const history = (encoding, n, tasks) =>
  jhist[encoding](historyEvents(n, n * 10, Array(tasks).fill(['MAP', 7, 17]), { values: times(30, (k) => k * 1e6) }));

const directoryOf = (content) => (path, count) => {
  mkdirSync(path);
  for (let n = 1; n <= count; n++) writeFileSync(join(path, `file${n}`), content(n));
};

const restApp = (n) => ({
  ...{ id: appId(n), name: `job${n}`, user: 'ann', queue: 'etl', memorySeconds: 120_000, vcoreSeconds: 117 },
  ...{ startedTime: START + n * 1000, launchTime: START + n * 1000, finishedTime: START + n * 1000 + 60_000 },
});
const dynoYarnApp = (n) => ({
  ...{ appId: appId(n), submitTime: START + n * 1000, amResourceRequest: { memoryMB: 2048, vcores: 1 } },
  resourceRequestSpecs: [{ runtimes: times(10, (k) => k * 1000 + n), resource: { memoryMB: 1024, vcores: 1 } }],
});

const LINES_EACH = healthyApplication(1, 0).length;
const wrapped = (wrap) =>
  pieces((n) =>
    healthyApplication(n, n * 100)
      .map(wrap)
      .join('\n'),
  );
const log4Json = (text) => {
  const [, date, level, name, message] = text.match(/^(\S+ \S+) (\w+) (\S+): (.*)/);
  return JSON.stringify({ name, date, level, thread: 'main', message });
};

const queueKeys = (count) =>
  [['queues', times(count, (n) => `q${n}`).join()], ...times(count, (n) => [`q${n}.capacity`, '1w'])].map(
    ([key, value]) => [`yarn.scheduler.capacity.root.${key}`, value],
  );
const queuesAs = (form) => (path, count) => writeFileSync(path, form(queueKeys(count)));

/** `[name, reader, usual size, its unit, what is found for each unit, the target for memory, write]` */
const ROWS = [
  ['ApplicationSummary lines', 'workload', 20_000, 'applications', 4, KEEPS, pieces((n) => summary(n, n))],
  [
    'REST XML',
    'workload',
    10_000,
    'applications',
    1,
    KEEPS,
    pieces((n) => xml({ app: restApp(n) }), '<apps>', '</apps>'),
  ],
  ['Spark event log', 'workload', 20_000, 'tasks', 1 / 1000, STREAMS, eventLog],
  ['Spark event log in zstd', 'workload', 20_000, 'tasks', 1 / 1000, STREAMS, zstdEventLog],
  [
    ...['directory of Spark event logs', 'workload', 1000, 'files', 1, KEEPS],
    directoryOf((n) => [spark.start(n, n), spark.added(1, n + 5), spark.end(n + 60)].join('\n')),
  ],
  ...['json', 'binary'].map((encoding) => [
    ...[`.jhist in ${encoding}`, 'workload', 5000, 'tasks', 1, KEEPS],
    (path, count) => writeFileSync(path, history(encoding, 1, count)),
  ]),
  ['directory of .jhist files', 'workload', 300, 'files', 10, STREAMS, directoryOf((n) => history('binary', n, 10))],
  ['SWIM', 'workload', 25_000, 'jobs', 2, STREAMS, pieces((n) => `job${n}\t${n}\t1\t${n}\t${n}\t${n}`)],
  ['DynoYARN', 'workload', 20_000, 'applications', 10, STREAMS, pieces((n) => JSON.stringify(dynoYarnApp(n)))],
  ['Log4Json', 'log', 3000, 'applications', LINES_EACH, STREAMS, wrapped(log4Json)],
  [
    'journald',
    'log',
    3000,
    'applications',
    LINES_EACH,
    STREAMS,
    wrapped((text) => `Mar 01 10:00:00 rm yarn[7]: ${text}`),
  ],
  [
    "Ambari's text",
    'configuration',
    500,
    'queues',
    1,
    KEEPS,
    queuesAs((keys) => keys.map((key) => key.join('=')).join('\n')),
  ],
  [
    ...["EMR's classifications", 'configuration', 500, 'queues', 1, KEEPS],
    queuesAs((keys) =>
      JSON.stringify([{ Classification: 'capacity-scheduler', Properties: Object.fromEntries(keys) }]),
    ),
  ],
];

const dir = mkdtempSync(join(tmpdir(), 'yarnlet-bench-'));
try {
  for (const [name, reader, usual, unit, each, memoryTarget, write] of ROWS.filter(([name]) => pattern.test(name))) {
    const [small, large] = [usual, usual * 10].map((count) => {
      const path = join(dir, 'input');
      write(path, count);
      const run = JSON.parse(execFileSync(process.execPath, [READ_ALONE, reader, path]));
      rmSync(path, { recursive: true });
      assert.equal(run.found, count * each, name);
      return run;
    });
    const [size, peer] = [`${usual * 10} ${unit}`, `itself on ${usual}`];
    report({ name: `${name}, ${size}, CPU`, peer, ours: large.ms, theirs: small.ms, unit: 'ms', target: GROWS });
    report({
      name: `${name}, ${size}, peak`,
      peer,
      ours: large.peak,
      theirs: small.peak,
      unit: 'MB',
      target: memoryTarget,
    });
  }
} finally {
  rmSync(dir, { recursive: true });
}
