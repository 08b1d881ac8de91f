// What the generated tests catch.
import { describe, expect, test } from 'vitest';
import { LEAST_SHARE, score } from '../../scripts/mutation/suites.js';
import { testModel, testPath } from '../../src/api/testing.ts';
import { ownResource } from './own-resource.js';

describe('another implementation of localized-resource', () => {
  const paths = testModel('localized-resource').getCoveringPaths();

  async function testAll(createAdapter) {
    for (const path of paths) await testPath(path, createAdapter());
  }

  test.each([true, false])('passes, with givesContext %s', (givesContext) =>
    testAll(() => ownResource({ givesContext })),
  );

  test.each([
    'a release clears all holders',
    'a release drops the oldest holder',
    "a stranger's release drops a holder",
    'a release during the download is lost',
    'a download without holders starts again',
    'a request replaces the holders',
    'the last release forgets the path',
    'a failure is told to one holder',
  ])('fails by its outputs alone if %s', (bug) =>
    expect(testAll(() => ownResource({ bug, givesContext: false }))).rejects.toThrow('deep-equal'),
  );

  test.each(['a release on disk clears all holders', 'a request on disk is not recorded'])(
    'fails by its context if %s, which no output can show',
    (bug) => expect(testAll(() => ownResource({ bug }))).rejects.toThrow('holders'),
  );

  test('is held to the fields of the context that it gives, and may not mistype one', async () => {
    const giving = (change) => () => {
      const adapter = ownResource();
      return { send: (event) => adapter.send(event).then((seen) => ({ ...seen, context: change(seen.context) })) };
    };
    await testAll(giving(({ copy }) => ({ copy })));
    await expect(testAll(giving(({ holders }) => ({ holder: holders })))).rejects.toThrow('holder:');
  });
});

test.each(['localized-resource', 'container', 'application', 'rm-container', 'job-master', 'am-session'])(
  'the suite of %s kills its mutants',
  (kind) => {
    const { mutants, survivors } = score(kind);
    expect(1 - survivors.length / mutants, survivors.join('\n')).toBeGreaterThanOrEqual(LEAST_SHARE);
  },
);
