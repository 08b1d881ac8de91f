import { chmodSync, closeSync, fsyncSync, openSync, renameSync, rmdirSync, type Stats, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { messageOf } from '../../runtime/errors.ts';
import { onDisk } from './names.ts';
import { visitTree } from './tree.ts';

export const PRIVATE_DIRECTORY = 0o700;
export const PRIVATE_FILE = 0o600;
/** Longer than a tick of the clock that dates files. */
export const TICK_MS = 20;

/** The mode of a copy: its source's, if that has one, but nobody writes it and its owner can do what anyone could. */
export function sealedMode(sourceMode: Stats['mode']): number {
  const mode = sourceMode & 0o777 || 0o444;
  return (mode & 0o555) | (mode & 0o111 ? 0o500 : 0o400);
}

/** A time for `utimes`, which takes a negative number for the present and cuts a fraction down to microseconds. */
export function fileTime(ms: number): number | Date {
  if (ms < 0) return new Date(ms);
  return ms % 1000 === 0 ? ms / 1000 : (Math.floor(ms * 1000) + 0.5) / 1e6;
}

export const codeOf = (failure: unknown): string | undefined => (failure as NodeJS.ErrnoException | undefined)?.code;

/** Why a call failed. For a system call that is the cause alone, without the paths of our own scratch files. */
export function reasonOf(failure: unknown): string {
  const cause = failure instanceof AggregateError ? failure.errors[0] : failure;
  const known = getSystemErrorMap().get((cause as NodeJS.ErrnoException | undefined)?.errno ?? 0);
  return known ? `${known[1]} (${known[0]})` : messageOf(cause);
}

/** Removes a file or a tree, read-only directories included. What resists is left, for it must not fail a job. */
export async function removeTree(path: string): Promise<void> {
  const unlock = (entry: string, stats: Stats): void => {
    if (stats.isDirectory() && (stats.mode & 0o700) !== 0o700) chmodSync(onDisk(entry), PRIVATE_DIRECTORY);
  };
  await visitTree(path, unlock).catch(() => {});
  await rm(path, { recursive: true, force: true }).catch(() => {});
}

/** Makes a file's name, new or moved, outlast a loss of power. */
export function flushName(path: string): void {
  const directory = openSync(dirname(path), 'r');
  try {
    fsyncSync(directory);
  } finally {
    closeSync(directory);
  }
}

/** A crash at any moment leaves the old content or the new. */
export function replaceFile(path: string, content: string): void {
  writeFileSync(`${path}.draft`, content, { mode: PRIVATE_FILE, flush: true });
  renameSync(`${path}.draft`, path);
  flushName(path);
}

/** Undefined if it throws. */
export function ifPossible<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

/** Undefined for text that is not JSON, such as a line that a crash cut short. */
export const parseJson = <Data>(text: string): Data | undefined => ifPossible(() => JSON.parse(text));

export const removeIfEmpty = (directory: string | Buffer): void => ifPossible(() => rmdirSync(directory));

/**
 * Options for `stat`, on what may be a pipe or a socket. After an ordinary `stat` of one, Node's `realpathSync` stops
 * following links, and the next `import` of a linked package breaks.
 */
export const ANY_FILE = { bigint: true } as const;
