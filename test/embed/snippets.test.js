import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { tempDir } from '../host/support.js';

// A snippet that says in a comment what it prints is a whole program.
const PRINTS = /console\.log\(.*; \/\/ (.*)/;
const snippets = ['README.md', 'docs/embed.md'].flatMap((page) =>
  [...readFileSync(page, 'utf8').matchAll(/^```js\n(.*?)^```/gms)]
    .filter(([, code]) => PRINTS.test(code))
    .map(([, code]) => [page, PRINTS.exec(code)[1], code]),
);

test.each(snippets)('a snippet in %s prints "%s"', async (_, expected, code) => {
  const env = { ...process.env, TMPDIR: tempDir() };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', code], { env });
  expect(stdout).toBe(`${expected}\n`);
});
