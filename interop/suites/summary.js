// Adds up rows of `{ suite, name, hadoop, yarnlet }`: a class's results, of which either side's may be missing.

const withOutcome = (result, isWanted) =>
  Object.entries(result.tests)
    .filter(([, { outcome }]) => isWanted(outcome))
    .map(([test]) => test);

/** No test of a class has passed if its set-up or tear-down failed. */
export const passed = (result) => (result.failure ? [] : withOutcome(result, (outcome) => outcome === 'passed'));

/** The tests that did not pass on yarnlet, but for those that are known not to pass on Hadoop. */
export function lostTests({ name, hadoop, yarnlet }) {
  if (!yarnlet) return [];
  const expected = hadoop ? passed(hadoop) : withOutcome(yarnlet, (outcome) => outcome !== 'skipped');
  // Then the class failed before its first test.
  if (!hadoop && expected.length === 0 && yarnlet.failure) expected.push('set-up');
  return expected
    .filter((test) => !passed(yarnlet).includes(test))
    .map((test) => {
      const { failure = yarnlet.failure, outcome = 'not run' } = yarnlet.tests[test] ?? {};
      return { test: `${name}#${test}`, cause: (failure || outcome).split('\n')[0] };
    });
}

/** A test counts for yarnlet only if it passed on Hadoop too, where that was run. A side that was not run has null. */
export function summarize(rows) {
  const passedOnBoth = ({ hadoop, yarnlet }) =>
    passed(yarnlet).filter((test) => !hadoop || passed(hadoop).includes(test));
  return [...new Set(rows.map(({ suite }) => suite))].sort().map((suite) => {
    const own = rows.filter((row) => row.suite === suite);
    const total = (side, count) =>
      own.every((row) => row[side]) ? own.reduce((sum, row) => sum + count(row), 0) : null;
    return {
      suite,
      passedOnHadoop: total('hadoop', ({ hadoop }) => passed(hadoop).length),
      passedOnYarnlet: total('yarnlet', (row) => passedOnBoth(row).length),
      hadoopMs: total('hadoop', ({ hadoop }) => hadoop.ms),
      yarnletMs: total('yarnlet', ({ yarnlet }) => yarnlet.ms),
      lost: own.flatMap(lostTests),
    };
  });
}
