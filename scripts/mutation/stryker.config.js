export default {
  mutate: ['src/machines/*.ts', '!src/machines/charts.ts', 'src/actors/node-manager/{tracker,cache-index}.ts'],
  testRunner: 'vitest',
  vitest: { configFile: 'scripts/mutation/vitest.config.js' },
  appendPlugins: ['./scripts/mutation/ignore-descriptions.js'],
  ignorers: ['descriptions'],
  ignorePatterns: ['/*', '!/package.json', '!/src', '!/test', '!/scripts'],
  // Stryker would rewrite tsconfig.json through an API that TypeScript 7 lacks. The tests need no such file.
  tsconfigFile: 'none',
  disableTypeChecks: false,
  concurrency: 1,
  // A timeout counts as a kill, so a busy machine must not cause one.
  timeoutMS: 30_000,
  incremental: true,
  reporters: ['clear-text', 'progress', 'html', 'json'],
  clearTextReporter: { reportTests: false, logTests: false },
  thresholds: { high: 95, low: 90, break: 90 },
};
