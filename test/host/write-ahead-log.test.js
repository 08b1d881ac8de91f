import { appendFileSync, mkdirSync, readFileSync, rmdirSync, statSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { WriteAheadLog } from '../../src/cache/disk/write-ahead-log.ts';
import { temporaryDirectory } from '../rpc/scratch.js';

let path;
beforeEach(async () => {
  path = `${await temporaryDirectory()}/log`;
});

/** Opens the file, writes the batches, and gives what it then holds. */
async function reopen(...batches) {
  const log = new WriteAheadLog(path);
  for (const batch of batches) await log.write(Object.entries(batch));
  log.close();
  return { ...Object.fromEntries(log.entries()), ...(log.tornBytes > 0 && { tornBytes: log.tornBytes }) };
}

test('cut at any byte, it opens with whole batches only, and takes more', async () => {
  await reopen({ a: 1, b: 'é\n' });
  const before = statSync(path).size;
  await reopen({ a: null, c: 'ü' });
  const whole = readFileSync(path);
  expect(await reopen()).toEqual({ b: 'é\n', c: 'ü' });
  for (let length = before + 1; length < whole.length; length++) {
    writeFileSync(path, whole.subarray(0, length));
    expect(await reopen({ d: 4 })).toEqual({ a: 1, b: 'é\n', d: 4, tornBytes: length - before });
    expect(await reopen()).toEqual({ a: 1, b: 'é\n', d: 4 });
  }
});

test('the zeros that a loss of power leaves at the end are a torn write', async () => {
  await reopen({ a: 1 });
  appendFileSync(path, '\0\0\0]]\n');
  expect(await reopen()).toEqual({ a: 1, tornBytes: 6 });
});

test.each([
  ['{"version":2}\nwho knows', /version 2, and this yarnlet knows only version 1/],
  ['{"version":1}\n[["a",1\n[["b",2]]\n', /Line 2 of .* is damaged/],
  ['', /Line 1 of .* is damaged/],
])('%j is refused, and left as it is', async (content, message) => {
  writeFileSync(path, content);
  await expect(reopen()).rejects.toThrow(message);
  expect(readFileSync(path, 'utf8')).toBe(content);
});

test('it stays private and bounded, even if it cannot always be written afresh', async () => {
  const large = (index) => [['large', `${index}`.padEnd(1 << 20)]];
  const log = new WriteAheadLog(path);
  await log.write([['first', 1]]);
  mkdirSync(`${path}.draft`);
  for (let index = 0; index < 9; index++) await log.write(large(index));
  expect(statSync(path).size).toBeGreaterThan(9 << 20);
  rmdirSync(`${path}.draft`);
  for (let index = 9; index < 16; index++) await log.write(large(index));
  log.close();
  expect(statSync(path).size).toBeLessThan(8 << 20);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await reopen()).toEqual({ first: 1, large: large(15)[0][1] });
});
