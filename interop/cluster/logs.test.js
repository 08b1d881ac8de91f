// `yarnlet logs --connect` for an application that has ended, on real Hadoop with log aggregation on.
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../dist/api/client.js';
import { configuredLogServers, LogServer } from '../../dist/client/rpc/log-servers.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { yarnlet } from '../../test/client/contract.js';
import { sh } from '../../test/cluster/support.js';
import { tempDir } from '../../test/host/support.js';
import { startLogCluster } from './log-servers.js';

/** It holds a heading like those in which Hadoop wraps a log, and no newline ends it. */
const SCRIPT = 'seq 20000; printf "LogLength:1\\nLogContents:\\ntask $YARNLET_TASK_INDEX"; echo oops >&2';
const outputOf = (task) =>
  `${Array.from({ length: 20_000 }, (_, index) => `${index + 1}\n`).join('')}LogLength:1\nLogContents:\ntask ${task}`;

let hadoop;
beforeAll(async () => {
  hadoop = await startLogCluster();
});
afterAll(() => hadoop?.stop());

let job;
/** The first test asks for the logs the moment that it has ended, before the nodes have aggregated them. */
async function endedJob() {
  if (job) return job;
  const cluster = await connect(hadoop.confDir(), { logDir: tempDir() });
  onTestFinished(() => cluster.stop());
  job = await cluster.submit({ command: sh(SCRIPT), count: 3, memory: 2048 });
  return job;
}

const logs = (conf, ...args) => yarnlet('logs', '--connect', hadoop.confDir(conf), ...args);

test.each([
  ['the history server', ({ history }) => ({ 'mapreduce.jobhistory.webapp.address': history })],
  ['the page of logs', ({ history }) => ({ 'yarn.log.server.url': `http://${history}/jobhistory/logs/` })],
  [
    'the timeline server',
    ({ timeline }) => ({ 'yarn.timeline-service.enabled': 'true', 'yarn.timeline-service.webapp.address': timeline }),
  ],
  ["a node's redirect", () => ({})],
])('every log is found by %s', async (_, confOf) => {
  const { id, containers } = await endedJob();
  const conf = confOf(hadoop.addresses);
  const { stdout, stderr } = await logs(conf, id, '--file', 'stdout', '--file', 'stderr', '--json');
  expect(stderr).toBe('');
  // A node's redirect would make up for a server that failed, so the configured one is asked by itself too.
  const settings = await readSettings(conf);
  const roots = await configuredLogServers(settings);
  expect(roots).toHaveLength(Math.min(1, Object.keys(conf).length));
  for (const server of roots.map((root) => new LogServer(root, settings))) {
    const parts = (await server.index(id)).get(containers[2].id).filter(({ name }) => name === 'stdout');
    expect(await text(server.read(containers[2].id, parts, 0))).toBe(outputOf(2));
  }
  const written = containers.flatMap(({ id: container }, task) => [
    { container, name: 'stdout', text: outputOf(task) },
    { container, name: 'stderr', text: expect.stringContaining('oops\n') },
  ]);
  const found = JSON.parse(stdout).logs;
  expect([found.length, found]).toEqual([6, expect.arrayContaining(written)]);
  expect(await logs(conf, containers[1].id, '--file', 'stdout', '--tail', '2')).toEqual({
    code: 0,
    stdout: 'LogContents:\ntask 1',
    stderr: '',
  });
});

test('an application that no server has is not found', async () => {
  const { code, stderr } = await logs({}, 'application_1_0001');
  expect([code, stderr]).toEqual([2, 'yarnlet: The cluster knows no application_1_0001.\n']);
});
