// `why`, `snapshot`, `check` and `simulate` on a saved cluster. interop/why holds their answers to Hadoop itself.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { checkConfiguration, simulateCluster, takeSnapshot, whyWaiting } from '../../dist/api/index.js';
import { yarnlet } from '../client/contract.js';
import { serve, tempDir } from '../host/support.js';

const FILE = resolve('examples/why/cluster.json');
const TEXT = readFileSync(FILE, 'utf8');
const ETL_MAXIMUM = 'yarn.scheduler.capacity.root.etl.maximum-capacity';

function changed(change = () => {}) {
  const snapshot = JSON.parse(TEXT);
  change(snapshot);
  return snapshot;
}

function saved(contents) {
  const file = `${tempDir()}/cluster.json`;
  writeFileSync(file, contents);
  return file;
}

/** Answers from a snapshot as its ResourceManager did. `instead` has other handlers, by the last part of a path. */
function resourceManager({ scheduler, nodes, apps } = changed(), instead = {}) {
  const answers = {
    info: { clusterInfo: { haState: 'ACTIVE', hadoopVersion: '3.4.2' } },
    scheduler: { scheduler },
    nodes: { nodes },
    apps: { apps },
    conf: { properties: [{ key: 'fs.s3a.secret.key', value: 'hunter2' }] },
  };
  return serve((request, response) => {
    const name = new URL(request.url, 'http://any').pathname.split('/').at(-1);
    if (instead[name]) instead[name](response);
    else response.end(JSON.stringify(answers[name] ?? {}));
  });
}

test('each wait has its limit, the least change that ends it, and who pays', async () => {
  // 18432 MB are in use and 2048 MB asked for, which is 62.5% of the cluster.
  expect((await whyWaiting(FILE)).applications).toMatchObject([
    {
      id: 'application_1_0001',
      reasons: [{ limit: 'queue-maximum', key: ETL_MAXIMUM }],
      remedy: { changes: [{ key: ETL_MAXIMUM, value: '63' }], payers: [{ kind: 'lends', queue: 'root.adhoc' }] },
    },
    { id: 'application_1_0003', reasons: [{ limit: 'am-limit' }], remedy: { outcome: 'change', payers: [] } },
  ]);
});

test('a number that fits two applications is refused', () => {
  const snapshot = changed(({ apps }) => apps.app.push({ ...apps.app[1], id: 'application_2_0003', user: 'cy' }));
  return expect(whyWaiting(snapshot, { application: '3' })).rejects.toThrow(/_1_0003.*bob.*_2_0003.*cy/s);
});

test('check says what a change does to what runs', async () => {
  const keys = { queues: 'etl,adhoc', 'etl.capacity': 60, 'etl.user-limit-factor': 2, 'adhoc.capacity': 40 };
  const conf = Object.fromEntries(Object.entries(keys).map(([key, to]) => [`yarn.scheduler.capacity.root.${key}`, to]));
  const { running } = await checkConfiguration({ ...conf, [ETL_MAXIMUM]: 63 }, { from: FILE });
  expect(running.effects).toMatchObject([{ id: 'application_1_0001', effect: 'gets-more', from: 18_432, to: 20_480 }]);
});

test('an application that runs with no launch time is simulated as running', async () => {
  const { containers, assumptions } = await simulateCluster(FILE);
  expect(containers).toBeGreaterThan(0);
  expect(assumptions).toContainEqual(expect.stringContaining('no launchTime'));
});

describe('a snapshot', () => {
  test("gives its cluster's answer, and keeps no command, token or password", async () => {
    const secret = { diagnostics: 'curl -u hunter2', trackingUrl: 'http://a/?token=hunter2', later: ['hunter2'] };
    const { origin } = await resourceManager(changed(({ apps }) => Object.assign(apps.app[0], secret)));
    const snapshot = await takeSnapshot(origin);
    expect(JSON.stringify(snapshot)).not.toContain('hunter2');
    const remedies = async (source) => (await whyWaiting(source)).applications.map(({ remedy }) => remedy);
    expect(await remedies(snapshot)).toEqual(await remedies(FILE));
  });

  test.each([
    ['a BOM, CRLF and indentation', `\uFEFF${JSON.stringify(changed(), null, 2).replaceAll('\n', '\r\n')}`],
    ['gzip', gzipSync(TEXT)],
    ['its states in lower case', TEXT.replace(/("state": ?)("\w+")/g, (_, key, state) => key + state.toLowerCase())],
  ])('is the same with %s', async (_, contents) =>
    expect(await whyWaiting(saved(contents))).toEqual(await whyWaiting(FILE)),
  );

  test.each([
    [JSON.stringify({ ...changed(), yarnletSnapshot: 2 }), /has version 2.*Use a newer yarnlet/],
    [TEXT.slice(0, 5000), /cut short/],
    [
      JSON.stringify(changed(({ nodes }) => Object.assign(nodes.node[0], { state: 'UP' }))),
      /node\[0\].state must be one of/,
    ],
    [
      JSON.stringify(changed(({ apps }) => Object.assign(apps.app[0], { state: 'UP' }))),
      /app\[0\].state must be one of/,
    ],
    ['queue,user\n', /not a snapshot/],
    ['', /is empty/],
  ])('that cannot be read gets one message: %#', async (contents, cause) => {
    const { code, stdout, stderr } = await yarnlet('why', saved(contents));
    expect([code, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringMatching(cause)]]);
  });
});

describe('a ResourceManager', () => {
  test.each([
    ['hangs up', { info: (response) => response.destroy() }, /Cannot reach 127\.0\.0\.1/],
    ['denies an answer', { nodes: (response) => response.writeHead(403).end() }, /nodes is denied.*403/],
    ['cuts one short', { apps: (response) => response.end('{"apps":{"app":[{') }, /apps was cut short/],
    ['answers with a page', { info: (response) => response.end('<html>') }, /does not answer with JSON/],
  ])('that %s is named', async (_, instead, cause) =>
    expect(whyWaiting((await resourceManager(undefined, instead)).origin)).rejects.toThrow(cause),
  );

  test('that denies /conf still gets an answer, which says what was not told', async () => {
    const { origin } = await resourceManager(undefined, { conf: (response) => response.writeHead(403).end() });
    const { applications, lacks } = await whyWaiting(origin);
    expect([applications.length, lacks]).toEqual([2, [expect.stringContaining("Hadoop's defaults stand in")]]);
  });
});
