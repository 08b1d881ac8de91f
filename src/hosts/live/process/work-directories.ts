import { lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { unlink } from 'node:fs/promises';
import { basename } from 'node:path';
import { PRIVATE_DIRECTORY, removeTree } from '../../../cache/disk/files.ts';
import type { ContainerDirectories } from './invocation.ts';

const sparesOf = (application: string): string => `${application}.spare`;

/**
 * Makes and clears working directories. An emptied one is renamed for the application's next container: on a disk that
 * discards freed blocks, removing a directory takes longer than running a short command, and holds up its siblings.
 */
export class WorkDirectories {
  readonly #spares = new Map<string, string[]>();

  make({ application, work }: ContainerDirectories): void {
    const spare = this.#spares.get(application)?.pop();
    mkdirSync(spare ? application : work, { recursive: true, mode: PRIVATE_DIRECTORY });
    if (spare) renameSync(spare, work);
  }

  async clear({ application, work }: ContainerDirectories): Promise<void> {
    try {
      if (!lstatSync(work, { throwIfNoEntry: false })) return;
      const spares = this.#spares.get(application) ?? [];
      if (!this.#spares.has(application)) mkdirSync(sparesOf(application), PRIVATE_DIRECTORY);
      this.#spares.set(application, spares);
      const spare = `${sparesOf(application)}/${basename(work)}`;
      renameSync(work, spare);
      if (await emptied(spare).catch(() => false)) spares.push(spare);
      else await removeTree(spare);
    } catch {
      await removeTree(work);
    }
  }

  /** Removes all that an application had on a node. */
  async removeApplication(application: string): Promise<void> {
    this.#spares.delete(application);
    await Promise.all([removeTree(application), removeTree(sparesOf(application))]);
  }
}

/** Says whether the directory is now as good as new. Its container may have done anything to it. */
async function emptied(directory: string): Promise<boolean> {
  const stats = lstatSync(directory);
  if (!stats.isDirectory() || (stats.mode & 0o7777) !== PRIVATE_DIRECTORY) return false;
  const entries = readdirSync(directory, { withFileTypes: true });
  for (const entry of entries) await (entry.isDirectory() ? removeTree : unlink)(`${directory}/${entry.name}`);
  return entries.length === 0 || readdirSync(directory).length === 0;
}
