import { unwatchFile, watchFile } from 'node:fs';
import { messageOf } from '../../runtime/errors.ts';

/** It polls, because an editor may save by putting a new file in the old one's place. */
const INTERVAL_MS = 500;

/** Calls `reload` when the allocation file changes, one call at a time. Gives the function that stops it. */
export function watchAllocationFile(
  file: string,
  reload: () => Promise<void>,
  warn: (warning: string) => void,
): () => void {
  let isWatching = true;
  let reloading = Promise.resolve();
  const onChange = (): void => {
    reloading = reloading.then(reload).catch((failure) => {
      if (isWatching) warn(`${file} has changed, but the queues stay as they were: ${messageOf(failure)}`);
    });
  };
  watchFile(file, { interval: INTERVAL_MS, persistent: false }, onChange);
  return () => {
    isWatching = false;
    unwatchFile(file, onChange);
  };
}
