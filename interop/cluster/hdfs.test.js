// HDFS's addresses and retries against Hadoop's own client, and staging on a real pair of NameNodes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { nameNodeRetry, nameNodesOf, webOriginsOf } from '../../dist/client/filesystems/name-nodes.js';
import { locate, stagingRoot } from '../../dist/client/rpc/hdfs-paths.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { configurationXml } from '../../dist/hadoop/config/load.js';
import { connected } from '../../test/client/contract.js';
import { stdoutOf } from '../../test/cluster/support.js';
import { eventually, tempDir } from '../../test/host/support.js';
import { startHdfs } from '../frameworks/hdfs.js';
import { compileJava, runJava } from '../peers/index.js';
import { yarnlet as bin, here } from '../up/cluster.js';

const FS = 'fs.defaultFS';
const [RPC, HTTP] = ['dfs.namenode.rpc-address', 'dfs.namenode.http-address'];
const nameservice = (name) => ({
  [FS]: `hdfs://${name}`,
  'dfs.nameservices': name,
  [`dfs.client.failover.proxy.provider.${name}`]:
    'org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider',
});
const PAIR = {
  ...nameservice('pair'),
  'dfs.ha.namenodes.pair': ' a, b ',
  [`${RPC}.pair.a`]: 'localhost:1',
  [`${RPC}.pair.b`]: '127.0.0.1:2',
};
const FEDERATION = {
  'dfs.nameservices': 'one,two',
  ...{ [`${RPC}.one`]: 'localhost:1', [`${HTTP}.one`]: 'localhost:11' },
  ...{ [`${RPC}.two`]: 'localhost:2', [`${HTTP}.two`]: 'localhost:12' },
};
const ONE = { [FS]: 'hdfs://localhost:8020' };

/** Nothing here is dialled. */
const CONFIGURATIONS = Object.entries({
  'one NameNode': { ...ONE, 'judge.urls': 'hdfs://localhost/x,hdfs://LOCALHOST:8020/x,hdfs:///x,hdfs://localhost:1/x' },
  'no port': { [FS]: 'hdfs://localhost/', 'judge.urls': 'hdfs://localhost:8020/x,hdfs://localhost:1/x' },
  'another port': { [FS]: 'hdfs://localhost:1', 'judge.urls': 'hdfs://localhost/x,hdfs://localhost:1/x' },
  'a bare address': { [FS]: 'localhost:1', [HTTP]: '0.0.0.0:11' },
  'a wildcard of IPv6': { ...ONE, [HTTP]: '[::]:11' },
  'homes elsewhere': { ...ONE, 'dfs.user.home.dir.prefix': '/people' },
  HTTPS: { ...ONE, 'dfs.http.policy': 'https_only' },
  'HTTP beside HTTPS': { ...ONE, 'dfs.http.policy': 'HTTP_AND_HTTPS' },
  'a nameservice without HA': { ...FEDERATION, ...nameservice('two'), 'dfs.nameservices': 'one,two' },
  'a member of a federation': { ...FEDERATION, [FS]: 'hdfs://localhost:2' },
  'a member by another name': { ...FEDERATION, [FS]: 'hdfs://127.0.0.1:2' },
  'a pair with the default web address': { ...PAIR, 'judge.urls': 'hdfs://pair/x,hdfs:///x' },
  'a pair with wildcards': { ...PAIR, [`${HTTP}.pair.a`]: '0.0.0.0:11', [`${HTTP}.pair.b`]: '0.0.0.0:12' },
  'a pair with one key for both': { ...PAIR, [HTTP]: '0.0.0.0:11' },
  'one of a pair': { ...PAIR, [FS]: 'hdfs://127.0.0.1:2', [`${HTTP}.pair.b`]: '127.0.0.1:12' },
  'few failovers': { ...PAIR, 'dfs.client.failover.max.attempts': 3, 'dfs.client.failover.sleep.base.millis': 70 },
  'short pauses': { ...PAIR, 'dfs.client.failover.max.attempts': 2, 'dfs.client.failover.sleep.max.millis': 100 },
  'a retry policy': { ...ONE, 'dfs.client.retry.policy.enabled': true, 'dfs.client.retry.policy.spec': '900,1, 10,2' },
  'a mistaken retry policy': { ...ONE, 'dfs.client.retry.policy.enabled': true, 'dfs.client.retry.policy.spec': '9' },
});

describe("as Hadoop's client reads it", () => {
  let verdicts;
  beforeAll(async () => {
    const directory = mkdtempSync(`${tmpdir()}/yarnlet-hdfs-confs-`);
    const files = CONFIGURATIONS.map(([, conf], index) => {
      writeFileSync(
        `${directory}/${index}.xml`,
        configurationXml(Object.entries(conf).map((each) => each.map(String))),
      );
      return `${directory}/${index}.xml`;
    });
    // With a hosts file of its own, the JVM asks no server about a nameservice's name.
    writeFileSync(`${directory}/hosts`, '127.0.0.1 localhost\n');
    const { code, stdout, stderr } = await runJava('HdfsClientVerdict', files, {
      classpath: [await compileJava([here('../cluster/HdfsClientVerdict.java')])],
      flags: [`-Djdk.net.hosts.file=${directory}/hosts`],
    });
    rmSync(directory, { recursive: true });
    expect(code, stderr).toBe(0);
    verdicts = [...stdout.matchAll(/^VERDICT (.*)/gm)].map(([, json]) => JSON.parse(json));
  });

  test.each(CONFIGURATIONS.map((each, index) => [...each, index]))('%s', async (_, conf, index) => {
    const settings = await readSettings(conf);
    const { filesystem, properties } = settings;
    const root = await stagingRoot(settings);
    const urls = conf['judge.urls']?.split(',') ?? [];
    const places = await Promise.all(urls.map((url) => locate(url, settings).catch(() => undefined)));
    const { patienceMs, ...theirs } = verdicts[index];
    // Hadoop gives a wildcard the name that 127.0.0.1 has in reverse.
    const plain = (verdict) => ({ ...verdict, web: verdict.web.replaceAll('localhost', '127.0.0.1') });
    const ours = {
      rpc: nameNodesOf(filesystem, properties)
        .map(({ host, port }) => `${host}:${port}`)
        .join(' '),
      web: (await webOriginsOf(filesystem, properties)).join(' '),
      held: urls.filter((_, at) => places[at]?.filesystem === root.filesystem).join(' '),
      home: root.path.replace('/.yarnlet-staging', ''),
    };
    expect(plain(ours)).toEqual(plain(theirs));
    // Hadoop's is the longest of 1,000 random draws, and ours the longest that there could be, or 5 s in place of none.
    const ratio = nameNodeRetry(filesystem, properties).maxWaitMs / (patienceMs || 5000);
    expect(ratio).toBeGreaterThanOrEqual(1);
    expect(ratio).toBeLessThan(1.35);
  });
});

describe('on a real pair of NameNodes', () => {
  const root = `/user/${userInfo().username}/.yarnlet-staging`;
  let hdfs;
  let cluster;
  beforeAll(async () => {
    hdfs = await startHdfs({ ha: true });
    cluster = await hdfs.startCluster({ 'yarn.scheduler.capacity.maximum-am-resource-percent': '1' });
  });
  afterAll(() => Promise.all([cluster?.stop(), hdfs?.stop()]));
  const staged = async () => (await hdfs.fs('-ls', '-C', root)).split('\n').filter(Boolean);

  test("a job's staging, and a node's download, outwait two standbys", async () => {
    const file = `${tempDir()}/data`;
    writeFileSync(file, 'staged');
    await hdfs.fs('-put', file, '/data');
    await hdfs.fs('standby', '1');
    const client = await connected(cluster.confDir, { onWarning() {} });
    const job = client.submit({ command: ['cat', 'data'], files: [file] });
    const value = { resource: 'hdfs://pair/data', type: 'FILE', visibility: 'APPLICATION' };
    const spec = { commands: { command: `cp it ${file}.seen` }, 'local-resources': { entry: [{ key: 'it', value }] } };
    const { 'application-id': id } = await cluster.rest('/ws/v1/cluster/apps/new-application', 'POST');
    const submission = { 'application-id': id, 'am-container-spec': spec, 'max-app-attempts': 1 };
    await cluster.rest('/ws/v1/cluster/apps', 'POST', submission);
    // Longer than a server that has never answered is usually given.
    await sleep(6000);
    await hdfs.fs('activate', '0');
    expect(stdoutOf((await job).containers[0])).toBe('staged');
    await client.yarn.ended(id);
    expect(readFileSync(`${file}.seen`, 'utf8')).toBe('staged');
    expect(await staged()).toEqual([]);
  });

  test("the next run removes a killed client's staging, and leaves a live client's", async () => {
    async function start() {
      const args = ['run', '--connect', cluster.confDir, '--file', bin, '--', 'sh', '-c', 'echo up; sleep 600'];
      const child = spawn(bin, args, {
        cwd: tempDir(),
        env: { ...process.env, TMPDIR: tempDir() },
        stdio: ['ignore', 'pipe', 'ignore'],
      });
      onTestFinished(() => child.kill('SIGKILL'));
      await once(child.stdout, 'data');
      return child;
    }
    const [killed, live] = await Promise.all([start(), start()]);
    killed.kill('SIGKILL');
    await once(killed, 'close');
    expect(await staged()).toHaveLength(2);
    const client = await connected(cluster.confDir);
    await client.submit({ command: ['true'] });
    await eventually(async () => expect(await staged()).toEqual([expect.stringMatching(`\\.${live.pid}$`)]));
    live.kill('SIGINT');
    await once(live, 'close');
    expect(await staged()).toEqual([]);
  });
});
