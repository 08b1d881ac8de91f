// Usage: node scripts/mutation/scenarios.js [--seed N] [--scenarios N] [--walks N] [--every K] [--json FILE] [--again FILE] [PATTERN].
// Needs a build. `--every` and a pattern for the names pick some of the mutants.
// Counts the mutants of the charts and the services that generated scenarios catch, by the invariants alone.
// It first walks the shipped actors, to learn which walks reach each transition and effect. A mutant is then given
// those walks, shortest first, until one breaks. `--again` takes an earlier `--json`, and tries only its survivors.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { randomNumbers, randomRun } from '#dist/explorer/runs.js';
import { drawScenario, drawSeeds } from '#dist/faults/random/explore-random.js';
import { chartSites, serviceSites, watchedServices } from './sites.js';
import { reasonFor } from './survivors.js';

/** No walk of the shipped actors is half as long. */
const LONGEST_WALK = 1500;
const WALKS_PER_SCENARIO = 4;
const SHORTEST_FIRST = 3;

const text = (fallback) => ({ type: 'string', default: fallback });
const options = {
  seed: text('1'),
  scenarios: text('3000'),
  walks: text('300'),
  every: text('1'),
  json: text(),
  again: text(),
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const pattern = new RegExp(positionals[0] ?? '');
const earlier = values.again ? JSON.parse(readFileSync(values.again, 'utf8')) : {};

const walkOf = (space, seed) => randomRun(space, randomNumbers(seed), LONGEST_WALK);

/** For each site, the first walk of each scenario that reaches it. */
function survey() {
  const walks = new Map();
  const seeds = drawSeeds(Number(values.seed));
  for (let count = 0; count < Number(values.scenarios); count++) {
    const draw = seeds.next().value;
    const { fault, observer, reached } = watchedServices();
    const { space } = drawScenario(draw, fault, observer);
    for (let walk = draw, known = 0; walk < draw + WALKS_PER_SCENARIO; walk++) {
      const { moves, breach, unfinished } = walkOf(space, walk);
      if (breach || unfinished) {
        // Every mutant would seem to be caught here.
        console.error(`The shipped actors fail scenario ${draw}: ${breach?.detail ?? 'it does not come to rest.'}`);
        process.exitCode = 1;
        break;
      }
      const sites = reached();
      for (const site of sites.slice(known))
        walks.set(site, [...(walks.get(site) ?? []), { draw, walk, steps: moves.length }]);
      known = sites.length;
    }
  }
  return walks;
}

/** The invariant that a walk breaks with this fault, and keeps without it. */
function catchOf(fault, reaching) {
  const shortest = reaching.toSorted((a, b) => a.steps - b.steps).slice(0, SHORTEST_FIRST);
  const tries = [...new Set([...shortest, ...reaching])].slice(0, Number(values.walks));
  // Where few scenarios reach it, each is walked in more ways.
  const walksEach = Math.min(WALKS_PER_SCENARIO, Math.floor(Number(values.walks) / tries.length));
  for (const { draw, walk } of tries) {
    const { space } = drawScenario(draw, fault);
    for (let turn = 0; turn < walksEach; turn++) {
      const { breach, unfinished } = walkOf(space, walk + turn);
      const isOwn = () => turn === 0 || !walkOf(drawScenario(draw).space, walk + turn).breach;
      if ((breach || unfinished) && isOwn()) return breach?.invariant ?? 'work-can-finish';
    }
  }
  return null;
}

const walks = survey();
const sites = [...walks.keys()];
const results = {};
const mutants = [...chartSites(), ...serviceSites(sites)].filter(({ name }) => pattern.test(name));
for (const { name, fault, isAt } of mutants.filter((_, index) => index % Number(values.every) === 0)) {
  const reaching = sites.filter(isAt).flatMap((site) => walks.get(site));
  const caughtBy = earlier[name]?.caughtBy ?? catchOf(fault(), reaching);
  results[name] = { caughtBy, reached: reaching.length + (earlier[name]?.reached ?? 0) };
  if (values.json) writeFileSync(values.json, JSON.stringify({ ...earlier, ...results }, null, 1));
}

const all = Object.entries(results);
const survivors = all.filter(([, { caughtBy }]) => !caughtBy);
for (const [name, { reached }] of survivors)
  console.log(`${name}\n    ${reasonFor(name, reached) ?? 'NO REASON IS KNOWN.'}`);
const share = (count, whole) => `${count} of ${whole} (${((100 * count) / whole).toFixed(1)}%)`;
const caught = all.length - survivors.length;
console.log(`Caught ${share(caught, all.length)}.`);
console.log(`Of those that a walk reached, ${share(caught, all.filter(([, { reached }]) => reached > 0).length)}.`);
if (survivors.some(([name, { reached }]) => !reasonFor(name, reached))) process.exitCode = 1;
