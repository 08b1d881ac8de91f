// A client that is killed cannot remove what it staged on HDFS. The directory's name lets a later client see that it is gone.
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../cache/disk/files.ts';
import { hasEnded } from '../../hadoop/wire/convert/reports.ts';
import type { ApplicationId } from '../../records/ids.ts';
import { stagingRoot } from './hdfs-paths.ts';
import type { RemoteSettings } from './settings.ts';
import { type WebFileStatus, WebHdfs } from './web-hdfs.ts';
import { isUnknownApplication, type YarnClient } from './yarn-client.ts';

/** The 1 is this format's version. Any other name is left alone. */
const NAME = /^(application_\d+_\d+)\.1\.(\w+)\.(\w+)\.([1-9]\d*)$/;
/** A ResourceManager hears of an application only once its files are staged, which is taken never to last this long. */
const LONGEST_STAGING_MS = 24 * 3_600_000;
/** The most that removal may delay a client's end. What is left is for the next client. */
const GRACE_MS = 2000;

const digest = (parts: unknown[]): string => createHash('sha256').update(parts.join()).digest('hex').slice(0, 16);

/** Several YARN clusters may share one HDFS, and each knows only its own applications. */
const clusterId = ({ clientEndpoints }: RemoteSettings): string =>
  digest(clientEndpoints.map(({ host, port }) => `${host}:${port}`).sort());

/** The same for two processes only if a process id means the same to both. A host name alone does not show that. */
function machineId(): string {
  try {
    const parts =
      process.platform === 'linux'
        ? [readFileSync('/proc/sys/kernel/random/boot_id'), readlinkSync('/proc/self/ns/pid')]
        : [...new Set(Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ mac }) => mac)))].sort();
    return digest([hostname(), ...parts]);
  } catch {
    return digest([Math.random()]);
  }
}

export const stagingName = (id: ApplicationId, settings: RemoteSettings): string =>
  [id, 1, clusterId(settings), machineId(), process.pid].join('.');

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (failure) {
    return codeOf(failure) !== 'ESRCH';
  }
}

async function isAbandoned(directory: WebFileStatus, settings: RemoteSettings, yarn: YarnClient): Promise<boolean> {
  const [, id, cluster, machine, pid] = NAME.exec(directory.pathSuffix) ?? [];
  if (!id) return false;
  const isOfThisMachine = machine === machineId();
  if (isOfThisMachine && !isRunning(Number(pid))) return true;
  try {
    return hasEnded(await yarn.application(id));
  } catch (failure) {
    const isOld = Date.now() - directory.modificationTime > LONGEST_STAGING_MS;
    return isUnknownApplication(failure) && isOld && !isOfThisMachine && cluster === clusterId(settings);
  }
}

/** Starts to remove this user's abandoned staging, and gives the way to stop. No job waits for it, or fails by it. */
export function removeAbandoned(settings: RemoteSettings, yarn: YarnClient): () => Promise<void> {
  const stopping = new AbortController();
  async function remove(): Promise<void> {
    if (settings.filesystem.protocol === 'file:') return;
    const { filesystem, path } = await stagingRoot(settings);
    const once = { ...settings, filesystem: new URL(filesystem), chosenRetry: { maxWaitMs: 0 } };
    const hdfs = new WebHdfs(once, { signal: stopping.signal });
    for (const directory of await hdfs.list(path)) {
      stopping.signal.throwIfAborted();
      if (await isAbandoned(directory, settings, yarn))
        await hdfs.remove(`${path}/${directory.pathSuffix}`).catch(String);
    }
  }
  const removing = remove().catch(() => {});
  return async () => {
    await Promise.race([removing, sleep(GRACE_MS, undefined, { ref: false })]);
    stopping.abort();
  };
}
