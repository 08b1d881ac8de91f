// What the crash and soak runs ask for. A name alone says what its bytes must be.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Numbers from 0 up to `bound`, the same for the same seed. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

export const isArchive = (number) => number % 97 === 0;

export const contentOf = (number) => Buffer.alloc(1000 + ((number * 7919) % 200_000), `${number},`);

export const requestFor = (origin, number) => ({
  url: `${origin}/${number}`,
  user: [undefined, 'ann', 'bob'][number % 3],
  unpack: isArchive(number),
});

export const isWhole = (lease, number) =>
  readFileSync(isArchive(number) ? join(lease.path, 'inner/data') : lease.path).equals(contentOf(number));
