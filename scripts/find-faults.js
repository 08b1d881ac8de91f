// Usage: node scripts/find-faults.js [--seed N] [--max-seconds S] [ID...]. Needs a build.
// Gives each old bug to `exploreRandom`, which never sees a fault's own scenario, and fails unless it finds 90% of them.
// The limit is on CPU time, so that a busy machine does not change the verdict.
import { parseArgs } from 'node:util';
import { explore, exploreRandom, faultNamed, faults, follow, withFault } from 'yarnlet/testing';

const options = {
  seed: { type: 'string', default: `${Date.now() % 2 ** 31}` },
  'max-seconds': { type: 'string', default: '60' },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [seed, maxSeconds] = [values.seed, values['max-seconds']].map(Number);
const wanted = positionals.length > 0 ? positionals.map(faultNamed) : Object.values(faults);

class TimeUp extends Error {}

function look({ id, logic, route }) {
  const start = process.cpuUsage();
  const seconds = () => Object.values(process.cpuUsage(start)).reduce((sum, time) => sum + time) / 1e6;
  const onProgress = () => {
    if (seconds() > maxSeconds) throw new TimeUp();
  };
  const fault = { logic, route };
  try {
    const { violation, found, scenarios } = exploreRandom({ fault, seed, maxScenarios: 1e9, onProgress });
    const taken = seconds();
    // The find must be the fault's doing: the same run without it breaks nothing.
    const isFaults = violation && !follow(found, violation.trace).violation;
    const isFound = isFaults && taken <= maxSeconds && explore(withFault(found, fault)).verdict === 'violated';
    const story = `${violation?.invariant}, in ${violation?.trace.length} steps of scenario ${scenarios}`;
    console.log(`${id.padEnd(17)}${taken.toFixed(1).padStart(5)} s  ${isFound ? '' : 'DOES NOT COUNT: '}${story}`);
    return isFound;
  } catch (failure) {
    if (!(failure instanceof TimeUp)) throw failure;
    console.log(`${id.padEnd(17)}MISSED`);
    return false;
  }
}

const count = wanted.filter(look).length;
console.log(`--seed ${seed} found ${count} of ${wanted.length}, each within ${maxSeconds} s.`);
process.exitCode = count >= 0.9 * wanted.length ? 0 : 1;
