// Mutation testing of the machines and the tracker. Arguments go to `stryker run`, as in `--mutate src/machines/app.ts`.
// Stryker brings 170 packages that nothing else needs, so it is installed on first use, into .cache/.
//
// These kinds of mutant survive, and need no test:
// - An empty `initial` or `states`. The file throws as it loads, so no test runs.
// - An empty `types` block, a `?.`, a fallback or a second check, which is for the compiler or a case that cannot arise.
// - A shortcut for a short list, or for a step that had outputs. The result is the same, and only slower.
// - `+` to `-` in a sum of lengths that must be zero. It shows only if two unsupported parts of a chart cancel out.
// - The cache index's private record of each application's files. A set left in it changes no output, and its sort
//   affects only the order of deletions.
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
