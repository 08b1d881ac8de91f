// The one rule for the files that commands write: we destroy only what we made.

import { type BigIntStats, constants, fstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { access, chmod, open, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { nanoid } from 'nanoid';
import { ANY_FILE, reasonOf } from '../cache/disk/files.ts';
import { InputError } from '../runtime/errors.ts';
import { isClosedPipe } from './standard-streams.ts';

/** How each kind of file that we write begins. */
const OPENINGS = {
  html: /^<!doctype html>\n<html lang="en">\n?<head>.*?default-src .*?<title>(Simulation of |[^<]* \u00b7 yarnlet<)/s,
  csv: /^id,name,user,queue,outcome,submit_s,wait_s,recorded_wait_s,\w+(,\w+)*,main_limit,reason,run\n/,
  snapshot: /^\{"yarnletSnapshot":/,
  save: /^\/\/ Found by `yarnlet explore --random`/,
  test: /^\/\/ A regression test, written by `yarnlet explore --test`/,
};
const OPENING_BYTES = 8192;
const [STDIN, STDOUT, STDERR] = [0, 1, 2];

/** Named for the option that asks for it. */
export type OutputKind = keyof typeof OPENINGS;
export type OutputOptions = { readonly [Kind in OutputKind]?: string } & { readonly json?: boolean };

/** A snapshot's file is an argument. */
const nameOf = (kind: OutputKind): string => (kind === 'snapshot' ? kind : `--${kind}`);

const identityOf = ({ dev, ino }: BigIntStats): string => `${dev} ${ino}`;
const find = (path: string): BigIntStats | undefined => statSync(path, { ...ANY_FILE, throwIfNoEntry: false });

/** The path with every link followed, a link to a file that does not exist yet too. */
function targetOf(path: string): string {
  if (find(path)) return realpathSync.native(path);
  const directory = realpathSync.native(dirname(path));
  try {
    const link = readlinkSync(path);
    return targetOf(isAbsolute(link) ? link : `${directory}/${link}`);
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).syscall !== 'readlink' || path === '' || path.endsWith('/')) throw failure;
    return join(directory, basename(path));
  }
}

/** The same for all the names of one file. A terminal or `/dev/null` holds nothing to lose, and has none. */
function placeOf(file: string | number): string | undefined {
  try {
    const found = typeof file === 'number' ? fstatSync(file, ANY_FILE) : find(file);
    if (!found) return targetOf(file as string);
    return found.isCharacterDevice() ? undefined : identityOf(found);
  } catch {
    // Whoever opens it will say what is wrong.
    return undefined;
  }
}

/** Opening one of our own streams anew would truncate a file behind it, and fails on a socket. */
function ownStreamAt(path: string): NodeJS.WriteStream | undefined {
  const place = placeOf(path);
  if (place === undefined) return undefined;
  return place === placeOf(STDOUT) ? process.stdout : place === placeOf(STDERR) ? process.stderr : undefined;
}

/** Whether writing only adds to what is there. */
function isStream(path: string): boolean {
  const found = find(path);
  return found !== undefined && (found.isCharacterDevice() || found.isFIFO() || path.startsWith('/dev/fd/'));
}

async function openingOf(path: string): Promise<string> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(OPENING_BYTES) }).finally(() => file.close());
  return buffer.toString('utf8', 0, bytesRead);
}

async function demandReplaceable(kind: OutputKind, path: string): Promise<void> {
  const found = find(path);
  if (found && !found.isFile()) throw new Error(found.isDirectory() ? 'it is a directory' : 'it is not a file');
  if (found?.size && !OPENINGS[kind].test(await openingOf(path))) {
    throw new Error(
      `it exists, and is not the output of an earlier ${nameOf(kind)}. Name another file, or remove this one`,
    );
  }
  if (found) await access(path, constants.W_OK);
  await access(dirname(targetOf(path)), constants.W_OK);
}

async function replace(path: string, content: string | Readable): Promise<void> {
  const target = targetOf(path);
  const earlier = find(target);
  const mode = earlier && Number(earlier.mode);
  const draft = join(dirname(target), `.yarnlet-${nanoid()}`);
  try {
    await writeFile(draft, content, { flag: 'wx', mode, flush: true });
    if (mode !== undefined) await chmod(draft, mode);
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

const refusal = (kind: OutputKind, path: string, failure: unknown): InputError =>
  new InputError(`${nameOf(kind)} ${path} cannot be written: ${reasonOf(failure)}.`);

/** Call it before the work. `inputs` are the other paths that the command was given. */
export async function checkOutputs(
  options: OutputOptions,
  inputs: readonly (string | undefined)[] = [],
): Promise<void> {
  const taken = new Map<string | undefined, string>();
  if (options.json) taken.set(placeOf(STDOUT), 'where --json goes');
  if (fstatSync(STDIN, ANY_FILE).isFile()) taken.set(placeOf(STDIN), 'the standard input');
  for (const input of inputs) if (input !== undefined) taken.set(placeOf(input), `one of the inputs (${input})`);
  for (const kind of Object.keys(OPENINGS) as OutputKind[]) {
    const path = options[kind];
    if (path === undefined) continue;
    try {
      const place = placeOf(path);
      if (place !== undefined && taken.has(place)) throw new Error(`it is ${taken.get(place)}`);
      taken.set(place, `where ${nameOf(kind)} goes`);
      if (!ownStreamAt(path)) await (isStream(path) ? access(path, constants.W_OK) : demandReplaceable(kind, path));
    } catch (failure) {
      throw refusal(kind, path, failure);
    }
  }
}

/** A file appears whole or not at all. */
export async function writeOutput(kind: OutputKind, path: string, content: string | Readable): Promise<void> {
  try {
    const own = ownStreamAt(path);
    if (own) await pipeline(typeof content === 'string' ? [content] : content, own, { end: false });
    else if (isStream(path)) await writeFile(path, content, { flag: 'a' });
    else {
      // Somebody may have put a file there during the work.
      await demandReplaceable(kind, path);
      await replace(path, content);
    }
  } catch (failure) {
    // A failure of stdout is reported where that stream is guarded.
    if (!isClosedPipe(failure) && ownStreamAt(path) !== process.stdout) throw refusal(kind, path, failure);
  }
}

/** Prints a command's text for people, which makes way if one of its files goes to stdout. */
export function printText({ html, csv, test, save, snapshot }: OutputOptions, text: string): void {
  if ([html, csv, test, save, snapshot].some((path) => path !== undefined && ownStreamAt(path) === process.stdout))
    console.error(text);
  else console.log(text);
}
