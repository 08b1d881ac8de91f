// Usage: node interop/upstream/run.js [NAME...]. See docs/verification.md.
import { hadoopVersion, installHadoop } from '../peers/install.js';
import { BUGS, withReproductions } from './bugs.js';

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BUGS);
const unknown = names.find((name) => !Object.hasOwn(BUGS, name));
if (unknown !== undefined) {
  console.error(`There is no bug named ${JSON.stringify(unknown)}. The names are ${Object.keys(BUGS).join(', ')}.`);
  process.exit(2);
}

await installHadoop(hadoopVersion);
await withReproductions(async (reproduce) => {
  for (const name of names) {
    const { harm, control, version } = await reproduce(name);
    const bug = BUGS[name];
    const [verdict, expected] = version === bug.fixedIn ? ['fixed', bug.control] : ['confirmed', bug.harm];
    const isAsListed = harm === expected && control === bug.control;
    if (!isAsListed) process.exitCode = 1;
    console.log(`${name}: ${isAsListed ? verdict : 'NOT AS LISTED'} on Hadoop ${version}`);
    console.log(`  with the trigger: ${harm}\n  without:          ${control}`);
  }
});
