import { defineConfig } from 'vitest/config';

// Generous, because no test is about speed: a timeout only ends one that hangs.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };
const suites = ['samples', 'browser', 'package'];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...patience,
          name: 'unit',
          include: ['test/**/*.test.{js,ts}', 'examples/**/*.test.js'],
          exclude: suites.map((suite) => `test/${suite}/**`),
        },
      },
      ...suites.map((name) => ({ test: { ...patience, name, include: [`test/${name}/**/*.test.{js,ts}`] } })),
    ],
  },
});
