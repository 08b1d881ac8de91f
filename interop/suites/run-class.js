// Runs one test class in a JVM of its own, as its project's build does, on Hadoop's MiniYARNCluster or on ours.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, open, readFile, rm, writeFile } from 'node:fs/promises';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { configurationXml } from '../../dist/hadoop/config/write-xml.js';
import { yarnlet } from '../up/cluster.js';
import { writeJavaHome } from './jvm.js';

/** Surefire's limit on a class, in both projects. */
const CLASS_LIMIT_MS = 900_000;

const ON_LOOPBACK = ['resourcemanager', 'nodemanager', 'timeline-service'].map((daemon) => [
  `yarn.${daemon}.hostname`,
  '127.0.0.1',
]);

const properties = (target) =>
  Object.entries({
    'hadoop.log.dir': join(target, 'log'),
    'hadoop.tmp.dir': join(target, 'tmp'),
    'test.build.dir': join(target, 'test-dir'),
    'test.build.data': join(target, 'test-dir'),
    'test.build.classes': join(target, 'test-classes'),
    'java.io.tmpdir': join(target, 'tmp'),
    'java.net.preferIPv4Stack': true,
    'tez.hadoop.version': '3.4.2',
  }).map(([key, value]) => `-D${key}=${value}`);

/** Hadoop's NodeManager leaves containers running when its JVM ends. */
async function killJvmsOf(home) {
  const { stdout } = await promisify(execFile)('ps', ['-Aww', '-o', 'pid=,args='], { maxBuffer: 2 ** 28 });
  for (const line of stdout.split('\n').filter((line) => line.includes(`-Dyarnlet.suites.home=${home} `))) {
    try {
      process.kill(Number.parseInt(line, 10), 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}

/** A test that never ended has failed. A failure with no test's name is that of the class's set-up or tear-down. */
function readReport(text) {
  const tests = {};
  let failure;
  for (const [event, name, at, encoded] of text.match(/.+/g)?.map((line) => line.split('\t')) ?? []) {
    const detail = Buffer.from(encoded, 'base64').toString().slice(0, 2000);
    const test = tests[name];
    if (event === 'started') tests[name] = { outcome: 'unfinished', at: Number(at) };
    else if (!test) failure ??= detail;
    else if (event !== 'ended') Object.assign(test, { outcome: event, failure: test.failure ?? detail });
    else Object.assign(test, { outcome: test.outcome.replace('unfinished', 'passed'), ms: at - test.at });
  }
  return { tests, failure };
}

/** The shell's `times` ends with the user and system time of the processes that were waited for. */
const cpuMsOf = (times) =>
  [...times.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2).reduce((sum, [, m, s]) => sum + Math.round(m * 60e3 + s * 1e3), 0);

/** With `dropIn`, the paths of our classes, it runs on yarnlet. The JVM's output goes to the file `log`. */
export async function runClass(installed, className, { dropIn, log, only = [], patience = 1, flags, keepFiles }) {
  const directory = await mkdtemp(join(tmpdir(), 'suite-'));
  const [target, home, report] = ['target', 'jdk', 'report'].map((name) => join(directory, name));
  const classes = join(target, 'test-classes');
  for (const name of ['test-classes', 'test-dir', 'tmp']) await mkdir(join(target, name), { recursive: true });
  await writeFile(join(classes, 'yarn-site.xml'), configurationXml(ON_LOOPBACK));
  await writeFile(report, '');
  await writeJavaHome(home, installed, flags);

  const CLASSPATH = [dropIn ?? [], installed.miniCluster, classes, installed.runner].flat().join(':');
  const env = { ...process.env, CLASSPATH, JAVA_HOME: home, MALLOC_ARENA_MAX: '4', YARNLET_BIN: yarnlet };
  const java = [join(home, 'bin/java'), '-Xmx2048m', ...properties(target), 'RunTests', report, patience, className];
  const output = await open(log, 'w');
  const started = performance.now();
  const child = spawn('sh', ['-c', '"$@"; times >times', 'sh', ...java, ...only], {
    cwd: directory,
    env,
    stdio: ['ignore', output.fd, output.fd],
  });
  const limit = setTimeout(() => killJvmsOf(home), CLASS_LIMIT_MS * patience);
  await once(child, 'exit');
  const ms = Math.round(performance.now() - started);
  clearTimeout(limit);
  await Promise.all([killJvmsOf(home), output.close()]);
  const cpuMs = cpuMsOf(await readFile(join(directory, 'times'), 'utf8'));
  const result = { ms, cpuMs, load: loadavg()[0], ...readReport(await readFile(report, 'utf8')) };
  if (keepFiles) return { ...result, directory };
  await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  return result;
}
