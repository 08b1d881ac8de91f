// Builds dist/: the library file by file with its types, and what each scripts/build-*.js adds.
import { execFile } from 'node:child_process';
import { readdir, rm } from 'node:fs/promises';
import { promisify } from 'node:util';

await rm('dist', { recursive: true, force: true });

const library = promisify(execFile)('node_modules/.bin/tsc').catch((failure) => {
  console.error(failure.stdout);
  process.exitCode = 1;
});

const assets = (await readdir('scripts'))
  .filter((name) => name.startsWith('build-'))
  .map((name) => import(`./${name}`));

await Promise.all([library, ...assets]);
