// Node gives a child sockets, which /dev/stdout cannot open again, and opening a file again empties it. Hence FIFOs.
import { execFile } from 'node:child_process';
import { closeSync, constants, mkdirSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf, PRIVATE_DIRECTORY } from '../../../cache/disk/files.ts';
import type { JobInput } from '../io/job-input.ts';

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;
/** The first are enough for one container, which is all that many jobs have. */
const [MADE_FIRST, MADE_AT_ONCE] = [3, 24];
/** The most that Linux lets a pipe hold. */
const MOST_PIPE_BYTES = 1 << 20;
const LONGEST_POLL_MS = 50;

/** A pipe between this process and a container. The container opens `path`. */
export interface Pipe {
  readonly path: string;
  /** Call it once the container has its end open. */
  start(): void;
  /** Call it once the container's processes have gone, or if they never started. */
  close(): Promise<void>;
}

/** Makes FIFOs, and uses each again once nobody holds it: making one takes a process. */
export class Pipes {
  readonly #directory: string;
  readonly #free: string[] = [];
  #made = 0;
  #making: Promise<void> | undefined;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Carries what a container writes into `target`. */
  async into(target: Writable): Promise<Pipe> {
    const path = await this.#take();
    const fd = openSync(path, O_RDONLY | O_NONBLOCK);
    let reader: Socket | undefined;
    return {
      path,
      start() {
        reader = new Socket({ fd, readable: true, writable: false });
        reader.pipe(target, { end: false });
      },
      // It does not wait for the pipe's end, which a process that has left its group can put off for ever.
      close: async () => {
        reader?.unpipe();
        for (let bytes = reader?.read(); bytes; bytes = reader?.read()) target.write(bytes);
        const isUnheld = reader?.destroyed || drain(fd, (bytes) => target.write(bytes));
        if (reader) reader.destroy();
        else closeSync(fd);
        this.#giveBack(path, isUnheld);
      },
    };
  }

  /** Carries the whole of `input` to a container. */
  async outOf(input: JobInput, onFailure: (failure: unknown) => void): Promise<Pipe> {
    const path = await this.#take();
    const unread = openSync(path, O_RDONLY | O_NONBLOCK);
    const fd = openSync(path, O_WRONLY | O_NONBLOCK);
    const over = new AbortController();
    let balance = 0;
    let feeding: Promise<void> | undefined;
    let ending: NodeJS.Timeout | undefined;
    const feed = async (): Promise<void> => {
      for await (const bytes of input.read(over.signal)) balance += await writePatiently(fd, bytes, over.signal);
    };
    const end = (): void => {
      closeSync(fd);
      // A task that opens /dev/stdin now would wait for a writer for ever.
      ending = setInterval(() => hasReader(path), LONGEST_POLL_MS);
    };
    return {
      path,
      start() {
        feeding = feed().catch(onFailure).finally(end);
      },
      close: async () => {
        over.abort(OVER);
        await (feeding ?? end());
        clearInterval(ending);
        drain(unread, (bytes) => {
          balance -= bytes.length;
        });
        closeSync(unread);
        if (balance > 0) input.wasRead = true;
        this.#giveBack(path, !hasReader(path));
      },
    };
  }

  async #take(): Promise<string> {
    for (;;) {
      const path = this.#free.pop();
      if (path) return path;
      this.#making ??= this.#make().finally(() => {
        this.#making = undefined;
      });
      await this.#making;
    }
  }

  async #make(): Promise<void> {
    mkdirSync(this.#directory, { recursive: true, mode: PRIVATE_DIRECTORY });
    const length = this.#made === 0 ? MADE_FIRST : MADE_AT_ONCE;
    const paths = Array.from({ length }, () => `${this.#directory}/${++this.#made}`);
    await promisify(execFile)('mkfifo', ['-m', '600', ...paths], {
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    });
    this.#free.push(...paths);
  }

  #giveBack(path: string, isUnheld: boolean): void {
    if (isUnheld) this.#free.push(path);
    else rmSync(path, { force: true });
  }
}

/** Given as a reason, to spare the making of an exception for each container. */
const OVER = new Error('The container has ended.');
const scratch = Buffer.allocUnsafeSlow(1 << 16);

/** Reads what a pipe holds now, and says whether its last writer has gone. */
function drain(fd: number, take: (bytes: Buffer) => void): boolean {
  try {
    for (let total = 0; total <= MOST_PIPE_BYTES; ) {
      const length = readSync(fd, scratch);
      if (length === 0) return true;
      take(Buffer.from(scratch.subarray(0, length)));
      total += length;
    }
  } catch (failure) {
    if (codeOf(failure) !== 'EAGAIN') throw failure;
  }
  return false;
}

function hasReader(path: string): boolean {
  try {
    closeSync(openSync(path, O_WRONLY | O_NONBLOCK));
    return true;
  } catch (failure) {
    return codeOf(failure) !== 'ENXIO';
  }
}

/** Gives how many bytes were written before the signal, which a stream would not tell. */
async function writePatiently(fd: number, bytes: Buffer, signal: AbortSignal): Promise<number> {
  let written = 0;
  for (let refusals = 0; written < bytes.length && !signal.aborted; ) {
    try {
      written += writeSync(fd, bytes, written);
      refusals = 0;
      await setImmediate();
    } catch (failure) {
      if (codeOf(failure) !== 'EAGAIN') throw failure;
      await setTimeout(Math.min(++refusals, LONGEST_POLL_MS));
    }
  }
  return written;
}
