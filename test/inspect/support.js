import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { filter, firstValueFrom, skip } from 'rxjs';
import { onTestFinished } from 'vitest';
import { createCluster } from '../../src/api/index.ts';
import { eventually, serve, tempDir } from '../host/support.js';

export const BIN = fileURLToPath(new URL('../../dist/bin/yarnlet.js', import.meta.url));

/** What a viewer page carries. */
export const dataOf = (html) =>
  JSON.parse(gunzipSync(Buffer.from(/type="application\/gzip">([^<]*)/.exec(html)[1], 'base64')));

/** A lifecycle's step, as a log might tell of it. */
export const stepped = (address, type, before, value, more = {}) => ({
  type: 'stepped',
  at: 0,
  from: 'client',
  address,
  kind: 'container',
  message: { type },
  before,
  snapshot: { status: 'active', value },
  ...more,
});

export async function testCluster(options) {
  const cluster = await createCluster({ logDir: tempDir(), ...options });
  onTestFinished(() => cluster.stop());
  return cluster;
}

/** YARN-539's race: two containers wait for one download, it fails, and only then do they release it. */
export async function loseTheRace(cluster) {
  const requests = cluster.events$.pipe(
    filter(({ kind, message }) => kind === 'localized-resource' && message?.type === 'REQUEST'),
  );
  const bothWait = firstValueFrom(requests.pipe(skip(1)));
  const { origin } = await serve((_, response) => bothWait.then(() => response.writeHead(404).end()));
  return cluster.submit({ command: ['true'], count: 2, files: [`${origin}/job.jar`] });
}

/** Starts the command, and gives what it has printed so far and a way to wait for more. */
export function startCommand(args) {
  const child = spawn(process.execPath, [BIN, ...args]);
  const exited = once(child, 'close').then(([code]) => code);
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (chunk) => {
      printed[name] += chunk;
    });
  }
  onTestFinished(() => {
    child.kill('SIGKILL');
    return exited;
  });
  const says = (pattern) =>
    eventually(() => {
      const match = pattern.exec(printed.stderr);
      if (!match) throw new Error(`No ${pattern} in: ${printed.stderr}`);
      return match[1];
    });
  return { child, exited, printed, says };
}
