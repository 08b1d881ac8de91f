import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { reasonOf } from '../../../cache/disk/files.ts';
import { heldTogetherMb } from './shared-memory.ts';

interface Watched {
  /** It may change at any time. */
  readonly limit: { readonly mb: number };
  /** Hadoop counts a page again for each process that has it, and its clients' containers are held to that. */
  readonly sharedCountsOnce: boolean;
  readonly onExceeded: (usedMb: number) => void;
}

interface ProcessRow {
  readonly parent: number;
  readonly group: number;
  readonly residentMb: number;
}

/** Holds each container's processes to its memory, by asking `ps` about all of them at intervals. */
export class MemoryMonitor {
  readonly #watched = new Map<number, Watched>();
  readonly #intervalMs: number;
  #seenBefore: ReadonlyMap<number, ProcessRow> = new Map();
  #timer: NodeJS.Timeout | undefined;
  #checking: Promise<void> | undefined;
  #warned = false;

  constructor(intervalMs: number) {
    this.#intervalMs = intervalMs;
  }

  watch(group: number, watched: Watched): void {
    this.#watched.set(group, watched);
    this.#timer ??= setInterval(() => {
      this.#checking ??= this.#check().finally(() => {
        this.#checking = undefined;
      });
    }, this.#intervalMs);
  }

  forget(group: number): void {
    this.#watched.delete(group);
    if (this.#watched.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  async close(): Promise<void> {
    await this.#checking;
  }

  async #check(): Promise<void> {
    const rows = await listProcesses().catch((failure) => {
      // One that dies by a signal was only caught by the terminal's Ctrl-C.
      if (!this.#warned && !failure.signal)
        process.emitWarning(`Memory limits need ps, which failed: ${reasonOf(failure)}`);
      this.#warned = true;
      return new Map<number, ProcessRow>();
    });
    const usage = new Map<Watched, { all: number; aged: number; resident: Map<number, number> }>();
    for (const [pid, row] of rows) {
      const watched = this.#containerOf(row, rows);
      if (!watched) continue;
      const used = usage.get(watched) ?? { all: 0, aged: 0, resident: new Map() };
      usage.set(watched, used);
      used.all += row.residentMb;
      if (this.#seenBefore.has(pid)) used.aged += row.residentMb;
      used.resident.set(pid, row.residentMb);
    }
    this.#seenBefore = rows;
    for (const [{ limit, sharedCountsOnce, onExceeded }, { all, aged, resident }] of usage) {
      const limitMb = limit.mb;
      // Hadoop's rule. Between fork and exec a child counts its parent's memory again, so new processes get some room.
      if (aged <= limitMb && all <= 2 * limitMb) continue;
      const usedMb = sharedCountsOnce ? await heldTogetherMb(resident) : all;
      if (usedMb > limitMb) onExceeded(Math.ceil(usedMb));
    }
  }

  /** By its group or that of an ancestor: PySpark's workers, for one, move to a group of their own. */
  #containerOf(start: ProcessRow, rows: ReadonlyMap<number, ProcessRow>): Watched | undefined {
    let row: ProcessRow | undefined = start;
    for (let depth = 0; row && depth < 100; depth++, row = rows.get(row.parent)) {
      const watched = this.#watched.get(row.group);
      if (watched) return watched;
    }
    return undefined;
  }
}

async function listProcesses(): Promise<Map<number, ProcessRow>> {
  const columns = ['pid=', 'ppid=', 'pgid=', 'rss='].flatMap((column) => ['-o', column]);
  const { stdout } = await promisify(execFile)('ps', ['-A', ...columns], { maxBuffer: 64 << 20 });
  const rows = new Map<number, ProcessRow>();
  for (const line of stdout.trim().split('\n')) {
    const [pid = 0, parent = 0, group = 0, residentKb = 0] = line.trim().split(/\s+/).map(Number);
    rows.set(pid, { parent, group, residentMb: residentKb / 1024 });
  }
  return rows;
}
