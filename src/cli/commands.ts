import type { Command } from 'commander';

/** Each command's file exports `define`, which describes it and sets its action. */
export const commands: Record<string, () => Promise<{ define(command: Command): void }>> = {
  check: () => import('./check.ts'),
  replay: () => import('./replay.ts'),
  chart: () => import('./chart.ts'),
  run: () => import('./run.ts'),
  up: () => import('./up.ts'),
  'gen-tests': () => import('./gen-tests.ts'),
  explore: () => import('./explore.ts'),
  bugs: () => import('./bugs.ts'),
  status: () => import('./status.ts'),
  logs: () => import('./logs.ts'),
  kill: () => import('./kill.ts'),
  why: () => import('./why.ts'),
  simulate: () => import('./simulate.ts'),
};
