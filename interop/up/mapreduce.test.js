import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FAST_JVM, hadoopJar } from '../peers/index.js';
import { startCluster } from './cluster.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster('--nodes', '3', '--node-memory', '2048');
});
afterAll(() => cluster.stop());

test('a word count with two reducers gives the right counts', async () => {
  const words = Array.from({ length: 200 }, (_, index) => `word${index}`);
  const text = words.map((word, index) => `${word} `.repeat(index + 1)).join('\n');
  await mkdir(join(cluster.directory, 'in'));
  for (const name of ['a', 'b']) await writeFile(join(cluster.directory, 'in', name), text);

  const settings = [
    'mapreduce.job.reduces=2',
    ...['yarn.app.mapreduce.am.command-opts', 'mapreduce.map.java.opts', 'mapreduce.reduce.java.opts'].map(
      (key) => `${key}=${FAST_JVM.join(' ')}`,
    ),
  ];
  const args = [...settings.map((setting) => `-D${setting}`), 'in', 'out'];
  const { code, output } = await cluster.java('org.apache.hadoop.examples.WordCount', args);
  expect(code, await cluster.story(output)).toBe(0);

  const part = async (index) =>
    (await readFile(join(cluster.directory, `out/part-r-0000${index}`), 'utf8')).match(/.+/g);
  const parts = [await part(0), await part(1)];
  expect(parts.flat().sort()).toEqual(words.map((word, index) => `${word}\t${2 * (index + 1)}`).sort());
  expect(Math.min(...parts.map(({ length }) => length))).toBeGreaterThan(0);
});

test('the distributed shell runs a command in each container', async () => {
  const marks = join(cluster.directory, 'marks');
  const { code, output } = await cluster.java('org.apache.hadoop.yarn.applications.distributedshell.Client', [
    ...['-jar', hadoopJar('hadoop-yarn-applications-distributedshell'), '-master_memory', '512'],
    ...['-num_containers', '3', '-shell_command', `echo $CONTAINER_ID >>${marks}; true`],
  ]);
  expect(code, await cluster.story(output)).toBe(0);
  expect(new Set((await readFile(marks, 'utf8')).match(/^container_\w+$/gm)).size).toBe(3);
});
