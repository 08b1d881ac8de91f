import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { removeTree } from '../../src/cache/disk/files.ts';
import { checkLinkNames, makeLinks } from '../../src/hosts/live/process/links.ts';
import { ExitStatus } from '../../src/records/container.ts';
import { eventually, isAlive, openHost, tempDir } from './support.js';

const sh = (script) => ['sh', '-c', script];
const firstLine = (running) => eventually(() => running.log().match(/^(.+)\n/)[1]);
const variablesOf = ({ log }) =>
  Object.fromEntries(
    log()
      .split('\n')
      .map((line) => line.split(/=(.*)/, 2)),
  );

function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe('a program with arguments', () => {
  test('gets them byte for byte', async () => {
    const args = ['"a b"', "it's", '$HOME', '<LOG_DIR>', '{{PWD}}', '', '*', 'é\n'];
    const { log, answers } = await (await openHost()).run(['printf', '[%s]', ...args]);
    expect(log()).toBe(args.map((arg) => `[${arg}]`).join(''));
    expect(answers).toMatchObject([{ type: 'PROCESS_STARTED' }, { type: 'PROCESS_EXITED', exitStatus: 0 }]);
  });

  test("inherits the caller's variables, under its own and YARN's", async () => {
    stubEnv('VIRTUAL_ENV', '/venv');
    const host = await openHost({ environment: () => ({ NM_PORT: '7', JAVA_HOME: '/host', EXTRA: 'x' }) });
    const environment = { OWN: '$NOT_EXPANDED', CONTAINER_ID: 'forged', NM_PORT: '8', JAVA_HOME: '/own' };
    const result = await host.run(['env'], { environment });
    expect(variablesOf(result)).toMatchObject({
      VIRTUAL_ENV: '/venv',
      OWN: '$NOT_EXPANDED',
      CONTAINER_ID: result.id,
      NM_HOST: 'node1',
      NM_PORT: '7',
      JAVA_HOME: '/own',
      EXTRA: 'x',
      USER: 'ann',
      LOG_DIRS: host.logDir(result.id),
      LOCAL_DIRS: host.applicationDir('node1', 'application_1_0001'),
    });
  });

  test.each([
    ['exit 3', 3, /exit code 3/],
    ['kill -9 $$', 137, /SIGKILL/],
  ])('that ends by `%s` has status %i', async (script, exitStatus, diagnostics) => {
    const result = await (await openHost()).run(sh(`echo oops >&2; ${script}`));
    expect(result).toMatchObject({ exitStatus, diagnostics: expect.stringMatching(diagnostics) });
    expect(result.log('stderr')).toBe('oops\n');
  });

  test.each([
    [['no-such-command'], /"no-such-command": command not found/],
    [['./not-sent.sh'], /Send it as a file/],
    [['./plain'], /not executable/],
    [['./windows'], /#! line.*CRLF/],
    [['echo', 'a\0b'], /NUL/],
    [['echo', 'x'.repeat(8 << 20)], /too long/],
    [[], /empty/],
  ])('that cannot start says why, and nothing else (%#)', async (argv, diagnostics) => {
    const dir = tempDir();
    writeFileSync(join(dir, 'plain'), 'true');
    writeFileSync(join(dir, 'windows'), '#!/bin/sh\r\ntrue\r\n', { mode: 0o755 });
    const host = await openHost();
    const { answers } = await host.run(argv, { links: { plain: join(dir, 'plain'), windows: join(dir, 'windows') } });
    expect(answers).toMatchObject([
      { exitStatus: ExitStatus.INVALID, diagnostics: expect.stringMatching(diagnostics) },
    ]);
    expect(readdirSync(host.applicationDir('node1', 'application_1_0001'))).toEqual([]);
  });
});

describe('stopping', () => {
  test('is SIGTERM first', async () => {
    const host = await openHost({ killDelayMs: 60_000 });
    const running = host.start(sh('trap "exit 7" TERM; echo ready; while :; do sleep 0.02; done'));
    await firstLine(running);
    expect(host.processCount()).toBe(1);
    running.cancel();
    expect(await running.done).toMatchObject({ exitStatus: 7 });
    expect(host.processCount()).toBe(0);
  });

  test('is SIGKILL for a process that ignores it', async () => {
    const running = (await openHost({ killDelayMs: 20 })).start(sh('trap "" TERM; echo ready; sleep 600'));
    await firstLine(running);
    running.cancel();
    expect(await running.done).toMatchObject({ exitStatus: 137 });
  });

  test('can be by a signal of the caller', async () => {
    const host = await openHost();
    const running = host.start(sh('echo ready; sleep 600'));
    await firstLine(running);
    expect(host.signal(running.id, 'SIGKILL')).toBe(true);
    expect(await running.done).toMatchObject({ exitStatus: 137 });
    expect(host.signal(running.id, 'SIGKILL')).toBe(false);
  });

  test('before the start runs nothing', async () => {
    const running = (await openHost()).start(['true']);
    running.cancel();
    await running.done;
    expect(running.answers).toMatchObject([{ type: 'PROCESS_EXITED', exitStatus: ExitStatus.INVALID }]);
  });

  test('takes the rest of the group when the leader exits', async () => {
    const { log } = await (await openHost({ killDelayMs: 20 })).run(sh('trap "" TERM; sleep 600 & echo $!'));
    await eventually(() => expect(isAlive(Number(log()))).toBe(false));
  });

  test('takes a process that left its group, when the cluster closes', async () => {
    const host = await openHost();
    const daemon = `const child = child_process.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
      child.unref(); console.log(String(child.pid))`;
    const pid = Number((await host.run([process.execPath, '-e', daemon])).log());
    expect(isAlive(pid)).toBe(true);
    await host.close();
    await eventually(() => expect(isAlive(pid)).toBe(false));
  });
});

test('logs outlive the run in a private directory, and scratch files do not', async () => {
  const host = await openHost({ stateDir: undefined });
  onTestFinished(() => removeTree(host.logRoot));
  const { log } = await host.run(sh('pwd; mkdir -p a/b; chmod 0 a; touch "$LOCAL_DIRS/shared"'));
  const application = dirname(log().trim());
  expect(readdirSync(application)).toEqual(['shared']);
  await host.call({ port: 'directory', action: 'remove', nodeId: 'node1', applicationId: 'application_1_0001' }).done;
  expect(existsSync(application)).toBe(false);
  await host.close();
  expect(existsSync(dirname(dirname(application)))).toBe(false);
  expect(log()).toContain('container_');
  expect(statSync(host.logRoot).mode & 0o777).toBe(0o700);
});

test("a container's working directory is its own and empty, whatever the one before did", async () => {
  const outside = tempDir();
  writeFileSync(join(outside, 'precious'), '');
  const host = await openHost();
  const mischief = [
    'mkdir a; touch a/b .c',
    'chmod 500 .',
    'rm -r "$LOCAL_DIRS"',
    `cd ..; rmdir "$OLDPWD"; ln -s ${outside} "$OLDPWD"`,
  ];
  for (const script of mischief) {
    expect(await host.run(sh(script))).toMatchObject({ exitStatus: 0 });
    const { id, log } = await host.run(sh('ls -A; ls -ld . | cut -c1-10; basename "$(pwd -P)"'));
    expect(log()).toBe(`drwx------\n${id}\n`);
  }
  expect(readdirSync(outside)).toEqual(['precious']);
});

describe('after many launches, when another process does the spawning', () => {
  async function busyHost() {
    const host = await openHost();
    let parent = process.pid;
    while (parent === process.pid) parent = Number((await host.run(sh('echo $PPID'))).log());
    const running = host.start(sh('echo $$; exec sleep 600'));
    await eventually(() => expect(running.answers).toMatchObject([{ type: 'PROCESS_STARTED' }]));
    return { host, parent, running, pid: Number(await firstLine(running)) };
  }

  test('containers start, fail and stop as before, and it goes with the cluster', async () => {
    const { host, parent, running } = await busyHost();
    expect(await host.run(sh('exit 3'))).toMatchObject({ exitStatus: 3 });
    expect((await host.run(['no-such-command'])).diagnostics).toMatch(/command not found/);
    running.cancel();
    expect(await running.done).toMatchObject({ exitStatus: 143 });
    await host.close();
    expect(isAlive(parent)).toBe(false);
  });

  test('a second joins it while launches have to wait, and goes with the cluster too', async () => {
    const { host } = await busyHost();
    const parents = new Set();
    while (parents.size < 2) {
      const burst = await Promise.all(Array.from({ length: 30 }, () => host.run(sh('echo $PPID'))));
      for (const { log } of burst) parents.add(Number(log()));
    }
    expect(parents).not.toContain(process.pid);
    await host.close();
    expect([...parents].filter(isAlive)).toEqual([]);
  });

  test('its death ends its containers, and later ones still run', async () => {
    const { host, parent, running, pid } = await busyHost();
    process.kill(parent, 'SIGKILL');
    expect(await running.done).toMatchObject({ exitStatus: 137 });
    await eventually(() => expect(isAlive(pid)).toBe(false));
    expect(await host.run(['true'])).toMatchObject({ exitStatus: 0 });
  });
});

describe('memory', () => {
  const hog = [process.execPath, '-e', 'const held = Buffer.alloc(150e6, 1); setInterval(() => held, 1000)'];

  test("past the limit, in any of a container's processes, ends it with Hadoop's status", async () => {
    const host = await openHost({ memoryCheckIntervalMs: 50 });
    const modest = host.start(['sleep', '600'], { memory: 100 });
    expect(await host.run(['sh', '-c', '"$@"; true', 'sh', ...hog], { memory: 100 })).toMatchObject({
      exitStatus: ExitStatus.KILLED_EXCEEDED_PMEM,
      diagnostics: expect.stringMatching(/\d+ MB of 100 MB physical memory used/),
    });
    modest.cancel();
    expect(await modest.done).toMatchObject({ exitStatus: 143 });
  });

  test('is not enforced when that is turned off', async () => {
    const host = await openHost({ memoryCheckIntervalMs: 10, enforceMemory: false });
    expect(await host.run([process.execPath, '-e', 'setTimeout(() => {}, 300)'], { memory: 1 })).toMatchObject({
      exitStatus: 0,
    });
  });
});

describe("a Hadoop client's command", () => {
  test('is shell text, with the markers expanded', async () => {
    const host = await openHost();
    const result = await host.run(`echo 'a  b' {{GREETING}} x<CPS>y <ADD_OPENS> 1><LOG_DIR>/out; test -d tmp`, {
      environment: { GREETING: 'hello' },
    });
    expect(result.exitStatus).toBe(0);
    expect(result.log('out')).toMatch(/^a {2}b hello x:y -XX:\+IgnoreUnrecognizedVMOptions --add-opens=java.base/);
  });

  test('has variables set after those that they mention, and only the whitelisted ones of the caller', async () => {
    stubEnv('JAVA_HOME', '/jdk');
    stubEnv('PRIVATE_TOKEN', 'secret');
    const host = await openHost();
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is shell text
    const environment = { CLASSPATH: '{{PWD}}<CPS>${LIB}/*', LIB: '$BASE/lib', BASE: '{{JAVA_HOME}}', USER: 'forged' };
    const result = await host.run('env', { environment });
    const variables = variablesOf(result);
    expect(variables).toMatchObject({ CLASSPATH: `${variables.PWD}:/jdk/lib/*`, USER: 'ann', CONTAINER_ID: result.id });
    expect(variables.JVM_PID).toMatch(/^\d+$/);
    expect(variables).not.toHaveProperty('PRIVATE_TOKEN');
  });

  test('has JAVA_HOME from the search path, if the caller has none', async () => {
    const jdk = tempDir();
    mkdirSync(join(jdk, 'bin'));
    writeFileSync(join(jdk, 'bin/java'), '');
    stubEnv('JAVA_HOME', undefined);
    stubEnv('PATH', `${jdk}/bin:${process.env.PATH}`);
    expect((await (await openHost()).run('echo {{JAVA_HOME}}')).log()).toBe(`${jdk}\n`);
  });

  test('gets paths that need no quoting, wherever the state and logs are', async () => {
    const host = await openHost({ stateDir: join(tempDir(), 'my jobs, 2') });
    const { log, exitStatus } = await host.run('ls -d {{PWD}}/tmp $LOCAL_DIRS $LOG_DIRS 1> <LOG_DIR>/out');
    expect(exitStatus).toBe(0);
    await host.close();
    expect(log('out')).toMatch(/^([^ ,\n]+\n){3}$/);
    expect(existsSync(host.scratchDir)).toBe(false);
    expect(readdirSync(join(host.stateDir, 'yarnlet-store')).sort()).toEqual([
      'format.json',
      'journal',
      'logs-journal',
    ]);
  });

  test('is killed when its logs pass 2 GB, unless the user named their directory', async () => {
    const fill = 'dd if=/dev/null of=<LOG_DIR>/syslog bs=1048576 seek=2100';
    const named = (await openHost({ logDir: tempDir() })).run(`${fill}; sleep 1.5`);
    expect(await (await openHost()).run(`${fill}; sleep 30`)).toMatchObject({
      exitStatus: -109,
      diagnostics: expect.stringContaining('--logs'),
    });
    expect(await named).toMatchObject({ exitStatus: 0 });
  });

  test('finds its credentials in a private file', async () => {
    const credentials = Buffer.from('HDTS\0token').toString('base64');
    const command = 'cat $HADOOP_TOKEN_FILE_LOCATION; ls -l container_tokens';
    expect((await (await openHost()).run(command, { credentials })).log()).toMatch(/^HDTS\0token-rw-------/);
  });

  test('that fails has the end of its stderr in the diagnostics', async () => {
    expect(await (await openHost()).run('no-such-java 2><LOG_DIR>/stderr')).toMatchObject({
      exitStatus: 127,
      diagnostics: expect.stringMatching(/exit code 127.*no-such-java/s),
    });
  });

  test('has links with slashes, and a wildcard for the entries of a directory', async () => {
    const dir = tempDir();
    writeFileSync(join(dir, 'a.jar'), 'A');
    const links = { 'jobSubmitDir/job.split': join(dir, 'a.jar'), 'libjars/*': dir };
    expect((await (await openHost()).run('cat jobSubmitDir/job.split a.jar', { links })).log()).toBe('AA');
    expect(readFileSync(join(dir, 'a.jar'), 'utf8')).toBe('A');
  });
});

describe('link names', () => {
  test.each([
    [['../up'], /escapes/],
    [['a/../../up'], /escapes/],
    [['/absolute'], /escapes/],
    [[''], /cannot name/],
    [['./'], /cannot name/],
    [['a', './a'], /Two resources/],
    [['lib/x/y', 'lib'], /inside the link "lib"/],
  ])('%j are refused', (names, message) => {
    expect(() => checkLinkNames(names)).toThrow(message);
  });

  test.each([
    ['*', 'a.jar'],
    ['a.jar', '*'],
  ])('an unpacked archive keeps its name against a file under a wildcard: %s, then %s', (...order) => {
    const [jars, unpacked, workDir] = [tempDir(), tempDir(), tempDir()];
    writeFileSync(join(jars, 'a.jar'), '');
    writeFileSync(join(unpacked, 'inside'), '');
    const paths = { '*': jars, 'a.jar': unpacked };
    makeLinks(workDir, Object.fromEntries(order.map((name) => [name, paths[name]])), true);
    expect(readdirSync(join(workDir, 'a.jar'))).toEqual(['inside']);
  });

  test('are checked again at the launch', async () => {
    const dir = tempDir();
    const result = await (await openHost()).run(['true'], { links: { lib: dir, 'lib/planted': dir } });
    expect(result.exitStatus).toBe(ExitStatus.INVALID);
    expect(readdirSync(dir)).toEqual([]);
  });
});
