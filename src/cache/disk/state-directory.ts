import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../runtime/errors.ts';
import { CopyStore, isCopy } from './copy-store.ts';
import { ifPossible, PRIVATE_DIRECTORY, parseJson, reasonOf } from './files.ts';
import { isLock, lockDirectory } from './lock.ts';

const FORMAT_VERSION = 1;
/** What a system leaves in a directory that its user would call empty. */
const CLUTTER = ['lost+found', '.DS_Store'];

const KINDS = ['cache', 'cluster'] as const;
type StoreKind = (typeof KINDS)[number];

const formatOf = (kind: StoreKind): string => `${JSON.stringify({ version: FORMAT_VERSION, kind })}\n`;

export const newerFormat = (path: string, found: unknown, known: number): InputError =>
  new InputError(
    `${path} has format version ${found}, and this yarnlet knows only version ${known}. Use a newer yarnlet, or another directory.`,
  );

export type StateDirectory = Awaited<ReturnType<typeof openStateDirectory>>;

/** Opens the store inside a directory that the user named, for this process alone. Nothing else in it is touched. */
export async function openStateDirectory(named: string, kind: StoreKind) {
  const store = resolve(named, 'yarnlet-store');
  let release: (() => Promise<void>) | undefined;
  try {
    mkdirSync(store, { recursive: true, mode: PRIVATE_DIRECTORY });
    // Whoever can write the store chooses what its users read and run.
    if (statSync(store).uid !== process.getuid?.()) throw new InputError(`${store} belongs to another user.`);
    const isNew = !hasKnownFormat(store, kind);
    const lock = await lockDirectory(store);
    if ('heldBy' in lock) {
      const holder = lock.heldBy === process.pid ? 'this process' : `process ${lock.heldBy}`;
      throw new InputError(
        `${named} is already in use: it is locked by ${holder}. Close that, or use another directory.`,
      );
    }
    release = lock.release;
    if (isNew) {
      chmodSync(store, PRIVATE_DIRECTORY);
      writeFileSync(`${store}/format.draft`, formatOf(kind), { flush: true });
      renameSync(`${store}/format.draft`, `${store}/format.json`);
    }
    const copies = await CopyStore.recover(store);
    return {
      copies,
      close() {
        copies.close();
        return lock.release();
      },
    };
  } catch (failure) {
    await release?.();
    throw failure instanceof InputError ? failure : new InputError(`Cannot use ${named}: ${reasonOf(failure)}.`);
  }
}

/** False for a store that is yet to be made. Throws for one that is not ours to read. */
function hasKnownFormat(store: string, kind: StoreKind): boolean {
  const file = `${store}/format.json`;
  const notOurs = (why: string): InputError =>
    new InputError(`${store} is not a store that yarnlet can use: ${why}. Move it away, or use another directory.`);
  if (!existsSync(file)) {
    const foreign = readdirSync(store).find((name) => !mayPrecedeFormat(store, name));
    if (foreign === undefined) return false;
    // Another process may have made the store this very moment.
    if (!existsSync(file)) throw notOurs(`it holds ${JSON.stringify(foreign)}, and no format.json`);
  }
  const format = parseJson<{ version?: unknown; kind?: StoreKind }>(readFileSync(file, 'utf8').trim());
  if (typeof format?.version !== 'number') throw notOurs('its format.json names no version');
  if (format.version !== FORMAT_VERSION) throw newerFormat(store, format.version, FORMAT_VERSION);
  if (!format.kind || !KINDS.includes(format.kind)) throw notOurs('its format.json names no kind of store');
  if (format.kind !== kind)
    throw new InputError(`${store} belongs to a ${format.kind}. Give the ${kind} another directory.`);
  return true;
}

/** Copies may, because a cache carries on when its directory is deleted under it. */
function mayPrecedeFormat(store: string, name: string): boolean {
  if (name !== 'format.draft') return CLUTTER.includes(name) || isLock(store, name) || isCopy(store, name);
  const draft = ifPossible(() => readFileSync(`${store}/${name}`, 'utf8'));
  return draft !== undefined && KINDS.some((kind) => formatOf(kind).startsWith(draft));
}
