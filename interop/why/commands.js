// The commands that read a cluster, as an operator runs them against Hadoop's own ResourceManager.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { configurationXml } from '../../dist/hadoop/config/load.js';
import { finished } from '../peers/index.js';
import { allocationFile } from './hadoop.js';
import { capacity, fair } from './waits.js';

const BIN = fileURLToPath(new URL('../../dist/bin/yarnlet.js', import.meta.url));

/** These share their JVM with the waits. `cluster` gives it once it has started. */
export function testCommands(cluster) {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-why-'));
  afterAll(() => rmSync(directory, { recursive: true }));

  const yarnlet = (args, user = 'ann') =>
    finished(
      spawn(process.execPath, [BIN, ...args], { cwd: directory, env: { ...process.env, HADOOP_USER_NAME: user } }),
    );

  async function json(args, user) {
    const { stdout, stderr } = await yarnlet([...args, '--json'], user);
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  }

  function saved(name, keys) {
    writeFileSync(join(directory, name), configurationXml(Object.entries(keys)));
    return name;
  }

  const LIMITED = { 'root.a.maximum-capacity': 50, 'yarn.scheduler.maximum-allocation-mb': 16_384 };

  /** `a` is at its maximum, with ann's application asking for more, and bob's waiting to start. */
  async function busy(settings) {
    const hadoop = cluster();
    await hadoop.start(settings);
    await hadoop.addNode(8192);
    await hadoop.addNode(8192);
    const running = await hadoop.run('a');
    await hadoop.ask(running, { count: 9 });
    const waiting = await hadoop.submit('a', 'bob');
    await hadoop.beat();
    return { hadoop, running, waiting };
  }

  test('a directory, a URL and a snapshot give one answer', async () => {
    const { hadoop, waiting } = await busy(capacity({ ...LIMITED, 'yarn.my.password': 'hunter2' }));
    mkdirSync(join(directory, 'conf'));
    saved('conf/yarn-site.xml', {
      'yarn.resourcemanager.hostname': '127.0.0.1',
      'yarn.resourcemanager.webapp.address': new URL(hadoop.url).host,
    });
    expect(await json(['snapshot', '--connect', 'conf', 'cluster.json'])).toMatchObject({ nodes: 2, applications: 2 });
    expect(readFileSync(join(directory, 'cluster.json'), 'utf8')).not.toMatch(/hunter2|containerlogs|proxy/);
    const { applications } = await json(['why', 'cluster.json']);
    expect(applications.map(({ reasons }) => reasons[0].limit)).toEqual(['queue-maximum', 'queue-maximum']);
    expect((await json(['why', '--connect', 'conf'])).applications).toEqual(applications);
    const { stdout } = await yarnlet(['why', '--connect', `${hadoop.url}/cluster/scheduler`, '2']);
    expect(stdout).toContain(`${waiting} (job) is waiting:\n  root.a's maximum is 8192 MB and 8192 MB is in use`);
    expect(stdout).toContain('It starts if you set yarn.scheduler.capacity.root.a.maximum-capacity to 69.');
  });

  test('check says what a change does to what runs, and Hadoop then does it', async () => {
    const { hadoop, running, waiting } = await busy(capacity(LIMITED));
    const same = await json([
      'check',
      saved('same.xml', capacity({ 'root.a.maximum-capacity': 50 })),
      '--from',
      hadoop.url,
    ]);
    expect(same).toMatchObject({ errors: [], changes: { queues: [], keys: [] }, running: { effects: [] } });

    const gone = { ...capacity({ 'root.queues': 'b', 'root.b.capacity': 100, 'root.a.state': 'STOPPED' }) };
    const { errors } = await json(['check', saved('gone.xml', gone), '--from', hadoop.url]);
    expect(errors.map(({ message }) => message)).toContainEqual(
      expect.stringContaining('root.a has 2 applications under way'),
    );

    const change = capacity({ 'root.a.maximum-capacity': 75 });
    const { effects } = (await json(['check', saved('new.xml', change), '--from', hadoop.url])).running;
    await hadoop.refresh(change);
    await hadoop.beat();
    expect(effects).toMatchObject([
      { id: running, effect: 'gets-more', from: 8192, to: hadoop.containers[running] * 1024 },
      { id: waiting, effect: 'starts', from: 0, to: hadoop.containers[waiting] * 1024 },
    ]);
  });

  test.each([
    ['CapacityScheduler', () => capacity(LIMITED), () => saved('more.xml', capacity())],
    [
      'Fair Scheduler',
      () => fair({ 'root.a.maxResources': '8192 mb, 8 vcores' }),
      () => {
        writeFileSync(join(directory, 'fair.xml'), allocationFile(fair()));
        return 'fair.xml';
      },
    ],
  ])("simulate takes the %s's queues, nodes and applications", async (_, settings, changed) => {
    const { hadoop } = await busy(settings());
    const result = await json(['simulate', '--connect', hadoop.url, '--compare', changed()]);
    expect(result.apps).toMatchObject({ submitted: 2, finished: 2 });
    expect(result.queues.find(({ name }) => name === 'root.a').guaranteed.memory).toBe(8192);
    expect(result.comparison.conf.baseline).toBe(hadoop.url);
    expect(result.comparison.result.apps.finished).toBe(2);
  });

  const PRIVATE = { 'yarn.acl.enable': true, 'yarn.admin.acl': 'boss' };
  const UNLISTED = { ...PRIVATE, 'yarn.webapp.filter-entity-list-by-user': true };
  const ofCapacity = (site) => capacity({ ...LIMITED, 'root.acl_administer_queue': ' ', ...site });
  const ofFair = (site) => fair({ 'root.a.maxResources': '8192 mb, 8 vcores', 'root.aclAdministerApps': ' ', ...site });

  test.each([
    ['hidden, Capacity', ofCapacity(PRIVATE), 'bob may not see the asks of 1 application'],
    ['not listed, Capacity', ofCapacity(UNLISTED), 'the queues count 1 running application that bob is not shown'],
    ['hidden, Fair', ofFair(PRIVATE), 'bob may not see the asks of 1 application'],
    ['not listed, Fair', ofFair(UNLISTED), 'the queues count 1 running application that bob is not shown'],
  ])('a user who is no administrator gets the limit, and hears what is missing: %s', async (_, settings, lack) => {
    const { hadoop, waiting } = await busy(settings);
    const { applications, lacks } = await json(['why', '--connect', hadoop.url, waiting], 'bob');
    expect(applications[0].reasons).toMatchObject([{ limit: 'queue-maximum', numbers: { used: { memory: 8192 } } }]);
    expect(lacks).toContainEqual(expect.stringContaining(lack));
  });
}
