// Usage: node interop/differential/fair/run.js LAST | FIRST-LAST [--unadjusted] [--steps]. See docs/verification.md.
import { parseArgs } from 'node:util';
import install from '../../peers/install.js';
import { seeds } from '../survey.js';
import { surveyFair } from './survey.js';

const options = { steps: { type: 'boolean' }, unadjusted: { type: 'boolean' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [last, first = 1] = (positionals[0] ?? '1000').split('-').map(Number).reverse();

function onResult(seed, { allocations, properties, steps }, difference) {
  if (!difference) return;
  const { index, step, found, cause } = difference;
  console.error(`seed ${seed}: differed at step ${index}, ${step.op}: ${cause ?? JSON.stringify(found).slice(0, 400)}`);
  if (values.steps)
    for (const line of [allocations, properties, ...steps.slice(0, index + 1), found])
      console.error(JSON.stringify(line));
}

await install();
const { unexplained, ...summary } = await surveyFair(seeds(first, last), { unadjusted: values.unadjusted, onResult });
console.log(
  JSON.stringify({ ...summary, [values.unadjusted ? 'differed' : 'unexplained']: unexplained.length }, null, 2),
);
if (summary.scripts === 0 || (unexplained.length > 0 && !values.unadjusted)) process.exitCode = 1;
