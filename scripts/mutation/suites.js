// How many of each chart's mutants do its generated tests kill?
//   node scripts/mutation/suites.js [CHART…]
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { generateTests, yarnletAdapter } from '../../dist/api/testing.js';
import { comparable } from '../../dist/explorer/models/graph.js';
import { logicFor } from '../../dist/faults/alter.js';
import { chartMutants } from '../../dist/faults/mutants.js';
import { machines } from '../../dist/machines/charts.js';

export const LEAST_SHARE = 0.95;

/** `outputs` if the state or the outputs differ at some step, `context` if only the context does. */
function failureOf({ steps }, adapter) {
  let failure;
  try {
    for (const step of steps) {
      const seen = adapter.send(step.event);
      if (!isDeepStrictEqual(comparable(seen), comparable(step))) return 'outputs';
      if (!isDeepStrictEqual(seen.context, step.context)) failure = 'context';
    }
    return failure;
  } catch {
    return 'outputs';
  } finally {
    adapter.stop();
  }
}

/** The mutants that are `quiet` are killed only if the adapter gives its context. */
export function score(kind) {
  const { paths } = generateTests(kind);
  const mutants = chartMutants(machines.get(kind));
  const [survivors, quiet] = [[], []];
  for (const { name, chart, state, event } of mutants) {
    const logic = { [kind]: logicFor(chart)[kind] ?? chart };
    const meets = ({ steps }) => steps.some((step, at) => step.event.type === event && steps[at - 1].state === state);
    const failures = new Set();
    // The paths that meet the change come first, only because one of them is likely to end this.
    for (const path of [...paths.filter(meets), ...paths.filter((each) => !meets(each))])
      if (failures.add(failureOf(path, yarnletAdapter(kind, { logic }))).has('outputs')) break;
    if (!failures.has('outputs')) (failures.has('context') ? quiet : survivors).push(name);
  }
  return { paths: paths.length, mutants: mutants.length, survivors, quiet };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const kind of process.argv.length > 2 ? process.argv.slice(2) : machines.keys()) {
    const { paths, mutants, survivors, quiet } = score(kind);
    const killed = mutants - survivors.length;
    const share = (count) => `${count} (${((100 * count) / mutants).toFixed(1)}%)`;
    console.log(
      `${kind}: ${paths} tests kill ${share(killed)} of ${mutants}, and ${share(killed - quiet.length)} with no context`,
    );
    for (const name of survivors) console.log(`  survives: ${name}`);
    for (const name of quiet) console.log(`  only by context: ${name}`);
    if (killed < LEAST_SHARE * mutants) process.exitCode = 1;
  }
}
