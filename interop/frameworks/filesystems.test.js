// Resources on a real HDFS with a standby NameNode, by each scheme that leads there, and on a user's own filesystem.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { compileJava, hadoopClasspath } from '../peers/index.js';
import { until } from '../up/cluster.js';
import { javaSource, startHdfs } from './hdfs.js';

const APPS = '/ws/v1/cluster/apps';
/** Over two blocks, and no whole number of chunks. */
const LARGE = createHash('shake256', { outputLength: 2_500_001 }).update('large').digest();
const LARGE_SUM = createHash('md5').update(LARGE).digest('hex');
const SUM = `'${process.execPath}' -p 'crypto.hash(\\"md5\\", fs.readFileSync(\\"it\\"))'`;

let hdfs;
let cluster;
const local = (name) => join(cluster.directory, name);

beforeAll(async () => {
  hdfs = await startHdfs({ ha: true });
  cluster = await hdfs.startCluster({
    'fs.viewfs.mounttable.view.link./mounted/data': 'hdfs://pair/data',
    'fs.viewfs.mounttable.view.linkFallback': 'webhdfs://pair/',
    'yarn.nodemanager.remote-app-log-dir': '/app-logs',
    'fs.shelf.impl': 'ShelfFileSystem',
  });
  await mkdir(local('data/tree/deep'), { recursive: true });
  await writeFile(local('data/large'), LARGE);
  await writeFile(local('data/tool.sh'), '#!/bin/sh\necho ran\n');
  for (const name of ['a', 'b', 'c', 'deep/d']) await writeFile(local(`data/tree/${name}`), name);
  await writeFile(local('data/tree/empty'), '');
  execFileSync('tar', ['czf', 'tree.tar.gz', 'tree'], { cwd: local('data') });
  await hdfs.fs('-put', local('data'), '/data');
  await hdfs.fs('-cp', '/data/tool.sh', '/data/100% #1 é');
});
afterAll(() => Promise.all([cluster?.stop(), hdfs?.stop()]));

const modifiedAt = async (path) => Number(await hdfs.fs('-stat', '%Y', path));
const entries = (record) => ({ entry: Object.entries(record).map(([key, value]) => ({ key, value })) });

/** Runs a command beside the resource `it`. Gives what it printed, or the diagnostics if it never ran. */
async function withResource(resource, command, { user = 'ada', environment = {}, others = {} } = {}) {
  const { 'application-id': id } = await cluster.rest(`${APPS}/new-application`, 'POST');
  const resources = Object.entries({ ...others, it: resource }).map(([name, given]) => [
    name,
    { type: 'FILE', visibility: 'APPLICATION', ...given },
  ]);
  await cluster.rest(`${APPS}?user.name=${user}`, 'POST', {
    'application-id': id,
    'max-app-attempts': 1,
    'am-container-spec': {
      commands: { command: `(${command}) >${local(id)} 2>&1` },
      environment: entries(environment),
      'local-resources': entries(Object.fromEntries(resources)),
    },
  });
  const report = async () => (await cluster.rest(`${APPS}/${id}`)).app;
  await until(async () => (await report()).finishedTime > 0);
  return readFile(local(id), 'utf8').then(
    (printed) => printed.trim(),
    async () => (await report()).diagnostics,
  );
}

test.each([
  '/data',
  'hdfs:///data',
  'hdfs://pair/data',
  'webhdfs://pair/data',
  'viewfs://view/mounted/data',
  'viewfs://view/data',
])('files, archives and directories come from %s', async (root) => {
  const timestamp = await modifiedAt('/data/large');
  expect(await withResource({ resource: `${root}/large`, timestamp, visibility: 'PUBLIC' }, SUM)).toBe(LARGE_SUM);
  const odd = root === '/data' ? '100% #1 é' : encodeURIComponent('100% #1 é');
  expect(await withResource({ resource: `${root}/${odd}` }, './it')).toBe('ran');
  const listing = 'cat a b c empty deep/d';
  expect(await withResource({ resource: `${root}/tree` }, `cd it && ${listing}`)).toBe('abcdeep/d');
  const archive = { resource: `${root}/tree.tar.gz`, type: 'ARCHIVE' };
  expect(await withResource(archive, `cd it/tree && ${listing}`)).toBe('abcdeep/d');
});

test.each(['hdfs', 'webhdfs'])('on %s, a resource that has changed or gone fails', async (scheme) => {
  const timestamp = (await modifiedAt('/data/tool.sh')) - 1;
  const resource = `${scheme}://pair/data/tool.sh`;
  expect(await withResource({ resource, timestamp }, './it')).toContain('changed on src filesystem');
  expect(await withResource({ resource: `${resource}.gone` }, './it')).toContain('does not exist');
});

test.each(['hdfs', 'webhdfs'])("on %s, one user's private file is not another's, nor the public's", async (scheme) => {
  const path = `/home-${scheme}/tool.sh`;
  await hdfs.fs('-mkdir', `/home-${scheme}`);
  await hdfs.fs('-cp', '/data/tool.sh', path);
  await hdfs.fs('-chown', '-R', 'alice', `/home-${scheme}`);
  await hdfs.fs('-chmod', '700', `/home-${scheme}`);
  const resource = { resource: `${scheme}://pair${path}`, timestamp: await modifiedAt(path), visibility: 'PRIVATE' };
  expect(await withResource(resource, './it', { user: 'alice' })).toBe('ran');
  expect(await withResource(resource, './it', { user: 'bob' })).toContain('Permission denied: user=bob');
  expect(await withResource({ ...resource, visibility: 'PUBLIC' }, './it', { user: 'alice' })).toContain(
    'not publicly accessible',
  );
});

test('a cached file is not fetched again', async () => {
  await hdfs.fs('-cp', '/data/tool.sh', '/once');
  const resource = { resource: '/once', timestamp: await modifiedAt('/once'), visibility: 'PUBLIC' };
  expect(await withResource(resource, './it')).toBe('ran');
  await hdfs.fs('-rm', '/once');
  expect(await withResource(resource, './it')).toBe('ran');
});

test('a damaged replica is passed over, and a file with no whole one fails', async () => {
  await hdfs.fs('-cp', '/data/large', '/damaged');
  await hdfs.fs('damage', '/damaged', 2);
  expect(await withResource({ resource: '/damaged' }, SUM)).toBe(LARGE_SUM);
  await hdfs.fs('damage', '/damaged', 3);
  expect(await withResource({ resource: '/damaged' }, SUM)).toContain('fails its checksum');
});

test('logs are aggregated on HDFS, where `yarn logs` reads them', async () => {
  const resource = { resource: '/data/large', visibility: 'PUBLIC' };
  const id = await withResource(resource, 'cp it $LOG_DIRS/large; echo $CONTAINER_ID', { user: 'carol' }).then(
    (container) => container.replace(/^container_(?:e\d+_)?(\d+_\d+).*/, 'application_$1'),
  );
  await until(async () => (await cluster.rest(`${APPS}/${id}`)).app.logAggregationStatus !== 'RUNNING');
  const args = ['-applicationId', id, '-log_files', 'large', '-out', local('logs')];
  const { code, output } = await cluster.java('org.apache.hadoop.yarn.client.cli.LogsCLI', args);
  expect(code, output).toBe(0);
  const [file] = (await readdir(local('logs'), { recursive: true })).filter((path) => /container_\w+$/.test(path));
  expect((await readFile(local(`logs/${file}`))).includes(LARGE)).toBe(true);
});

test("another scheme, and an erasure-coded file, are read by the application's own jars", async () => {
  execFileSync('jar', ['cf', local('shelf.jar'), '-C', await compileJava([javaSource('ShelfFileSystem')]), '.']);
  await hdfs.fs('-put', local('shelf.jar'), '/shelf.jar');
  await hdfs.fs('-mkdir', '/striped');
  await hdfs.fs('erasure-code', '/striped');
  await hdfs.fs('-cp', '/data/large', '/striped/large');
  const others = {
    'shelf.jar': { resource: '/shelf.jar' },
    tree: { resource: `shelf://${local('data/tree')}` },
    tool: {
      resource: `shelf://${local('data/tool.sh')}`,
      timestamp: Math.trunc((await stat(local('data/tool.sh'))).mtimeMs),
    },
  };
  const environment = { CLASSPATH: `{{HADOOP_CONF_DIR}}<CPS>{{PWD}}/*<CPS>${hadoopClasspath}` };
  const printed = await withResource({ resource: '/striped/large' }, `./tool; ${SUM}; cat tree/deep/d`, {
    environment,
    others,
  });
  expect(printed).toBe(`ran\n${LARGE_SUM}\ndeep/d`);
  expect(await withResource(others.tool, './it')).toContain("the container's CLASSPATH has none");
});
