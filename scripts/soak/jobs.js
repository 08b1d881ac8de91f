// The soak's jobs. Each draws all its choices before it first waits, and resolves with how it ended.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { FAILURES } from './origin.js';

export const APPS = '/ws/v1/cluster/apps';
const WRONG_FILE = 97;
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

  /** A URL, and the shell text that checks what it brought. Each archive costs a thread, so few tasks have one. */
  function source(name, extension) {
    const how = random(12) === 0 ? pick(FAILURES) : pick(['good', 'good', 'good', 'slow']);
    const isShared = how === 'good' && random(2) === 0;
    const word = isShared ? 'shared' : `own${random(1e9)}`;
    const type = extension === 'txt' ? 'FILE' : 'ARCHIVE';
    const check = `grep -qx ${word} ${type === 'FILE' ? name : `${name}/inner/data`} || exit ${WRONG_FILE}`;
    const visibility = isShared ? pick(['PUBLIC', 'PRIVATE']) : 'APPLICATION';
    return { name, url: `${origin.url}/${how}/${word}.${extension}`, type, visibility, check };
  }

  function task() {
    const sources = [source('first', 'txt'), source('second', pick(['txt', 'txt', 'txt', 'txt', 'tgz', 'zip']))];
    const ending = pick(random(10) === 0 ? BAD_ENDINGS : ENDINGS);
    const named = (wanted) => sources.filter(({ type }) => type === wanted).map(({ url, name }) => `${url}#${name}`);
    const script = [...sources.map(({ check }) => check), 'echo checked', ending].join('; ');
    return { script, sources, files: named('FILE'), archives: named('ARCHIVE') };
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

  /** Results are the user's to clear, as a named log directory is. */
  const resultsIn = (logs) => `${logs}/results-${random(1e9)}`;

  function run(...flags) {
    const { script, files, archives } = task();
    const brought = [...files.flatMap((file) => ['--file', file]), ...archives.flatMap((file) => ['--archive', file])];
    return cli('run', '--connect', served.confDir, '--json', ...flags, ...brought, '--', 'sh', '-c', script);
  }

  return {
    /** The nodes download for themselves. As in Hadoop, a master that never unregisters has failed. */
    async rest() {
      const { script, sources } = task();
      const empty = { name: 'empty', url: `${origin.url}/good/shared.empty`, type: 'FILE', visibility: 'PUBLIC' };
      const entries = [...sources, empty].map(({ name: key, url: resource, type, visibility }) => ({
        key,
        value: { resource, type, visibility },
      }));
      const spec = { commands: { command: script }, 'local-resources': { entry: entries } };
      const location = await rest('POST', APPS, { 'am-container-spec': spec, 'max-app-attempts': 1 + random(2) });
      const id = location.split('/').at(-1);
      const { state, diagnostics } = await client.yarn.ended(id);
      assert.doesNotMatch(diagnostics, new RegExp(`exit code ${WRONG_FILE}`), `${id} was given a wrong file`);
      // Exit code 0 says that its files were in place, and right.
      return diagnostics.includes('exitCode: 0\n') ? 'ran through' : state;
    },

    async library(logs) {
      const { script, files, archives } = task();
      const [count, memory] = [1 + random(random(8) === 0 ? 40 : 4), pick([1024, 1024, 2048, 4096])];
      return judge(
        await client.submit({
          command: ['sh', '-c', script],
          count,
          memory,
          files,
          archives,
          outputDir: resultsIn(logs),
        }),
        count,
      );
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
      const child = run('-n', `${count}`, '--logs', logs, '--output', resultsIn(logs));
      const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
      assert.ok(output, `yarnlet run exited with ${code}: ${errors}`);
      return judge(JSON.parse(output), count);
    },

    /** After SIGKILL nobody speaks for the application, which ends only when its master expires. */
    async interruptedCommand(logs) {
      const [signal, afterMs] = [pick(['SIGINT', 'SIGKILL']), 300 + random(1500)];
      const child = run('-n', '6', '--logs', logs, '--output', resultsIn(logs));
      const timer = setTimeout(() => child.kill(signal), afterMs);
      child.stdout.resume();
      child.stderr.resume();
      await once(child, 'close');
      clearTimeout(timer);
      return child.killed ? signal : 'ended first';
    },

    async clusterCommand() {
      const words = pick([['status'], ['why'], ['logs', '--follow'], ['status', '--connect', served.confDir]]);
      const child = cli(...words);
      child.stdout.resume();
      const [errors, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
      assert.equal(code, 0, `yarnlet ${words.join(' ')}: ${errors}`);
      return words[0];
    },
  };
}
