import { mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { PRIVATE_DIRECTORY, removeTree } from '../cache/disk/files.ts';
import type { NodePorts } from '../hosts/live/node-ports.ts';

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
    async remove(keepsStaged: boolean): Promise<void> {
      clear();
      if (!keepsStaged) await removeTree(real);
    },
  };
}
