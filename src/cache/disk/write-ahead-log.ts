import {
  closeSync,
  existsSync,
  fdatasync,
  ftruncateSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { promisify } from 'node:util';
import type { StoreWrite } from '../../records/state-store.ts';
import { InputError } from '../../runtime/errors.ts';
import { flushName, ifPossible, PRIVATE_FILE, parseJson, replaceFile } from './files.ts';
import { newerFormat } from './state-directory.ts';

const VERSION = 1;
const HEADER = `${JSON.stringify({ version: VERSION })}\n`;
const NEWLINE = 10;
/** The file is written afresh when it holds this much more than twice what is still in force. */
const SLACK_BYTES = 4 << 20;
const CHUNK_LENGTH = 1 << 20;

const flush = promisify(fdatasync);

const isBatch = (line: unknown): line is StoreWrite[] =>
  Array.isArray(line) && line.every((write) => Array.isArray(write) && typeof write[0] === 'string');

/**
 * Keys and values that outlast a crash or a loss of power. The file has a line of JSON for each batch of writes, so a
 * batch is there whole or not at all. A `Journal` is for what may be lost: it never waits for the disk.
 */
export class WriteAheadLog {
  readonly path: string;
  /** What followed the last whole batch when the file was opened. Nobody was told that it had been written. */
  readonly tornBytes: number;
  /** Each with its share of the line that holds it. */
  readonly #entries = new Map<string, { readonly value: unknown; readonly bytes: number }>();
  #bytesInForce = 0;
  /** Where the last whole batch ends. */
  #size: number;
  #mayBeTorn: boolean;
  /** After a failure to write it afresh, the size below which that is not tried again. */
  #patience = 0;
  #isNameDurable = true;
  #fd: number;

  /** A file that cannot be read whole is refused, and left as it is. */
  constructor(path: string) {
    this.path = path;
    if (!existsSync(path)) replaceFile(path, HEADER);
    const content = readFileSync(path);
    this.#size = this.#replay(content);
    this.tornBytes = content.length - this.#size;
    this.#mayBeTorn = this.tornBytes > 0;
    this.#fd = openSync(path, 'a');
    rmSync(`${path}.draft`, { force: true });
  }

  /** In the order in which the keys were first written. */
  entries(): [string, unknown][] {
    return Array.from(this.#entries, ([key, { value }]) => [key, value]);
  }

  /** Resolves when they are durable. If it rejects, none counts. One call at a time; the values must never change. */
  async write(writes: readonly StoreWrite[]): Promise<void> {
    if (this.#size > Math.max(2 * this.#bytesInForce + SLACK_BYTES, this.#patience)) await this.#compact();
    const line = Buffer.from(`${JSON.stringify(writes)}\n`);
    try {
      if (!this.#isNameDurable) flushName(this.path);
      this.#isNameDurable = true;
      if (this.#mayBeTorn) this.#cutOffTornEnd();
      writeFileSync(this.#fd, line);
      await flush(this.#fd);
    } catch (failure) {
      this.#mayBeTorn = true;
      ifPossible(() => this.#cutOffTornEnd());
      throw failure;
    }
    this.#size += line.length;
    this.#apply(writes, line.length);
  }

  close(): void {
    closeSync(this.#fd);
  }

  /** Gives the length of what was whole. */
  #replay(content: Buffer): number {
    let whole = content.indexOf(NEWLINE) + 1;
    const { version } = parseJson<{ version?: unknown }>(content.toString('utf8', 0, whole)) ?? {};
    const damaged = (line: number, remedy: string) =>
      new InputError(`Line ${line} of ${this.path} is damaged. ${remedy} the file, to forget every application.`);
    if (typeof version !== 'number') throw damaged(1, 'Remove');
    if (version !== VERSION) throw newerFormat(this.path, version, VERSION);
    let firstDamaged: number | undefined;
    for (let start = whole, number = 2; ; number++) {
      const end = content.indexOf(NEWLINE, start) + 1;
      if (end === 0) return whole;
      const line = parseJson(content.toString('utf8', start, end));
      if (!isBatch(line)) firstDamaged ??= number;
      // No batch is begun until the one before is durable, so a crash cannot have done this.
      else if (firstDamaged) throw damaged(firstDamaged, 'Remove that line, to lose only what it held, or');
      else {
        this.#apply(line, end - start);
        whole = end;
      }
      start = end;
    }
  }

  #apply(writes: readonly StoreWrite[], lineBytes: number): void {
    const bytes = Math.ceil(lineBytes / writes.length);
    for (const [key, value] of writes) {
      this.#bytesInForce += (value === null ? 0 : bytes) - (this.#entries.get(key)?.bytes ?? 0);
      if (value === null) this.#entries.delete(key);
      else this.#entries.set(key, { value, bytes });
    }
  }

  #cutOffTornEnd(): void {
    ftruncateSync(this.#fd, this.#size);
    this.#mayBeTorn = false;
  }

  async #compact(): Promise<void> {
    const draft = `${this.path}.draft`;
    let spare: number | undefined;
    try {
      spare = openSync(draft, 'ax', PRIVATE_FILE);
      const size = this.#writeAll(spare);
      await flush(spare);
      renameSync(draft, this.path);
      [this.#fd, spare] = [spare, this.#fd];
      [this.#size, this.#patience, this.#isNameDurable] = [size, 0, false];
    } catch {
      // The old file is still whole, and stays in use.
      this.#patience = this.#size + SLACK_BYTES;
      ifPossible(() => rmSync(draft));
    }
    if (spare !== undefined) closeSync(spare);
  }

  /** Gives the number of bytes. */
  #writeAll(fd: number): number {
    let chunk = HEADER;
    for (const [key, { value }] of this.#entries) {
      const batch = [[key, value]] as const;
      const line = `${JSON.stringify(batch)}\n`;
      this.#apply(batch, Buffer.byteLength(line));
      chunk += line;
      if (chunk.length < CHUNK_LENGTH) continue;
      writeFileSync(fd, chunk);
      chunk = '';
    }
    writeFileSync(fd, chunk);
    return HEADER.length + this.#bytesInForce;
  }
}
