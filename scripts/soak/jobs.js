// The soak's jobs. Each draws all its choices before it first waits, and resolves with how it ended.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { FAILURES } from './origin.js';

export const APPS = '/ws/v1/cluster/apps';
const WRONG_FILE = 97;
const SHARED_FILES = 6;
/** What a task does once it has checked its files. Some leave a process behind, and one dies by SIGKILL. */
const ENDINGS = [
  'true',
  'true',
  'true',
  'sleep 0.3',
  'sleep 1.5',
  'sleep 600 &',
  'mkdir -p a/b; chmod 0 a',
  'seq 50000',
];
const BAD_ENDINGS = ['exit 1', 'kill -9 $$'];

export function jobsFor({ served, origin, random, pick }) {
  const { client, rest, cli } = served;

  function task() {
    const word = () => (random(2) ? `shared${random(SHARED_FILES)}` : `own${random(1e9)}`);
    const how = () => (random(12) === 0 ? pick(FAILURES) : pick(['good', 'good', 'good', 'slow']));
    const [inFile, inArchive] = [word(), word()];
    const check = (path, wanted) => `grep -qx ${wanted} ${path} || exit ${WRONG_FILE}`;
    const ending = pick(random(10) === 0 ? BAD_ENDINGS : ENDINGS);
    return {
      script: `${check('file', inFile)}; ${check('tree/inner/data', inArchive)}; echo checked; ${ending}`,
      file: `${origin.url}/${how()}/${inFile}.txt`,
      archive: `${origin.url}/${how()}/${inArchive}.${pick(['tgz', 'zip'])}`,
    };
  }

  function judge({ id, finalStatus, containers }, count) {
    assert.ok(!containers.some(({ exitCode }) => exitCode === WRONG_FILE), `${id} was given a wrong file`);
    const passed = containers.filter(({ exitCode }) => exitCode === 0);
    if (finalStatus === 'SUCCEEDED') {
      assert.deepEqual(
        passed.map(({ index }) => index),
        [...Array(count).keys()],
        `${id} ran the wrong tasks`,
      );
    }
    for (const { logDir } of passed) assert.match(readFileSync(`${logDir}/stdout`, 'utf8'), /^checked\n/, logDir);
    return finalStatus;
  }

  function run(...flags) {
    const { script, file, archive } = task();
    const brought = ['--file', `${file}#file`, '--archive', `${archive}#tree`];
    return cli('run', '--connect', served.confDir, '--json', ...flags, ...brought, '--', 'sh', '-c', script);
  }

  return {
    /** The nodes download for themselves. As in Hadoop, a master that never unregisters has failed. */
    async rest() {
      const { script, file, archive } = task();
      const entry = (key, resource, type) => {
        const visibility = /shared/.test(resource) ? pick(['PUBLIC', 'PRIVATE']) : 'APPLICATION';
        return { key, value: { resource, type, visibility } };
      };
      const empty = `${origin.url}/good/shared${random(SHARED_FILES)}.empty`;
      const entries = [entry('file', file, 'FILE'), entry('tree', archive, 'ARCHIVE'), entry('empty', empty, 'FILE')];
      const spec = { commands: { command: script }, 'local-resources': { entry: entries } };
      const location = await rest('POST', APPS, { 'am-container-spec': spec, 'max-app-attempts': 1 + random(2) });
      const id = location.split('/').at(-1);
      const { state, diagnostics } = await client.yarn.ended(id);
      assert.doesNotMatch(diagnostics, new RegExp(`exit code ${WRONG_FILE}`), `${id} was given a wrong file`);
      return state;
    },

    async library() {
      const { script, file, archive } = task();
      const [count, memory] = [1 + random(random(8) === 0 ? 40 : 4), pick([1024, 1024, 2048, 4096])];
      const brought = { files: [`${file}#file`], archives: [`${archive}#tree`] };
      return judge(await client.submit({ command: ['sh', '-c', script], count, memory, ...brought }), count);
    },

    /** A master that gives one container back unused, and leaves while another runs. */
    async master() {
      const [stayMs, throws] = [random(500), random(4) === 0];
      const { finalStatus } = await client.runMaster(async ({ amrm, nm }) => {
        const [kept, spare] = await Promise.all([amrm.allocate(), amrm.allocate({ memory: 2048 })]);
        amrm.release(spare);
        await Promise.race([nm.run(kept, { command: ['sleep', '600'] }), sleep(stayMs)]);
        if (throws) throw new Error('The master gave up.');
      });
      return finalStatus;
    },

    async command(logs) {
      const count = 1 + random(6);
      const child = run('-n', `${count}`, '--logs', logs);
      const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
      assert.ok(output, `yarnlet run exited with ${code}: ${errors}`);
      return judge(JSON.parse(output), count);
    },

    /** After SIGKILL nobody speaks for the application, which ends only when its master expires. */
    async interruptedCommand(logs) {
      const [signal, afterMs] = [pick(['SIGINT', 'SIGKILL']), 300 + random(1500)];
      const child = run('-n', '6', '--logs', logs);
      const timer = setTimeout(() => child.kill(signal), afterMs);
      child.stdout.resume();
      child.stderr.resume();
      await once(child, 'close');
      clearTimeout(timer);
      return child.killed ? signal : 'ended first';
    },

    async everydayCommand() {
      const words = pick([['status'], ['why'], ['logs', '--follow'], ['status', '--connect', served.confDir]]);
      const child = cli(...words);
      child.stdout.resume();
      const [errors, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
      assert.equal(code, 0, `yarnlet ${words.join(' ')}: ${errors}`);
      return words[0];
    },
  };
}
