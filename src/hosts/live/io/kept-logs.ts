import { existsSync, lstatSync, mkdtempSync, readFileSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { removeTree } from '../../../cache/disk/files.ts';
import { Journal } from '../../../cache/disk/journal.ts';
import { visitTree } from '../../../cache/disk/tree.ts';
import { type ApplicationId, isApplicationId } from '../../../records/ids.ts';
import { sendSignal } from '../process/process-group.ts';

/** A configuration may keep no history at all, and a job's caller must still find its logs. */
const FEWEST_KEPT = 100;
const RUNS_KEPT = 1000;
const BYTES_KEPT = 2 ** 31;
/** Measuring earlier runs takes longer than a small job does, and a thousand runs below this cannot add up to much. */
const SMALL_RUN_BYTES = 1 << 20;
const SIZE_CHECK_MS = 1000;
const BLOCK_BYTES = 4096;
/** The time and the process id, so that the name alone says how old it is, and whether its run is over. */
const TEMPORARY_NAME = /^yarnlet-logs-\d{13}-(\d+)-\w{6}$/;

export const makeTemporaryLogRoot = (): string =>
  mkdtempSync(resolve(tmpdir(), `yarnlet-logs-${Date.now()}-${process.pid}-`));

async function bytesIn(directory: string): Promise<number> {
  let bytes = 0;
  await visitTree(directory, (_, stats) => {
    bytes += stats.isDirectory() ? BLOCK_BYTES : stats.size;
  }).catch(() => {});
  return bytes;
}

/** Calls back if a running container's logs come to more than is kept of all together. It gives the way to stop. */
export function watchLogSize(directory: string, onExceeded: (limitGb: number) => void): () => void {
  const timer = setInterval(async () => {
    if ((await bytesIn(directory)) > BYTES_KEPT) onExceeded(BYTES_KEPT / 2 ** 30);
  }, SIZE_CHECK_MS);
  return () => clearInterval(timer);
}

/** A run that is over is measured once, because that takes as long as it has containers. */
async function bytesOfEndedRun(root: string): Promise<number> {
  const note = `${root}/.bytes`;
  const noted = existsSync(note) ? Number.parseInt(readFileSync(note, 'latin1'), 10) : Number.NaN;
  if (noted >= 0) return noted;
  const bytes = await bytesIn(root);
  await writeFile(note, `${bytes}\n`).catch(() => {});
  return bytes;
}

/** Each run's temporary log directory outlives it, so later runs clear away this user's oldest. */
async function removeOldRuns(temporary: string, ownBytes: number | undefined): Promise<void> {
  const runs = (await readdir(temporary).catch(() => [])).filter((name) => TEMPORARY_NAME.test(name)).sort();
  if (runs.length <= RUNS_KEPT && ownBytes === undefined) return;
  const isOurs = (name: string): boolean =>
    lstatSync(`${temporary}/${name}`, { throwIfNoEntry: false })?.uid === process.getuid?.();
  let bytes = ownBytes ?? 0;
  for (const [newer, name] of runs.filter(isOurs).reverse().entries()) {
    const isCounted = newer < RUNS_KEPT;
    if ((isCounted && ownBytes === undefined) || sendSignal(Number(TEMPORARY_NAME.exec(name)?.[1]), 0)) continue;
    if (isCounted && bytes <= BYTES_KEPT) bytes += await bytesOfEndedRun(`${temporary}/${name}`);
    if (!isCounted || bytes > BYTES_KEPT) await removeTree(`${temporary}/${name}`);
  }
}

interface Logged {
  readonly id: ApplicationId;
  /** Absent until it has ended, and for ever if its run died first. */
  readonly bytes?: number;
}

/** Keeps a log directory to the applications that ended last. It removes only what it was told of. */
export class KeptLogs {
  readonly #root: string;
  readonly #limit: number;
  /** In a state directory, it says which logs earlier runs wrote. Any others there are the user's. */
  readonly #journal: Journal<Logged> | undefined;
  readonly #running = new Set<ApplicationId>();
  /** The bytes of each, oldest first. */
  readonly #ended = new Map<ApplicationId, number>();
  #bytes = 0;
  /** What has ended since the temporary directory's other runs were looked at. */
  #bytesSinceSweep: number | undefined;
  #work = Promise.resolve();

  constructor(root: string, limit: number, store?: string) {
    this.#root = root;
    this.#limit = Math.max(limit, FEWEST_KEPT);
    if (store === undefined) return;
    const isThere = ({ id }: Logged): boolean => isApplicationId(id) && existsSync(`${root}/${id}`);
    this.#journal = new Journal<Logged>(`${store}/logs-journal`, isThere);
    const earlier = this.#journal.items();
    this.#enqueue(async () => {
      for (const { id, bytes } of earlier) this.#add(id, bytes ?? (await bytesIn(`${root}/${id}`)));
    });
  }

  noteStarted(id: ApplicationId): void {
    if (!this.#journal || this.#running.has(id) || this.#ended.has(id)) return;
    this.#running.add(id);
    this.#enqueue(async () => this.#journal?.put({ id }));
  }

  noteEnded(id: ApplicationId): void {
    this.#enqueue(async () => {
      const bytes = await bytesIn(`${this.#root}/${id}`);
      this.#running.delete(id);
      this.#add(id, bytes);
      this.#journal?.update({ id, bytes });
      await this.#removeOldest();
      if (TEMPORARY_NAME.test(basename(this.#root))) await this.#sweep(bytes);
    });
  }

  /** Resolves when all that is due to go has gone. */
  async close(): Promise<void> {
    await this.#work;
    this.#journal?.close();
  }

  /** Logs that cannot be listed or removed are left, for that must not fail a job. */
  #enqueue(step: () => Promise<void>): void {
    this.#work = this.#work.then(step).catch(() => {});
  }

  #add(id: ApplicationId, bytes: number): void {
    this.#ended.set(id, bytes);
    this.#bytes += bytes;
  }

  async #removeOldest(): Promise<void> {
    for (const [id, bytes] of this.#ended) {
      if (this.#ended.size === 1 || (this.#ended.size <= this.#limit && this.#bytes <= BYTES_KEPT)) return;
      this.#ended.delete(id);
      this.#bytes -= bytes;
      await removeTree(`${this.#root}/${id}`);
      this.#journal?.erase(id);
    }
  }

  async #sweep(bytes: number): Promise<void> {
    const isFirst = this.#bytesSinceSweep === undefined;
    const added = (this.#bytesSinceSweep ?? 0) + bytes;
    const isLarge = added > SMALL_RUN_BYTES;
    this.#bytesSinceSweep = isLarge ? 0 : added;
    if (isFirst || isLarge) await removeOldRuns(dirname(this.#root), isLarge ? this.#bytes : undefined);
  }
}
