import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { StartedContainer } from '../api/cluster/job.ts';
import type { Progress } from './progress.ts';

const POLL_MS = 50;
const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;

/** One log file, and how much of it has been shown. */
interface Followed {
  readonly path: string;
  readonly target: NodeJS.WriteStream;
  readonly prefix: string;
  offset: number;
  ended: boolean;
}

/**
 * Copies containers' stdout and stderr to ours as they grow. One container's bytes pass untouched. Several containers'
 * are interleaved by whole lines, which on a terminal carry the task's index.
 */
export class ContainerOutput {
  readonly #files = new Map<string, Followed[]>();
  readonly #progress: Progress;
  readonly #byLines: boolean;
  readonly #timer = setInterval(() => this.#copySoon(), POLL_MS);
  #copying: Promise<void> | undefined;
  /** Whether a line on the terminal is unfinished, so that the status line would erase it. */
  midLine = false;

  constructor(progress: Progress, byLines: boolean) {
    this.#progress = progress;
    this.#byLines = byLines;
  }

  follow({ id, index, logDir }: StartedContainer): void {
    const files = (['stdout', 'stderr'] as const).map((name) => {
      const target = process[name];
      const prefix = this.#byLines && target.isTTY ? `[${index}] ` : '';
      return { path: `${logDir}/${name}`, target, prefix, offset: 0, ended: false };
    });
    this.#files.set(id, files);
  }

  end({ id }: StartedContainer): void {
    for (const file of this.#files.get(id) ?? []) file.ended = true;
  }

  /** Shows what is left. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#copying;
    await this.#copyAll();
    if (this.midLine) process.stderr.write('\n');
  }

  #copySoon(): void {
    this.#copying ??= this.#copyAll().finally(() => {
      this.#copying = undefined;
    });
  }

  async #copyAll(): Promise<void> {
    for (const [id, files] of this.#files) {
      const hadEnded = files.every(({ ended }) => ended);
      for (const file of files) await this.#copy(file);
      if (hadEnded) this.#files.delete(id);
    }
  }

  async #copy(file: Followed): Promise<void> {
    const { ended } = file;
    const size = statSync(file.path, { throwIfNoEntry: false })?.size ?? 0;
    while (file.offset < size) {
      const chunk = readAt(file.path, file.offset, Math.min(CHUNK_BYTES, size - file.offset));
      const isLast = ended && file.offset + chunk.length === size;
      // A line longer than a chunk is let through in parts.
      const wholeLines = chunk.lastIndexOf(NEWLINE) + 1 || (chunk.length === CHUNK_BYTES ? CHUNK_BYTES : 0);
      const shown = this.#byLines && !isLast ? chunk.subarray(0, wholeLines) : chunk;
      if (shown.length === 0) return;
      file.offset += shown.length;
      await this.#write(file, shown, isLast);
      await setImmediate();
    }
  }

  #write({ target, prefix }: Followed, bytes: Buffer, isLast: boolean): Promise<unknown> {
    const unfinished = bytes.at(-1) !== NEWLINE;
    const ending = this.#byLines && isLast && unfinished ? '\n' : '';
    const text = prefix ? Buffer.from(bytes.toString('latin1').replace(/(?<=^|\n)(?!$)/g, prefix), 'latin1') : bytes;
    if (target.isTTY) {
      this.midLine = unfinished && !ending;
      this.#progress.clear();
    }
    return new Promise((written) => target.write(ending ? Buffer.concat([text, Buffer.from(ending)]) : text, written));
  }
}

function readAt(path: string, offset: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const file = openSync(path, 'r');
  try {
    return buffer.subarray(0, readSync(file, buffer, 0, length, offset));
  } finally {
    closeSync(file);
  }
}
