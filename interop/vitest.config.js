import { defineConfig } from 'vitest/config';

export const globalSetup = 'interop/peers/install.js';
export const patience = { testTimeout: 600_000, hookTimeout: 600_000 };
/** It compares real waits with simulated ones, so it has the machine to itself. */
const ALONE = ['interop/simulate/accuracy.test.js'];

export default defineConfig({
  test: {
    globalSetup,
    // A file starts several JVMs, but much of its time goes in waiting for their heartbeats.
    maxWorkers: 2,
    projects: [
      { test: { ...patience, name: 'interop', include: ['interop/**/*.test.js'], exclude: ALONE } },
      { test: { ...patience, name: 'alone', include: ALONE, sequence: { groupOrder: 1 } } },
    ],
  },
});
