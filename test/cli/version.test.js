import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { shell } from '../cluster/support.js';

test("--version prints the package's version", async () => {
  expect(await shell('yarnlet --version')).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
});
