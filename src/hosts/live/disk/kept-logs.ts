import { mkdtempSync, readdirSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { type ApplicationId, byAge } from '../../../records/ids.ts';
import { sendSignal } from '../process/process-group.ts';
import { removeTree } from './files.ts';

/** A configuration may keep no history at all, and a job's caller must still find its logs. */
const FEWEST_KEPT = 100;
const RUNS_KEPT = 1000;
/** The time and the process id, so that the name alone says how old it is, and whether its run is over. */
const TEMPORARY_NAME = /^yarnlet-logs-\d{13}-(\d+)-\w{6}$/;

export const makeTemporaryLogRoot = (): string =>
  mkdtempSync(resolve(tmpdir(), `yarnlet-logs-${Date.now()}-${process.pid}-`));

/** Each run's temporary log directory outlives it, so later runs clear away this user's oldest. */
async function removeOldRuns(temporary: string): Promise<void> {
  const runs = (await readdir(temporary).catch(() => [])).filter((name) => TEMPORARY_NAME.test(name)).sort();
  if (runs.length <= RUNS_KEPT) return;
  const owners = await Promise.all(runs.map((name) => lstat(`${temporary}/${name}`).catch(() => undefined)));
  for (const name of runs.filter((_, index) => owners[index]?.uid === process.getuid?.()).slice(0, -RUNS_KEPT)) {
    if (!sendSignal(Number(TEMPORARY_NAME.exec(name)?.[1]), 0)) await removeTree(`${temporary}/${name}`);
  }
}

/** Keeps a log directory to the applications that ended last, those of earlier runs included. */
export class KeptLogs {
  readonly #root: string;
  readonly #limit: number;
  /** Oldest first. */
  readonly #ended: ApplicationId[];
  #removing = Promise.resolve();

  constructor(root: string, limit: number) {
    this.#root = root;
    this.#limit = Math.max(limit, FEWEST_KEPT);
    this.#ended = readdirSync(root)
      .filter((name) => /^application_\d+_\d+$/.test(name))
      .sort(byAge);
  }

  noteEnded(id: ApplicationId): void {
    // Not at the start, which must be quick.
    if (this.#ended.length === 0 && TEMPORARY_NAME.test(basename(this.#root))) {
      this.#removing = removeOldRuns(dirname(this.#root));
    }
    this.#ended.push(id);
    for (const old of this.#ended.splice(0, this.#ended.length - this.#limit)) {
      this.#removing = this.#removing.then(() => removeTree(`${this.#root}/${old}`));
    }
  }

  /** Resolves when all that is due to go has gone. */
  tidied(): Promise<void> {
    return this.#removing;
  }
}
