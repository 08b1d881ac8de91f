const threeFigures = (value) => Number(value.toPrecision(3));

/** Reports one row. `ratio` is the peer's cost over ours, so "at most 6 times the peer" is a target of 1/6. */
export function report({ name, peer, ours, theirs, unit, target }) {
  const [ratio, goal] = [theirs / ours, target].map(threeFigures);
  const row = { name, peer, ratio, target: goal, ours: threeFigures(ours), theirs: threeFigures(theirs), unit };
  if (process.send) process.send(row);
  else console.log(row);
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Median time of each side. The sides take turns, so that a busy spell on the machine hits both. */
export async function race({ ours, theirs, rounds }) {
  const times = { ours: [], theirs: [] };
  for (let round = 0; round < rounds; round++) {
    times.theirs.push(await milliseconds(theirs));
    times.ours.push(await milliseconds(ours));
  }
  return { ours: median(times.ours), theirs: median(times.theirs), unit: 'ms' };
}
