import { expect, test } from 'vitest';
import { summarize } from './summary.js';

const result = (ms, outcomes, failure) => ({
  ms,
  failure,
  tests: Object.fromEntries(Object.entries(outcomes).map(([test, outcome]) => [test, { outcome }])),
});

test('a test counts for yarnlet only if it passed on both, and each that was lost is named', () => {
  const rows = [
    {
      name: 'Mixed',
      hadoop: result(10, { both: 'passed', hangs: 'passed', neverRun: 'passed', onlyOurs: 'failed' }),
      yarnlet: result(4, { both: 'passed', onlyOurs: 'passed', hangs: 'unfinished' }),
    },
    { name: 'TornDown', hadoop: result(10, { a: 'passed' }), yarnlet: result(1, { a: 'passed' }, 'Oops\n\tat') },
  ];
  expect(summarize(rows.map((row) => ({ suite: 'tez', ...row })))).toEqual([
    {
      ...{ suite: 'tez', passedOnHadoop: 4, passedOnYarnlet: 1, hadoopMs: 20, yarnletMs: 5 },
      lost: [
        { test: 'Mixed#hangs', cause: 'unfinished' },
        { test: 'Mixed#neverRun', cause: 'not run' },
        { test: 'TornDown#a', cause: 'Oops' },
      ],
    },
  ]);
});

test('a side that was not run has no figures, and a class that never began is lost', () => {
  expect(summarize([{ suite: 'tez', name: 'Broken', yarnlet: result(1, {}, 'No cluster') }])).toEqual([
    {
      ...{ suite: 'tez', passedOnHadoop: null, passedOnYarnlet: 0, hadoopMs: null, yarnletMs: 1 },
      lost: [{ test: 'Broken#set-up', cause: 'No cluster' }],
    },
  ]);
});
