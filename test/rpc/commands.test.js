import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { serve, until } from './peers.js';
import { temporaryDirectory } from './scratch.js';

const run = (env, ...args) =>
  new Promise((resolve) =>
    execFile('dist/bin/yarnlet.js', args, { env: { ...process.env, ...env } }, (failure, stdout, stderr) =>
      resolve({ code: failure?.code ?? 0, stdout, stderr }),
    ),
  );

async function served(options) {
  const all = await serve(options);
  return { ...all, yarnlet: (...args) => run(all.environment, ...args) };
}

test('status, why and kill', async () => {
  const { yarnlet, launch } = await served({ conf: {} });
  const first = await launch('sleep 600', { 'application-name': 'first\u001b[2J' });
  const second = await launch('sleep 600');

  const { stdout } = await yarnlet('status');
  expect(stdout).toMatch(/node1 +RUNNING +1 +1024 +8192\n.*root\.default +RUNNING +2 +1024 +8192\n/s);
  expect(stdout).toMatch(new RegExp(`${first} +first\\S+ +ada +root.default +ACCEPTED +1 +1024`));
  expect(stdout).not.toContain('\u001b');
  expect((await yarnlet('why')).stdout).toMatch(new RegExp(`^${second} .* is waiting:\n.*maximum-am-resource-percent`));

  expect(await yarnlet('kill', '1', '7')).toMatchObject({
    code: 2,
    stderr: 'yarnlet: The cluster has no application number 7.\n',
  });
  expect(await yarnlet('kill', '1')).toMatchObject({ code: 0, stdout: `Killed ${first}\n` });
  expect(JSON.parse((await yarnlet('status', first, '--json')).stdout)).toMatchObject({ state: 'KILLED', over: true });
});

test("a failed application's status ends with its failing container's stderr", async () => {
  const { yarnlet, cluster } = await served();
  const script = 'if [ "$YARNLET_TASK_INDEX" = 1 ]; then seq 100 >&2; exit 3; fi';
  await cluster.submit({ command: ['sh', '-c', script], count: 2 });
  const { code, stdout } = await yarnlet('status', '1');
  expect(code).toBe(1);
  expect(stdout).toMatch(/_000002 on node1: .*code 3\.\nThe end of its stderr:\n81\n.*\n100\n$/s);
});

test('logs: all, one, the tail, and as they grow', async () => {
  const { yarnlet, cluster, environment } = await served();
  const gate = `${await temporaryDirectory()}/gate`;
  const script = `seq 3; echo warned >&2; until [ -e ${gate} ]; do sleep 0.05; done; echo last`;
  const job = cluster.submit({ command: ['sh', '-c', script] });
  const logs = await until(async () => {
    const { stdout } = await yarnlet('logs', '--json');
    return stdout.includes('warned') && JSON.parse((await yarnlet('logs', '--json')).stdout).logs[1];
  });
  expect(logs).toMatchObject({ name: 'stdout', text: '1\n2\n3\n' });
  const { container } = logs;
  expect((await yarnlet('logs', job.id, '--tail', '1')).stdout).toBe(
    `==> ${container}/stderr <==\nwarned\n\n==> ${container}/stdout <==\n3\n`,
  );

  const follower = execFile('dist/bin/yarnlet.js', ['logs', container, '--file', 'stdout', '--follow'], {
    env: { ...process.env, ...environment },
  });
  let followed = '';
  for await (const chunk of follower.stdout) {
    followed += chunk;
    await writeFile(gate, '');
  }
  expect(followed).toBe('1\n2\n3\nlast\n');
});

test('a cluster that cannot be used gives one clear line', async () => {
  const { environment } = await serve();
  const clear = (message) => ({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(new RegExp(`^yarnlet: .*${message}.*\n$`)),
  });
  expect(await run({ ...environment, YARNLET_TOKEN: 'stale' }, 'status')).toEqual(clear('does not take this token'));
  expect(await run(environment, 'logs', 'container_x')).toEqual(clear('knows no'));
  expect(await run({ ...environment, YARNLET_URL: 'nonsense' }, 'status')).toEqual(clear('Cannot reach'));
});

test('`up` shows how an application failed when its command fails', async () => {
  const submit = `
    const call = (path, options) => fetch(process.env.YARNLET_URL + '/ws/v1/cluster/apps' + path, { ...options, headers });
    const headers = { authorization: 'Bearer ' + process.env.YARNLET_TOKEN };
    const spec = { commands: { command: 'echo it broke >&2; exit 4' } };
    await call('', { method: 'POST', body: JSON.stringify({ 'am-container-spec': spec }) });
    while ((await (await call('?states=FAILED')).json()).apps.app === undefined);
    process.exit(5);`;
  const logs = await temporaryDirectory();
  const { code, stderr } = await run(
    {},
    'up',
    '--logs',
    logs,
    '--',
    process.execPath,
    '--input-type=module',
    '-e',
    submit,
  );
  expect(code).toBe(5);
  expect(stderr).toMatch(/_02_000001 on node1: .*code 4\.\nThe end of its stderr:\nit broke\n.*logs are in/s);
});

test('logs has those of containers that have left the history', async () => {
  const { yarnlet, cluster } = await served();
  const { id, containers } = await cluster.submit({ command: ['echo', 'remembered'] });
  const forgotten = containers[0].logDir.replace(/1$/, '2');
  await mkdir(forgotten);
  await writeFile(`${forgotten}/stdout`, 'forgotten\n');
  expect((await yarnlet('logs', id)).stdout).toMatch(
    /_000001\/stdout <==\nremembered\n.*_000002\/stdout <==\nforgotten\n$/s,
  );
});
