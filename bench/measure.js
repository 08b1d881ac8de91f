import { fileURLToPath } from 'node:url';

export const bin = fileURLToPath(import.meta.resolve('#dist/bin/yarnlet.js'));

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const threeFigures = (value) => Number(value.toPrecision(3));

/**
 * Reports one row. `ratio` is the peer's cost over ours, so "at most 6 times the peer" is a target of 1/6. `spread` is
 * the lowest and the highest ratio of a single round, for a row that has rounds.
 */
export function report({ name, peer, ours, theirs, unit, target, spread, containersPerSecond }) {
  const [ratio, goal] = [theirs / ours, target].map(threeFigures);
  const row = { name, peer, ratio, target: goal, ours: threeFigures(ours), theirs: threeFigures(theirs), unit };
  if (spread) row.spread = spread.map(threeFigures);
  if (containersPerSecond) row.containersPerSecond = containersPerSecond;
  if (process.send) process.send(row);
  else console.log(row);
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Sums up rounds of `{ ours, theirs }` costs: the median of each side, and the spread of the ratio. */
export function summarize(rounds) {
  const ratios = rounds.map(({ ours, theirs }) => theirs / ours);
  return {
    ours: median(rounds.map(({ ours }) => ours)),
    theirs: median(rounds.map(({ theirs }) => theirs)),
    spread: [Math.min(...ratios), Math.max(...ratios)],
  };
}

/** Each side gives its own cost. The sides take turns, so that a busy spell on the machine hits both. */
export async function alternate({ ours, theirs, rounds }) {
  const costs = [];
  for (let round = 0; round < rounds; round++) costs.push({ theirs: await theirs(), ours: await ours() });
  return summarize(costs);
}

/** As `alternate`, where the cost is the time that each side takes. */
export async function race({ ours, theirs, rounds }) {
  const timed = { ours: () => milliseconds(ours), theirs: () => milliseconds(theirs), rounds };
  return { ...(await alternate(timed)), unit: 'ms' };
}
