import type { Command } from 'commander';

/** In the order of `--help`. Each command's file exports `define`, which describes it and sets its action. */
export const commands: Record<string, () => Promise<{ define(command: Command): void }>> = {
  run: () => import('./run.ts'),
  up: () => import('./up.ts'),
  status: () => import('./status.ts'),
  logs: () => import('./logs.ts'),
  why: () => import('./why.ts'),
  snapshot: () => import('./snapshot.ts'),
  kill: () => import('./kill.ts'),
  check: () => import('./check.ts'),
  simulate: () => import('./simulate.ts'),
  replay: () => import('./replay.ts'),
  explore: () => import('./explore.ts'),
  bugs: () => import('./bugs.ts'),
  'gen-tests': () => import('./gen-tests.ts'),
  chart: () => import('./chart.ts'),
};
