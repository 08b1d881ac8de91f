import { readFileSync } from 'node:fs';
import { filter, firstValueFrom } from 'rxjs';
import { expect, onTestFinished } from 'vitest';
import { createCluster } from '../../src/api/index.ts';
import { tempDir } from '../host/support.js';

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
