import { reasonOf } from '../../cache/disk/files.ts';
import { WriteAheadLog } from '../../cache/disk/write-ahead-log.ts';
import type { StoreAnswer, StoreRequest } from '../../records/state-store.ts';
import { InputError } from '../../runtime/errors.ts';
import type { Port } from './live-system.ts';

export type DiskStore = ReturnType<typeof openDiskStore>;

function openLog(path: string): WriteAheadLog {
  try {
    return new WriteAheadLog(path);
  } catch (failure) {
    throw failure instanceof InputError ? failure : new InputError(`Cannot use ${path}: ${reasonOf(failure)}.`);
  }
}

/** The state store's port, in a directory that this process has locked. */
export function openDiskStore(directory: string, warn: (warning: string) => void) {
  const log = openLog(`${directory}/rm-state`);
  if (log.tornBytes > 0) {
    warn(
      `the last write to ${log.path} was cut short. It was never acknowledged, and its ${log.tornBytes} bytes are dropped`,
    );
  }
  let isFailing = false;
  let giveUp: ((failure: Error) => void) | undefined;

  const port: Port<StoreRequest> = async ({ writes }, { answer }) => {
    try {
      if (writes.length > 0) await log.write(writes);
    } catch (failure) {
      const diagnostics = `Cannot write to ${log.path}: ${reasonOf(failure)}. Nothing that was acknowledged is lost.`;
      if (giveUp) giveUp(new InputError(diagnostics));
      else if (!isFailing)
        warn(`${diagnostics} Until it can be written, submissions are refused and applications wait to start or end.`);
      isFailing = true;
      return answer<StoreAnswer>({ type: 'STORE_FAILED', diagnostics });
    }
    if (isFailing && writes.length > 0) {
      warn(`${log.path} can be written again`);
      isFailing = false;
    }
    answer<StoreAnswer>({ type: 'STORE_WRITTEN' });
  };

  return {
    entries: () => log.entries(),
    port,
    /** Gives up on work that needs the store as soon as a write fails, where the ResourceManager would wait. */
    unlessFailing<Result>(work: Promise<Result>): Promise<Result> {
      return new Promise<Result>((resolve, reject) => {
        giveUp = reject;
        work.then(resolve, reject);
      }).finally(() => (giveUp = undefined));
    },
    close: () => log.close(),
  };
}
