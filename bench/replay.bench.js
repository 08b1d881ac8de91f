// `yarnlet replay` on a 1 GB ResourceManager log, against a process that only counts its lines with `readline`.
// The log has the proportions of a real one: a state change in every fifth line, and 250 bytes a line.
// Memory is the peak of each process on that log, against the peak on a tenth of it; the live entities are the same.
import { execFileSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { appId, attemptId, containerId, line, walk } from '../test/replay/log-lines.js';
import { race, report } from './measure.js';
import { peakMegabytes } from './peak-memory.js';

const SCHEDULER = 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity';
const CONTAINERS_PER_APPLICATION = 50;

function application(n, t) {
  const lines = [
    ...walk('app', appId(n), 'NEW', t, 'NEW_SAVING', t, 'SUBMITTED', t, 'ACCEPTED', t, 'RUNNING'),
    ...walk(
      'attempt',
      attemptId(n),
      'NEW',
      t,
      'SUBMITTED',
      t,
      'SCHEDULED',
      t,
      'ALLOCATED',
      t,
      'LAUNCHED',
      t,
      'RUNNING',
    ),
  ];
  const states = ['NEW', 'ALLOCATED', 'ACQUIRED', 'RUNNING', 'COMPLETED'];
  for (let step = 1; step < states.length; step++) {
    for (let k = 1; k <= CONTAINERS_PER_APPLICATION; k++) {
      const usage = `usedCapacity=0.${k} absoluteUsedCapacity=0.${n} used=<memory:${k * 1024}, vCores:${k}>`;
      const noise = line(
        t + step,
        `${SCHEDULER}.ParentQueue`,
        `assignedContainer container=${containerId(n, k)} ${usage} cluster=<memory:8192000, vCores:8000>`,
      );
      lines.push(
        ...walk('rmContainer', containerId(n, k), states[step - 1], t + step, states[step]),
        ...Array(4).fill(noise),
      );
    }
  }
  lines.push(
    ...walk('attempt', attemptId(n), 'RUNNING', t + 5, 'FINISHED'),
    ...walk('app', appId(n), 'RUNNING', t + 5, 'FINISHED'),
  );
  return `${lines.join('\n')}\n`;
}

function writeLog(file, bytes) {
  const descriptor = openSync(file, 'w');
  for (let n = 1, written = 0; written < bytes; n++) written += writeSync(descriptor, application(n, n * 5));
  closeSync(descriptor);
  return file;
}

const READLINE = `let lines = 0;
  require('readline').createInterface({ input: require('fs').createReadStream(process.argv[1]), crlfDelay: Infinity })
    .on('line', () => lines++).on('close', () => console.log(lines));`;
const node = (...args) => execFileSync(process.execPath, args);
const replay = (log) => peakMegabytes('replay', log).peak;

const dir = mkdtempSync(join(tmpdir(), 'yarnlet-bench-'));
try {
  const log = writeLog(join(dir, 'large.log'), 2 ** 30);
  let peak;
  const times = await race({ ours: () => (peak = replay(log)), theirs: () => node('-e', READLINE, log), rounds: 3 });
  report({ name: 'replay, 1 GB log', peer: 'readline', ...times, target: 1 });
  const theirs = replay(writeLog(join(dir, 'small.log'), 2 ** 30 / 10));
  report({
    name: 'replay, peak memory on 1 GB',
    peer: 'itself on 100 MB',
    ours: peak,
    theirs,
    unit: 'MB',
    target: 1 / 1.5,
  });
} finally {
  rmSync(dir, { recursive: true });
}
