import { defineConfig } from 'vitest/config';

// Generous, because no test is about speed: a timeout only ends one that hangs.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };
const suites = ['samples', 'browser', 'package'];
/** The files that would hold `npm test` above a minute. */
const slow = [
  'cache/{http,local-sources,recovery}',
  'cli/outputs',
  'client/{client,ended-logs,faults,hdfs,tasks}',
  'cluster/{bounds,daemons,faults,like-a-shell,node-recovery,restart,results,run-command,streams,wrongly-ended}',
  'explore/actors/{commands,property,semantics}',
  'explore/{agreement,commands,daemons,fair,found,node-recovery,reduction,restart,scenarios,verdicts}',
  'host/{archive,archive-fidelity,download,process,state}',
  'inspect/{filter,serving}',
  'machines/tabulate',
  'models/{gen-tests,live-container,models}',
  'rpc/!(protocols|rest)',
  'scheduler/properties',
  'simulate/{command,second-run,skipping}',
].map((files) => `test/${files}.test.js`);

export default defineConfig({
  test: {
    // The default leaves a core idle, which on two cores is half of them.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...patience,
          name: 'unit',
          include: ['test/**/*.test.{js,ts}', 'examples/**/*.test.ts'],
          exclude: [...slow, ...suites.map((suite) => `test/${suite}/**`)],
        },
      },
      { test: { ...patience, name: 'slow', include: slow } },
      ...suites.map((name) => ({ test: { ...patience, name, include: [`test/${name}/**/*.test.{js,ts}`] } })),
    ],
  },
});
