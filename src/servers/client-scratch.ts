import { mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { PRIVATE_DIRECTORY, removeTree } from '../cache/disk/files.ts';
import { visitTree } from '../cache/disk/tree.ts';
import type { NodePorts } from '../hosts/live/node-ports.ts';
import type { ApplicationId } from '../records/ids.ts';

/** Of an application's staged files, its aggregated logs or its MapReduce history. */
const OF_APPLICATION = /\/(?:application|job)(_\d+_\d+)[^/]*$/;
/** These serve an application that has ended too. */
const OF_RESULTS = /^\/(aggregated-logs|history)\//;

interface Stored {
  readonly ids: ReadonlySet<ApplicationId>;
  readonly unfinished: ReadonlySet<ApplicationId>;
}

/** Keeps only what the stored applications may still need. What names none stays as long as any is unfinished. */
async function prune(staging: string, { ids, unfinished }: Stored): Promise<void> {
  const needless: string[] = [];
  const skip = (path: string): boolean => {
    const [, number] = OF_APPLICATION.exec(path.slice(staging.length)) ?? [];
    const isResult = OF_RESULTS.test(`${path.slice(staging.length)}/`);
    const isSettled = number !== undefined || (!isResult && path !== staging && unfinished.size === 0);
    if (isSettled && !(isResult ? ids : unfinished).has(`application${number}`)) needless.push(path);
    return isSettled;
  };
  await visitTree(staging, () => {}, { skip }).catch(() => {});
  for (const path of needless) await removeTree(path);
}

/**
 * Makes the places, with paths that need no quoting, that a client's environment and submissions name. Under a state
 * directory they are the same at each start, and what was staged outlives a crash, since a new attempt needs it.
 * `lastingName` is for a link to them, which is needed if that directory's own path will not do.
 */
export function makeClientScratch({ scratchDir, storeDir }: NodePorts, lastingName: string) {
  const real = storeDir === undefined ? `${scratchDir}/@clients` : `${realpathSync.native(storeDir)}/clients`;
  const isPlain = storeDir === undefined || dirname(real) === dirname(scratchDir);
  const root = isPlain ? real : `${dirname(scratchDir)}/yarnlet-clients-${lastingName}`;
  const clear = (): void => {
    for (const name of ['spark', 'client.token']) rmSync(`${real}/${name}`, { recursive: true, force: true });
    if (!isPlain) rmSync(root, { force: true });
  };
  clear();
  for (const name of ['staging', 'spark']) mkdirSync(`${real}/${name}`, { recursive: true, mode: PRIVATE_DIRECTORY });
  if (!isPlain) symlinkSync(real, root);
  return {
    stagingDir: `${root}/staging`,
    sparkConfDir: `${root}/spark`,
    // Not in the configuration's directory, all of which Spark copies into each job's files.
    tokenFile: `${root}/client.token`,
    async remove(stored: Stored): Promise<void> {
      clear();
      await (stored.ids.size > 0 ? prune(`${real}/staging`, stored) : removeTree(real));
    },
  };
}
