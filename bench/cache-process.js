import { execFileSync } from 'node:child_process';

/** Runs code that has `openCache` in scope, and gives the number that it prints. */
export function inFreshProcess(code) {
  const entry = JSON.stringify(import.meta.resolve('../dist/api/cache.js'));
  return Number(
    execFileSync(process.execPath, ['--input-type=module', '-e', `import { openCache } from ${entry}; ${code}`]),
  );
}
