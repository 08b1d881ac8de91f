import { spawn } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { configurationXml } from '../../src/hadoop/config/load.ts';
import { compileJava, finished, python, startJava } from '../peers/index.js';
import { here, startCluster, until } from './cluster.js';

const ROOT = 'yarn.scheduler.capacity.root';
const CONF = {
  [`${ROOT}.queues`]: 'a,b',
  [`${ROOT}.a.capacity`]: 75,
  [`${ROOT}.b.capacity`]: 25,
  'yarn.node-labels.enabled': true,
  'yarn.cluster.max-application-priority': 10,
  'yarn.scheduler.capacity.maximum-am-resource-percent': 0.5,
};

let conf;
let cluster;
let classes;

beforeAll(async () => {
  conf = await mkdtemp(join(tmpdir(), 'yarnlet-conf-'));
  await writeFile(join(conf, 'yarn-site.xml'), configurationXml(Object.entries(CONF)));
  cluster = await startCluster('--conf', conf);
  classes = await compileJava([here('jobs/Commands.java'), here('jobs/Neighbours.java')]);
});
afterAll(async () => {
  await cluster.stop();
  await rm(conf, { recursive: true });
});

test('the yarn command lists, inspects, changes and kills', async () => {
  const jvm = startJava('Commands', [], { classpath: [cluster.confDir, classes], stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => jvm.kill());
  const answers = createInterface(jvm.stdout)[Symbol.asyncIterator]();
  async function yarn(line, pattern, code = 0) {
    jvm.stdin.write(`${line}\n`);
    const answer = JSON.parse((await answers.next()).value);
    expect(answer, line).toEqual({ code, output: expect.stringMatching(pattern) });
    return answer.output.match(pattern)[1];
  }

  const id = await cluster.occupy({ 'application-name': 'sleeper', queue: 'a' });
  await yarn('application -list', new RegExp(`${id}\\s+sleeper\\s+YARN\\s+\\S+\\s+root.a\\s+ACCEPTED`));
  await yarn('application -list -appStates KILLED', /:0\n/);
  await yarn(`application -appId ${id} -updatePriority 5`, /Successfully updated/);
  await yarn(`application -appId ${id} -changeQueue b`, /Successfully completed move/);
  await yarn(`application -status ${id}`, /Queue : root.b\s+Application Priority : 5.*\d+ MB-seconds/s);
  await yarn(`application -appId ${id} -updateLifetime 6000`, /Successfully updated LIFETIME/);
  await yarn(`application -status ${id}`, /ExpiryTime : \d{4}-\S+\s+RemainingTime : 5\d{3}seconds/);
  await yarn(`application -appId ${id} -changeQueue a`, /Successfully completed move/);
  await yarn('application -status application_1_0001', /doesn't exist/, -1);

  const attempt = await yarn(`applicationattempt -list ${id}`, /(appattempt_\w+)\s+LAUNCHED/);
  const container = await yarn(`applicationattempt -status ${attempt}`, /AMContainer : (container_\w+)/);
  await yarn(`container -list ${attempt}`, new RegExp(`${container}.*RUNNING`));
  const node = await yarn(`container -status ${container}`, /\tHost : (127\.0\.0\.1:\d+)/);
  await yarn('node -list -showDetails', new RegExp(`${node}\\s+RUNNING.*Allocated Resources : <memory:1024`, 's'));
  await yarn(`node -status ${node}`, /Memory-Used : 1024MB\s+Memory-Capacity : 8192MB/);
  await yarn('queue -status b', /State : RUNNING\s+Capacity : 25.00%/);
  await yarn('queue -list all', /root\.a.*75.*root\.b.*25/s);
  await yarn('queue -status nowhere', /Cannot get queue/, -1);

  await yarn(`applicationattempt -fail ${attempt}`, /Failing attempt/);
  await until(async () => (await cluster.rest(`/yarnlet/v1/apps/${id}/containers`)).container.length === 2);
  await yarn(`applicationattempt -list ${id}`, /_000001\s+FAILED.*_000002\s+LAUNCHED/s);
  await yarn(`application -kill ${id}`, /Killing application/);
  await yarn(`application -status ${id}`, /Final-State : KILLED/);

  await yarn('rmadmin -addToClusterNodeLabels ssd', /^/);
  await yarn('cluster --list-node-labels', /<ssd:exclusivity=true>/);
  await yarn(`rmadmin -replaceLabelsOnNode ${node}=ssd`, /^/);
  await yarn(`rmadmin -updateNodeResource ${node} 4096 4`, /^/);
  await yarn(`node -status ${node}`, /Memory-Capacity : 4096MB.*Node-Labels : ssd/s);
  await yarn(`rmadmin -updateNodeResource ${node} 8192 8`, /^/);
  await yarn('rmadmin -removeFromClusterNodeLabels ssd', /^/);
  await yarn('rmadmin -refreshNodes', /^/);
  const changed = { ...CONF, [`${ROOT}.a.maximum-capacity`]: 80 };
  await writeFile(join(conf, 'yarn-site.xml'), configurationXml(Object.entries(changed)));
  await yarn('rmadmin -refreshQueues', /^/);
  await yarn('queue -status a', /Maximum Capacity : 80.00%/);
});

test('yarn top shows the queues and the applications', async () => {
  const id = await cluster.occupy({ 'application-name': 'watched', queue: 'a' });
  const options = { classpath: [cluster.confDir], stdio: ['pipe', 'pipe', 'ignore'] };
  const jvm = startJava('org.apache.hadoop.yarn.client.cli.TopCLI', ['-rows', '20', '-cols', '200'], options);
  onTestFinished(() => jvm.kill());
  let screen = '';
  for await (const chunk of jvm.stdout) {
    screen += chunk;
    if (screen.includes('watched')) break;
  }
  await cluster.rest(`/ws/v1/cluster/apps/${id}/state`, 'PUT', { state: 'KILLED' });
  expect(screen).toMatch(/up 0d.*1 total, 1 active.*Containers: 1 allocated.*watched/s);
});

test('yarn-api-client lists, inspects and kills, given the token', async () => {
  const { stdout, stderr } = await finished(spawn(python, [here('jobs/rest_client.py')], { env: cluster.env }));
  expect(stdout, stderr).toBeTruthy();
  expect(JSON.parse(stdout)).toEqual({
    info: 'STARTED',
    nodes: 1,
    listed: ['from python'],
    nodeMemory: 1024,
    capacity: 25,
    withoutToken: expect.stringContaining('status: 401'),
  });
});

test("a caller with no token, or with another application's, is refused by the scheduler and the nodes", async () => {
  const { output } = await cluster.java('Neighbours', [], [classes]);
  expect(output).toMatch(/^RESULT/m);
  const needsToken = expect.stringMatching(/AccessControlException.*This port needs a token/);
  expect(JSON.parse(output.match(/^RESULT (.*)/m)[1])).toEqual({
    stranger: { client: expect.stringMatching(/^served/), scheduler: needsToken, node: needsToken },
    neighbour: {
      client: expect.stringMatching(/^served/),
      scheduler: expect.stringContaining('InvalidContainerReleaseException'),
      node: expect.stringContaining("another application's"),
    },
    afterwards: 'RUNNING',
    stoppedByOwner: -105,
  });
});
