// `check` against a real FairScheduler. YARNLET_CHECK_CASES=5000 runs more seeds than CI does.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConfiguration } from '../src/analysis/check.ts';
import { FAIR_KEYS } from '../src/hadoop/config/fair/site.ts';
import { configurationXml } from '../src/hadoop/config/load.ts';
import { InputError } from '../src/runtime/errors.ts';
import { directoryOf } from '../test/config/support.js';
import { NODE } from './check/cases.js';
import { askHadoop, SAMPLES } from './check/compare.js';
import { changeAllocations, changedSiteKey } from './check/fair-mistakes.js';
import { diceFor } from './differential/dice.js';
import { FAIR_SCHEDULER, randomAllocations } from './differential/fair/configurations.js';

const CASES = Number(process.env.YARNLET_CHECK_CASES ?? 200);
const SITE = { ...NODE, 'yarn.resourcemanager.scheduler.class': FAIR_SCHEDULER };
const SITE_KEYS = [...FAIR_KEYS.filter((key) => !key.endsWith('.file')), 'yarn.scheduler.increment-allocation-mb'];

const samples = (existsSync(SAMPLES) ? readdirSync(SAMPLES, { recursive: true }) : [])
  .filter((name) => /fair[^/]*\.xml$/.test(name))
  .sort()
  .map((name) => ({ name, allocations: readFileSync(join(SAMPLES, name), 'utf8') }));

function seededCase(seed) {
  const dice = diceFor(`check ${seed}`);
  let allocations = samples.length > 0 && dice.chance(0.7) ? dice.pick(samples).allocations : randomAllocations(dice);
  for (let changes = dice.between(1, 2); changes > 0; changes--) allocations = changeAllocations(allocations, dice);
  return { name: `seed ${seed}`, allocations, site: dice.chance(0.15) ? changedSiteKey(dice, SITE_KEYS) : {} };
}

/** In the judge's terms. A file that is not XML gets no report, which is a refusal too. */
async function verdictOf(directory) {
  try {
    const { errors, warnings, queues } = await checkConfiguration(directory, { nodes: 1 });
    if (errors.length > 0) return { reason: `${errors[0].key}: ${errors[0].message}` };
    // Which of them it keeps goes by a hash table's order.
    if (warnings.some(({ message }) => message.includes('may lose its children')))
      return { queues: expect.any(Object) };
    const facts = ({ kind, ordering, guaranteed, maximum, maxParallelApps = 2 ** 31 - 1 }) => ({
      kind,
      ordering,
      steadyShare: guaranteed.memory,
      maximum: maximum.memory,
      maxRunningApps: maxParallelApps,
    });
    return { queues: Object.fromEntries(queues.map((queue) => [queue.path, facts(queue)])) };
  } catch (failure) {
    if (failure instanceof InputError) return { reason: failure.message };
    throw failure;
  }
}

test('check refuses what the FairScheduler refuses, and otherwise gives its steady shares', {
  timeout: CASES * 1500,
}, async () => {
  const cases = [...samples, ...Array.from({ length: CASES }, (_, seed) => seededCase(seed))];
  const directories = cases.map(({ allocations, site }) =>
    directoryOf({
      'fair-scheduler.xml': allocations,
      'yarn-site.xml': configurationXml(Object.entries({ ...SITE, ...site })),
    }),
  );
  const verdicts = await askHadoop(directories, ['FairVerdict', 'SchedulerVerdict']);
  for (const [index, directory] of directories.entries()) {
    const [ours, theirs] = [await verdictOf(directory), verdicts.get(directory)];
    if (!ours.reason || !theirs.reason) expect.soft(theirs, cases[index].name).toEqual(ours);
  }
  // Agreement means little unless each verdict is common.
  const refused = [...verdicts.values()].filter(({ reason }) => reason).length;
  expect(Math.min(refused, cases.length - refused)).toBeGreaterThan(CASES / 5);
});
