// Where the installed peers are, and how to run Java against them.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { cacheDir, hadoopVersion } from './install.js';

const hadoopDirectory = join(cacheDir, `hadoop-${hadoopVersion}`);

/** Every Hadoop jar: clients, ResourceManager, NodeManager, HDFS, the mini clusters, MapReduce, distributed shell. */
export const hadoopClasspath = join(hadoopDirectory, '*');

export function hadoopJar(artifact) {
  const pattern = new RegExp(`^${artifact}-[\\d.]+\\.jar$`);
  return join(
    hadoopDirectory,
    readdirSync(hadoopDirectory).find((name) => pattern.test(name)),
  );
}

export const python = join(cacheDir, 'venv/bin/python');

export function sparkHome() {
  const [version] = readdirSync(join(cacheDir, 'venv/lib'));
  return join(cacheDir, 'venv/lib', version, 'site-packages/pyspark');
}

/** These JVMs live for seconds, so they are set to start fast, not to run fast. */
export const FAST_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'];

/** Hadoop's web servers reach into java.lang by reflection. */
const OPENS = '--add-opens=java.base/java.lang=ALL-UNNAMED';

/** Waits for a child process, and gives its exit code and all that it printed. */
export async function finished(child) {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** Compiles source files together, once per content, and gives the directory of their classes. */
export async function compileJava(files, classpath = hadoopClasspath) {
  const digest = createHash('sha256').update(classpath);
  for (const file of files) digest.update(await readFile(file));
  const classes = join(cacheDir, `classes-${digest.digest('hex').slice(0, 16)}`);
  if (existsSync(classes)) return classes;
  const staging = await mkdtemp(`${classes}-`);
  const flags = FAST_JVM.map((flag) => `-J${flag}`);
  const { code, stderr } = await finished(
    spawn('javac', [...flags, '-proc:none', '-cp', classpath, '-d', staging, ...files]),
  );
  // Another test file may have compiled the same meanwhile.
  if (code === 0) await rename(staging, classes).catch(() => {});
  await rm(staging, { recursive: true, force: true });
  if (existsSync(classes)) return classes;
  throw new Error(stderr);
}

/** Starts a JVM with `classpath` ahead of Hadoop's jars. The other options are those of `spawn`. */
export function startJava(mainClass, args = [], { classpath = [], flags = [], ...options } = {}) {
  const path = [...classpath, hadoopClasspath].join(':');
  return spawn('java', [...FAST_JVM, OPENS, ...flags, '-cp', path, mainClass, ...args], options);
}

export const runJava = (mainClass, args, options) => finished(startJava(mainClass, args, options));
