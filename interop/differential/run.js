// Usage: node interop/differential/run.js LAST | FIRST-LAST [--eager | --unadjusted | --restarts] [--steps]. See docs/verification.md.
import { parseArgs } from 'node:util';
import install from '../peers/install.js';
import { seeds, survey, surveyUnadjusted } from './survey.js';

const options = {
  steps: { type: 'boolean' },
  eager: { type: 'boolean' },
  unadjusted: { type: 'boolean' },
  restarts: { type: 'boolean' },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [last, first = 1] = (positionals[0] ?? '1000').split('-').map(Number).reverse();

if ([values.eager, values.unadjusted, values.restarts].filter(Boolean).length > 1) {
  console.error('--eager, --unadjusted and --restarts do not go together.');
  process.exit(2);
}

await install();
const cases = seeds(first, last).map((each) => ({ ...each, eager: values.eager, restarts: values.restarts }));
const summary = await (values.unadjusted ? surveyUnadjusted : survey)(
  cases,
  (seed, { properties, steps }, difference) => {
    const cause = values.unadjusted ? difference?.found[0].path : (difference?.cause ?? 'UNEXPLAINED');
    console.error(`seed ${seed}: ${difference ? `differed at step ${difference.index}: ${cause}` : 'agreed'}`);
    if (!difference || !values.steps) return;
    for (const line of [properties, ...steps.slice(0, difference.index + 1), difference.found])
      console.error(JSON.stringify(line));
  },
);
console.log(JSON.stringify(summary, null, 2));
if (summary.unexplained?.length > 0 || summary.scripts === 0) process.exitCode = 1;
