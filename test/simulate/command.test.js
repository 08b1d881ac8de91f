import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dir, job, save, task } from './fixtures.js';

const run = (...args) =>
  spawnSync(process.execPath, ['dist/bin/yarnlet.js', 'simulate', ...args], { encoding: 'utf8' });

test('text from a trace stays text on the terminal, in the CSV and in the page', () => {
  const trace = save([job('=1+1', 0, [task(1)], { 'job.user': '\x1b[2J', 'job.queue.name': '<script>' })]);
  const [csv, html] = [join(dir, 'apps.csv'), join(dir, 'report.html')];
  const { status, stdout } = run(trace, '--csv', csv, '--html', html);
  expect([status, stdout.includes('\x1b'), stdout.includes('1 of 1 applications finished')]).toEqual([0, false, true]);
  expect(readFileSync(csv, 'utf8').split('\n')[1]).toMatch(/^'=1\+1,/);
  expect(readFileSync(html, 'utf8')).toContain('root.&lt;script&gt;');
  expect(readFileSync(html, 'utf8')).not.toContain('<script');
});

test('--json prints one document, and an application that does not finish makes the exit code 1', () => {
  const { status, stdout } = run(save([job('a', 0, [task(60)])]), '--nodes', '1', '--fail', 'node1@0.5m', '--json');
  expect([status, JSON.parse(stdout).apps]).toEqual([1, { submitted: 1, finished: 0 }]);
});

test('bad usage is refused with exit code 2, and no input is overwritten', () => {
  const trace = save([job('a', 0, [task(1)])]);
  expect(run(trace, '--csv', trace)).toMatchObject({ status: 2, stderr: expect.stringContaining('one of the inputs') });
  expect(run(trace, '--scale', 'x')).toMatchObject({ status: 2, stderr: expect.stringContaining('scale must be') });
});
