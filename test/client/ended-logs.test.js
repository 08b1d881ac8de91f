// The logs of an application that has ended. interop/cluster/logs.test.js has Hadoop's real servers.
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serveCluster } from '../../dist/api/index.js';
import { rpcClient } from '../../dist/client/rpc/client.js';
import { configuredLogServers } from '../../dist/client/rpc/log-servers.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { Spnego } from '../../dist/client/security/spnego.js';
import { readProperties } from '../../dist/hadoop/config/load.js';
import { containerLogsFromWire } from '../../dist/hadoop/wire/rest.js';
import { serve } from '../host/support.js';
import { connected, yarnlet } from './contract.js';
import { intercept } from './support.js';

let served;
/** As a client on another machine has it. */
let site;
let job;

beforeAll(async () => {
  served = await serveCluster({ nodes: [{ memory: 4096 }] });
  site = { ...Object.fromEntries(await readProperties(served.confDir)), 'yarn.nodemanager.log-dirs': '' };
});
afterAll(() => served.stop());

async function endedJob() {
  job ??= await (await connected(served.confDir)).submit({ command: ['echo', 'said'] });
  return job;
}

async function clientOf(conf, ...statuses) {
  await endedJob();
  intercept({
    async getApplicationReport(_, call, number) {
      const { report } = await call();
      return { report: { ...report, logAggregation: statuses[number - 1] ?? statuses.at(-1) ?? 'SUCCEEDED' } };
    },
  });
  const client = rpcClient(await readSettings({ ...site, ...conf }));
  onTestFinished(() => client.close());
  return client;
}

/** Answers as the history server does for one container, whose stdout was aggregated in these parts. */
async function historyServer(container, ...parts) {
  const containerLogsInfo = parts.map(({ length: fileSize }) => ({
    containerId: container,
    containerLogInfo: [
      { fileName: 'stdout', fileSize },
      { fileName: '.yarnlet-results.tar', fileSize },
    ],
  }));
  const wrapped = parts.map((part) => `LogLength:${part.length}\nLogContents:\n${part}\nEnd of LogType:stdout\n`);
  const { origin } = await serve(({ url }, response) =>
    response.end(url.includes('/aggregatedlogs') ? JSON.stringify({ containerLogsInfo }) : wrapped.join('')),
  );
  return { conf: { 'yarn.log.server.url': `${origin}/jobhistory/logs` } };
}

test("they are read from this machine's disk if it is the node", async () => {
  const { id, containers } = await endedJob();
  expect(await yarnlet('logs', '--connect', served.confDir, id, '--file', 'stdout')).toEqual({
    code: 0,
    stdout: `==> ${containers[0].id}/stdout <==\nsaid\n`,
    stderr: '',
  });
});

test('a log that was aggregated in rounds is one log, even if the ResourceManager has forgotten it', async () => {
  const container = 'container_1_0001_01_000001';
  const parts = ['one\n', '', 'LogLength:9\nLogContents:\n', 'two'];
  const client = await clientOf((await historyServer(container, ...parts)).conf);
  const whole = parts.join('');
  expect(await client.loggedContainers('application_1_0001')).toEqual([container]);
  expect(await client.logs(container)).toEqual([{ name: 'stdout', size: whole.length }]);
  for (const start of [0, 2, 4, 10, whole.length - 1]) {
    expect(`${await buffer(client.readLog(container, 'stdout', start, whole.length))}`).toBe(whole.slice(start));
  }
});

test.each([
  [['NOT_START', 'RUNNING', 'SUCCEEDED'], []],
  [['RUNNING', 'FAILED'], [expect.stringMatching(/may be missing.*FAILED/)]],
])('aggregation that goes %j is waited for', async (statuses, expected) => {
  const { id, containers } = await endedJob();
  const client = await clientOf((await historyServer(containers[0].id, 'said')).conf, ...statuses);
  const warnings = [];
  await client.loggedContainers(id, (warning) => warnings.push(warning));
  expect(warnings).toEqual(expected);
});

test('a configured server that demands Kerberos is shown a ticket', async () => {
  const containerLogsInfo = { containerId: 'c', containerLogInfo: { fileName: 'stdout', fileSize: 0 } };
  const { origin } = await serve(({ headers }, response) =>
    headers.authorization
      ? response.end(JSON.stringify({ containerLogsInfo }))
      : response.writeHead(401, { 'www-authenticate': 'Negotiate' }).end(),
  );
  const settings = await readSettings({ ...site, 'yarn.log.server.url': `${origin}/jobhistory/logs` });
  const spnego = new Spnego({ initiate: async () => ({ firstToken: Buffer.from('ticket'), close() {} }) });
  const client = rpcClient({ ...settings, http: { ...settings.http, spnego } });
  onTestFinished(() => client.close());
  expect(await client.loggedContainers('application_1_0001')).toEqual(['c']);
});

test('with no server named, the message says what to set and what to run', async () => {
  const client = await clientOf({});
  await expect(client.loggedContainers(job.id)).rejects.toThrow(
    new RegExp(`yarn.log.server.url.*\`yarn logs -applicationId ${job.id}\``),
  );
});

test('if no server has them, the message says what each answered', async () => {
  const [empty, closed] = await Promise.all(
    [500, 403].map((code) => serve((_, response) => response.writeHead(code).end())),
  );
  const client = await clientOf({
    'yarn.log.server.url': `${empty.origin}/jobhistory/logs`,
    'yarn.log.server.web-service.url': `${closed.origin}/ws/v1/history`,
  });
  await expect(client.loggedContainers(job.id)).rejects.toThrow(
    /history has none; .*history answered 403\. `yarn logs/,
  );
});

test('with aggregation off, the message says where on the nodes they are', async () => {
  const client = await clientOf({}, 'DISABLED');
  await expect(client.loggedContainers(job.id)).rejects.toThrow(/log-aggregation-enable is off.*log-dirs/);
});

const LISTED = { containerId: 'c', containerLogInfo: { fileName: 'stdout', fileSize: '3' } };

test.each([[[LISTED]], [{ containerLogsInfo: LISTED }], [{ containerLogsInfoes: { containerLogsInfo: [LISTED] } }]])(
  'a server may list logs as %j',
  (answer) => expect(containerLogsFromWire(answer)).toEqual([['c', [{ name: 'stdout', size: 3 }]]]),
);

const HISTORY = 'mapreduce.jobhistory';
const TIMELINE = 'yarn.timeline-service';

test.each([
  [{}, []],
  [{ [`${HISTORY}.address`]: 'a:1', [`${HISTORY}.webapp.address`]: '0.0.0.0:2' }, ['http://a:2/ws/v1/history']],
  [
    { [`${HISTORY}.http.policy`]: 'HTTPS_ONLY', [`${HISTORY}.webapp.https.address`]: 'a' },
    ['https://a:19890/ws/v1/history'],
  ],
  [{ [`${TIMELINE}.enabled`]: true, [`${TIMELINE}.hostname`]: 'a' }, ['http://a:8188/ws/v1/applicationhistory']],
  [{ [`${TIMELINE}.enabled`]: true, [`${TIMELINE}.version`]: '2.0f' }, []],
  [{ 'yarn.log.server.url': 'http://a:1/applicationhistory/logs' }, ['http://a:1/ws/v1/applicationhistory']],
])('%j names the servers %j', async (conf, roots) => {
  expect(await configuredLogServers(await readSettings(conf))).toEqual(roots);
});
