import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['interop/**/*.test.js'],
    globalSetup: 'interop/peers/install.js',
    // Each file starts several JVMs, which is all that two cores can carry.
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
