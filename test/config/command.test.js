import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { directoryOf, fileOf, P, TWO_QUEUES, xml } from './support.js';

const check = (...args) => spawnSync(process.execPath, ['dist/bin/yarnlet.js', 'check', ...args], { encoding: 'utf8' });

test('prints the tree, with amounts for a number of nodes', () => {
  const directory = directoryOf({
    'yarn-site.xml': xml({ 'yarn.nodemanager.resource.memory-mb': 5000 }),
    'capacity-scheduler.xml': xml({ ...TWO_QUEUES, 'root.b.maximum-capacity': 50, 'root.b.user-limit-factor': 4 }),
  });
  expect(check(directory)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^ {2}b +30% +30% +50% +50% +10% +3000$/m),
  });
  expect(check(directory, '--nodes', '2').stdout).toContain('30% (3000 MB, 4 vcores)');
});

test('an error gives 1, with its key and line in the JSON', () => {
  const file = fileOf(xml({ ...TWO_QUEUES, 'root.b.state': 'OFF' }));
  const { status, stdout, stderr } = check(file, '--json');
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(JSON.parse(stdout)).toMatchObject({
    errors: [{ key: `${P}root.b.state`, file, line: 6 }],
    warnings: [],
    queues: [
      { path: 'root' },
      { path: 'root.a', absoluteCapacity: 70, absoluteMaximumCapacity: 100 },
      { path: 'root.b' },
    ],
  });
});

test("a warning fails only --strict, and a file's text cannot drive the terminal", () => {
  const file = fileOf(
    JSON.stringify({
      property: [
        { name: `${P}root.queues`, value: 'a' },
        { name: `${P}root.a.capacity`, value: '100' },
        { name: `${P}\x1b[2J`, value: '1' },
      ],
    }),
  );
  const { status, stdout } = check(file);
  expect(status).toBe(0);
  expect(stdout).toContain('1 warning');
  expect(stdout).not.toContain('\x1b');
  expect(check(file, '--strict').status).toBe(1);
});

test('--from shows the change, and what a refresh would refuse', () => {
  const { status, stdout } = check(
    fileOf(xml({ 'root.queues': 'a', 'root.a.capacity': 100 })),
    '--from',
    fileOf(xml(TWO_QUEUES)),
  );
  expect(status).toBe(1);
  expect(stdout).toMatch(/absoluteCapacity +70% +100%/);
  expect(stdout).toMatch(/^root\.b +removed$/m);
  expect(stdout).toMatch(/^error: .*:3: .*root\.b cannot be removed/m);
});

test('a file that cannot be read gives 2, and one message', () => {
  expect(check(fileOf('<project/>'), '--json')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^yarnlet: .*not a Hadoop configuration.*\n$/),
  });
});
