import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { filter, firstValueFrom } from 'rxjs';
import { expect, onTestFinished } from 'vitest';
import { createCluster } from '../../src/api/index.ts';
import { eventually, tempDir } from '../host/support.js';

/** A cluster that stops with the test, and must not have met an invalid event or broken an invariant by then. */
export async function testCluster(options = {}) {
  const cluster = await createCluster({ logDir: tempDir(), ...options });
  let broken = [];
  const { stop } = cluster;
  cluster.stop = async () => {
    broken = [...broken, ...(await cluster.checkInvariants())];
    await stop.call(cluster);
  };
  onTestFinished(async () => {
    await cluster.stop();
    expect(broken).toEqual([]);
    expect(cluster.counts().invalidEvents).toBe(0);
  });
  return cluster;
}

/** One that is also held to the specification. */
export const specifiedCluster = (options) => testCluster({ specification: true, ...options });

export const sh = (script, ...args) => ['sh', '-c', script, 'sh', ...args];
export const stdoutOf = ({ logDir }) => readFileSync(`${logDir}/stdout`, 'utf8');

/** Resolves with the next step in which an actor takes this message. Call it before that can happen. */
export const nextStep = (cluster, type, matches = () => true) =>
  firstValueFrom(cluster.events$.pipe(filter((event) => event.message?.type === type && matches(event))));

/** Resolves with the next container whose process has started, and whose node has said so. */
export async function nextRunning(cluster) {
  const { message } = await nextStep(cluster, 'PROCESS_STARTED');
  return cluster.host.containers.get(message.containerId).container;
}

/** Blocks the first time that it runs, and succeeds at once after that. */
export function blockingOnce() {
  const mark = `${tempDir()}/ran`;
  return { mark, command: sh('[ -e "$1" ] || { : > "$1"; exec sleep 600; }', mark) };
}

const BIN = fileURLToPath(new URL('../../dist/bin/yarnlet.js', import.meta.url));

/** A directory with these files. One that starts with `#!` is executable. */
export function project(files = {}) {
  const directory = tempDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(`${directory}/${name}`), { recursive: true });
    writeFileSync(`${directory}/${name}`, content, { mode: `${content.slice(0, 2)}` === '#!' ? 0o755 : 0o644 });
  }
  return directory;
}

/** Runs a line of shell, in which `yarnlet` is the command and has a temporary directory of its own. */
export function shell(line, cwd = tempDir(), { args = [], temp = tempDir() } = {}) {
  const commands = project({ yarnlet: `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n` });
  const env = { ...process.env, TMPDIR: temp, PATH: `${commands}:${process.env.PATH}` };
  const child = spawn('bash', ['-c', line, 'bash', ...args], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
    ([[code], stdout, stderr]) => ({ code, stdout, stderr, temp, results: /^Results: (.*)/m.exec(stderr)?.[1] }),
  );
  return Object.assign(ended, { child });
}

/** Every file beneath a directory, with its text. A directory that is empty has `/`. */
export function filesIn(directory) {
  if (directory === undefined) return {};
  const entries = readdirSync(directory, { recursive: true }).flatMap((name) => {
    const path = `${directory}/${name}`;
    if (!statSync(path).isDirectory()) return [[name, readFileSync(path, 'latin1')]];
    return readdirSync(path).length === 0 ? [[name, '/']] : [];
  });
  return Object.fromEntries(entries);
}

export async function blockedJob(cluster, options) {
  const { mark, command } = blockingOnce();
  const job = cluster.submit({ command, ...options });
  const container = await nextRunning(cluster);
  await eventually(() => expect(existsSync(mark)).toBe(true));
  return { job, container };
}
