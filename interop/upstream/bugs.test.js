import { expect, test } from 'vitest';
import { checkConfiguration } from '../../dist/analysis/check.js';
import { BUGS, withReproductions } from './bugs.js';

test("a sample of Hadoop's bugs do their harm only when triggered, and check warns of their configurations", () =>
  withReproductions(async (reproduce) => {
    for (const name of ['killed-while-held', 'waiting-user-starves', 'dominant-blocks-node']) {
      const { harm, control, settings } = await reproduce(name);
      expect({ harm, control }).toEqual(BUGS[name]);
      const { warnings } = await checkConfiguration(settings);
      expect(warnings.map(({ message }) => message)).toContainEqual(expect.stringContaining(name));
    }
  }));
