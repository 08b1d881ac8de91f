// Mutation testing of the machines and the tracker. Arguments go to `stryker run`, as in `--mutate src/machines/app.ts`.
// Stryker brings 170 packages that nothing else needs, so it is installed on first use, into .cache/.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const VERSION = '9.5.1';
const prefix = `.cache/stryker-${VERSION}`;
const bin = `${prefix}/node_modules/.bin/stryker`;

if (!existsSync(bin)) {
  const packages = ['core', 'vitest-runner'].map((name) => `@stryker-mutator/${name}@${VERSION}`);
  // With its peers left out, Stryker finds the project's own vitest.
  execFileSync('npm', ['install', '--prefix', prefix, '--legacy-peer-deps', '--ignore-scripts', ...packages], {
    stdio: 'inherit',
  });
}

const args = ['run', 'scripts/mutation/stryker.config.js', ...process.argv.slice(2)];
process.exitCode = spawnSync(bin, args, { stdio: 'inherit' }).status ?? 1;
