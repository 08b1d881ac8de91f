// Starts `yarnlet up` as a user would, and runs unmodified peers against it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { runJava } from '../peers/index.js';
import { sparkEnvironment } from './spark.js';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const yarnlet = here('../../dist/bin/yarnlet.js');

/** Only ends what hangs, and before the test's own timeout, so that there is output to show. */
const PATIENCE_MS = Number(process.env.YARNLET_INTEROP_PATIENCE_MS ?? 300_000);

/** Gives what `check` returns, as soon as that is truthy. */
export const until = (check) => vi.waitUntil(check, { timeout: PATIENCE_MS, interval: 100 });

async function readiness(stream) {
  for await (const line of createInterface(stream)) return JSON.parse(line);
  throw new Error('yarnlet up ended before it was ready.');
}

export async function startCluster(...args) {
  const directory = await mkdtemp(join(tmpdir(), 'yarnlet-interop-'));
  const state = join(directory, 'state');
  const child = spawn(yarnlet, ['up', '--json', '--state', state, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const ready = await readiness(child.stdout);
  const env = { ...sparkEnvironment(), ...ready.environment };

  async function rest(path, method = 'GET', body = undefined) {
    const headers = { authorization: `Bearer ${ready.token}`, 'content-type': 'application/json' };
    const response = await fetch(new URL(path, ready.url), { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  return {
    ...ready,
    directory,
    env,
    rest,
    spawn: ([command, ...rest]) => spawn(command, rest, { env, cwd: directory }),
    /** Runs a class as the `hadoop` and `yarn` scripts do: with the configuration first on the class path. */
    async java(mainClass, args, classpath = []) {
      const options = { classpath: [ready.confDir, ...classpath], env, cwd: directory, timeout: PATIENCE_MS };
      const result = await runJava(mainClass, args, options);
      return { ...result, output: result.stdout + result.stderr };
    },
    /** Submits an application that holds an ApplicationMaster's container and does nothing. Gives its id. */
    async occupy(submission = {}) {
      const { 'application-id': id } = await rest('/ws/v1/cluster/apps/new-application', 'POST');
      const spec = { commands: { command: 'sleep 3600' } };
      await rest('/ws/v1/cluster/apps', 'POST', { 'application-id': id, 'am-container-spec': spec, ...submission });
      await until(async () => (await rest(`/yarnlet/v1/apps/${id}/containers`)).container.length > 0);
      return id;
    },
    applicationNamed: async (name) => (await rest('/ws/v1/cluster/apps')).apps.app?.find((app) => app.name === name),
    /** The end of a client's output and of every container's, to show beside a failure. */
    async story(output) {
      const entries = await readdir(join(state, 'logs'), { recursive: true, withFileTypes: true });
      const files = entries
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath ?? entry.path, entry.name));
      const tails = files.map(async (file) => `==> ${file}\n${(await readFile(file, 'utf8')).slice(-2000)}`);
      return [...(await Promise.all(tails)), '==> the client', output.slice(-8000)].join('\n');
    },
    async stop() {
      child.kill();
      await closed;
      await rm(directory, { recursive: true });
    },
  };
}
