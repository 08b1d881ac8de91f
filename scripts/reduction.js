// What the reduction saves, and that it still finds every fault.
//   node scripts/reduction.js faults
//   node scripts/reduction.js [--max-seconds N] [--plain] [SCENARIO…]
import { parseArgs } from 'node:util';
import { explore, faults, scenarios, withFault } from '../dist/api/testing.js';

const { values, positionals } = parseArgs({
  options: { 'max-seconds': { type: 'string', default: '60' }, plain: { type: 'boolean' } },
  allowPositionals: true,
});

function report(name, scenario, options) {
  const start = process.cpuUsage();
  const result = explore({ ...scenario, prompt: undefined }, { maxSeconds: Number(values['max-seconds']), ...options });
  const { user, system } = process.cpuUsage(start);
  const { verdict, states, violation } = result;
  console.log(`${name}: ${violation?.invariant ?? verdict}, ${states} states, ${((user + system) / 1e6).toFixed(1)} s`);
  return result;
}

if (positionals[0] === 'faults') {
  for (const fault of Object.values(faults).filter(({ scenario }) => scenario)) {
    const { violation } = report(fault.id, withFault(fault.scenario, fault), { reduce: true });
    if (!violation) process.exitCode = 1;
  }
} else {
  const clusters = Object.keys(scenarios).filter((name) => /^cluster-(?!chaos)/.test(name));
  for (const name of positionals.length > 0 ? positionals : clusters)
    report(name, scenarios[name], { reduce: !values.plain });
}
