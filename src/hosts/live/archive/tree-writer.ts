import { chmodSync, closeSync, futimesSync, linkSync, mkdirSync, openSync, symlinkSync, unlinkSync } from 'node:fs';
import { posix } from 'node:path';
import { codeOf, sealedMode, writeFully } from '../disk/files.ts';
import type { TreeLimits } from './build-tree.ts';

/** Below this size an archive may grow by any ratio: small files of zeros are common, and harmless. */
const RATIO_FREE_BYTES = 256 * 2 ** 20;

/** The archive can be read, and asks for something that is not allowed. */
export class Refusal extends Error {}

export interface FileHeader {
  readonly mode: number;
  readonly mtime: Date | undefined;
  /** The reader must fail if the content turns out longer. */
  readonly size: number;
}

export interface FileSink {
  write(bytes: Uint8Array): void;
  end(): void;
}

/**
 * Writes an archive's entries beneath one directory, within limits. Symbolic links are made last, so no entry is ever
 * written through one.
 */
export class TreeWriter {
  readonly #root: string;
  readonly #limits: TreeLimits;
  readonly #packedBytes: number | undefined;
  readonly #stopped: Int32Array;
  readonly #directories = new Set(['.']);
  readonly #symlinks = new Map<string, string>();
  #entries = 0;
  #bytes = 0;

  constructor(root: string, limits: TreeLimits, packedBytes: number | undefined, stopped: Int32Array) {
    this.#stopped = stopped;
    this.#refuseIfStopped();
    this.#root = root;
    this.#limits = limits;
    this.#packedBytes = packedBytes;
    mkdirSync(root);
  }

  /** Refuses a tree of this many entries and bytes. A reader that knows the totals calls it before writing anything. */
  checkTotals(entries: number, bytes: number): void {
    this.#refuseIfStopped();
    const { maxUnpackedEntries, maxUnpackedBytes, maxUnpackRatio } = this.#limits;
    if (entries > maxUnpackedEntries)
      throw new Refusal(`it holds more than the limit of ${maxUnpackedEntries} entries`);
    if (bytes > maxUnpackedBytes) throw new Refusal(`it unpacks to more than the limit of ${maxUnpackedBytes} bytes`);
    if (this.#packedBytes !== undefined && bytes > Math.max(RATIO_FREE_BYTES, this.#packedBytes * maxUnpackRatio)) {
      throw new Refusal(`it unpacks to more than the limit of ${maxUnpackRatio} times its own size`);
    }
  }

  directory(name: string): void {
    this.#makeDirectory(inside(name));
  }

  file(name: string, { mode, mtime, size }: FileHeader): FileSink {
    const fd = this.#create(name, size, (path) => openSync(path, 'wx', sealedMode(mode)));
    return {
      write: (bytes) => {
        this.#refuseIfStopped();
        writeFully(fd, bytes);
      },
      end() {
        // Never the present, so that a later write always changes the time.
        const time = Math.max(0, Math.min(mtime?.getTime() || 0, Date.now() - 2000)) / 1000;
        futimesSync(fd, time, time);
        closeSync(fd);
      },
    };
  }

  hardLink(name: string, target: string): void {
    const existing = inside(target, `its link ${JSON.stringify(name)} to`);
    if (existing !== inside(name)) this.#create(name, 0, (path) => linkSync(`${this.#root}/${existing}`, path));
  }

  symlink(name: string, target: string): void {
    const link = inside(name);
    // After a name, which may itself be a link, ".." could lead anywhere.
    const climbsLate = /(^|\/)(?!\.\.?\/)[^/]+\/(.*\/)?\.\.(\/|$)/.test(target);
    const leaves = climbsLate || target.startsWith('/') || escapes(posix.join(posix.dirname(link), target));
    if (leaves && !(this.#limits.allowPythonLinks && isPythonLink(link, target))) {
      throw new Refusal(
        `its link ${JSON.stringify(name)} to ${JSON.stringify(target)} escapes the archive's directory`,
      );
    }
    this.#count(0);
    this.#makeDirectory(posix.dirname(link));
    this.#symlinks.set(link, target);
  }

  /** Makes the tree read-only, and gives its size. */
  seal(): number {
    for (const [link, target] of this.#symlinks) {
      this.#conflictsAs(link, () => symlinkSync(target, `${this.#root}/${link}`));
    }
    for (const directory of this.#directories) chmodSync(`${this.#root}/${directory}`, 0o555);
    return this.#bytes;
  }

  #refuseIfStopped(): void {
    if (Atomics.load(this.#stopped, 0)) throw new Refusal('unpacking was cut short');
  }

  #count(bytes: number): void {
    this.#entries++;
    this.#bytes += bytes;
    this.checkTotals(this.#entries, this.#bytes);
  }

  /** Of two files with one name the later wins, as it does with tar. */
  #create<Made>(name: string, bytes: number, make: (path: string) => Made): Made {
    const relative = inside(name);
    const path = `${this.#root}/${relative}`;
    this.#count(bytes);
    this.#makeDirectory(posix.dirname(relative));
    return this.#conflictsAs(name, () => {
      try {
        return make(path);
      } catch (failure) {
        if (codeOf(failure) !== 'EEXIST' || this.#directories.has(relative)) throw failure;
        unlinkSync(path);
        return make(path);
      }
    });
  }

  #makeDirectory(relative: string): void {
    if (this.#directories.has(relative)) return;
    this.#makeDirectory(posix.dirname(relative));
    this.#count(0);
    // Recursive, to accept a directory that a file system blind to case has already.
    this.#conflictsAs(relative, () => mkdirSync(`${this.#root}/${relative}`, { recursive: true }));
    this.#directories.add(relative);
  }

  #conflictsAs<Made>(name: string, make: () => Made): Made {
    try {
      return make();
    } catch (failure) {
      if (codeOf(failure) !== 'EEXIST') throw failure;
      throw new Refusal(`its entry ${JSON.stringify(name)} is more than one of a file, a directory and a link`);
    }
  }
}

/** Every packed virtualenv has one: `bin/python3`, leading to the interpreter that made it. */
const isPythonLink = (link: string, target: string): boolean =>
  /(^|\/)bin\/python[\d.]*$/.test(link) && /^\/.*\/python[\d.]*$/.test(target);

const escapes = (normal: string): boolean => normal === '..' || normal.startsWith('../') || normal.startsWith('/');

function inside(name: string, what = 'its entry'): string {
  const normal = posix.normalize(name);
  if (escapes(normal)) throw new Refusal(`${what} ${JSON.stringify(name)} escapes the archive's directory`);
  if (normal.length > 4096) throw new Refusal(`${what} ${JSON.stringify(name.slice(0, 60))}… has too long a name`);
  return normal.replace(/\/$/, '');
}
