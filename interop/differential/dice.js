import { createHash } from 'node:crypto';

/** Seeded choices. A script is drawn one step at a time, since each step depends on what the last one granted. */
export function diceFor(seed) {
  let throws = 0;
  const fraction = () => createHash('md5').update(`${seed} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  const chance = (probability) => fraction() < probability;
  return {
    between,
    chance,
    pick: (items) => items[between(0, items.length - 1)],
    some: (items, probability) => items.filter(() => chance(probability)),
  };
}
