import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../../records/errors.ts';
import { CopyStore } from './copy-store.ts';
import { PRIVATE_DIRECTORY, parseJson, reasonOf } from './files.ts';
import { lockDirectory } from './lock.ts';

const FORMAT_VERSION = 1;

type StoreKind = 'cache' | 'cluster';

export interface StateDirectory {
  readonly copies: CopyStore;
  close(): Promise<void>;
}

/** Opens the store inside a directory that the user named, for this process alone. Nothing else in it is touched. */
export async function openStateDirectory(named: string, kind: StoreKind): Promise<StateDirectory> {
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
      writeFileSync(`${store}/format.draft`, `${JSON.stringify({ version: FORMAT_VERSION, kind })}\n`, { flush: true });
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
  if (existsSync(`${store}/journal`) && !existsSync(file)) {
    throw new InputError(`${file} is missing, so the store beside it cannot be read. Delete ${store} to start afresh.`);
  }
  if (!existsSync(file)) return false;
  const format = parseJson<{ version?: unknown; kind?: unknown }>(readFileSync(file, 'utf8').trim());
  if (typeof format?.version !== 'number') {
    throw new InputError(`${file} names no format version. Delete ${store} to start afresh.`);
  }
  if (format.version !== FORMAT_VERSION) {
    throw new InputError(
      `${store} has format version ${format.version}, and this yarnlet knows only version ${FORMAT_VERSION}. Use a newer yarnlet, or another directory.`,
    );
  }
  if (format.kind !== kind)
    throw new InputError(`${store} belongs to a ${format.kind}. Give the ${kind} another directory.`);
  return true;
}
