// What `yarnlet up` may replace and remove under --state.
import { appendFile, mkdir, readdir, readFile, readlink, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { findCluster } from '../../src/client/rest/running-cluster.ts';
import { configurationXml } from '../../src/hadoop/config/load.ts';
import { home, inFreshHome, serving, up } from './up-command.js';

beforeEach(inFreshHome);

const at = (path) => join(home, path);
const upHere = (...args) => up('--state', '.', ...args, '--', 'true');
const refusal = (pattern) => ({ code: 2, stdout: '', stderr: expect.stringMatching(pattern) });
const listing = async (path) => (await readdir(at(path))).filter((name) => !name.startsWith('.')).sort();
const SITE_FILES = ['core-site.xml', 'mapred-site.xml', 'yarn-site.xml'];

async function writeUserDirectory() {
  await mkdir(at('mine'));
  for (const name of ['yarn-site.xml', 'hive-site.xml']) await writeFile(at(`mine/${name}`), configurationXml([]));
  await writeFile(at('mine/hadoop-env.sh'), '');
}

test("someone's cluster.json is named in the refusal, is not read as ours, and gains no neighbours", async () => {
  const theirs = '{"version": 1, "url": "http://127.0.0.1:1"}';
  await writeFile(at('cluster.json'), theirs);
  expect(await upHere()).toEqual(refusal(/cluster\.json, which yarnlet did not make.*another state directory/));
  expect(await readdir(home)).toEqual(['cluster.json']);
  expect(await readFile(at('cluster.json'), 'utf8')).toBe(theirs);
  expect(() => findCluster(home)).toThrow('No cluster is running');
});

test("someone's link named cluster.json stays", async () => {
  await symlink('elsewhere/cluster.json', at('cluster.json'));
  expect(await upHere()).toEqual(refusal(/did not make/));
  expect(await readlink(at('cluster.json'))).toBe('elsewhere/cluster.json');
});

test('the link that a killed cluster left is replaced', async () => {
  const { child, closed } = await serving('--state', '.');
  child.kill('SIGKILL');
  await closed;
  expect((await upHere()).code).toBe(0);
  expect(await listing('.')).not.toContain('cluster.json');
});

test('links and scripts that the user added to our conf/ stay, and our own stale ones go', async () => {
  await writeUserDirectory();
  await upHere('--conf', 'mine');
  await symlink(at('mine/tez-site.xml'), at('conf/tez-site.xml'));
  await writeFile(at('conf/yarn-env.sh'), 'MINE=1');
  expect((await upHere()).code).toBe(0);
  expect(await listing('conf')).toEqual([...SITE_FILES, 'tez-site.xml', 'yarn-env.sh'].sort());
});

test('a site file that a crash or a full disk left empty is written again', async () => {
  await upHere();
  await writeFile(at('conf/yarn-site.xml'), '');
  expect((await upHere()).code).toBe(0);
  expect(await readFile(at('conf/yarn-site.xml'), 'utf8')).toContain('yarn.resourcemanager.address');
});

test('a site file that the user has edited is not overwritten', async () => {
  await upHere();
  await appendFile(at('conf/yarn-site.xml'), '<!-- mine -->');
  expect(await upHere()).toEqual(refusal(/conf\/yarn-site\.xml, which someone else has written or changed/));
  expect(await readFile(at('conf/yarn-site.xml'), 'utf8')).toMatch(/<!-- mine -->$/);
});

test.each(['conf', 'conf/yarn-site.xml'])('--conf %s is not overwritten by what is made from it', async (conf) => {
  await upHere();
  const before = await readFile(at('conf/yarn-site.xml'), 'utf8');
  expect(await upHere('--conf', conf)).toEqual(refusal(/would overwrite conf/));
  expect(await readFile(at('conf/yarn-site.xml'), 'utf8')).toBe(before);
});

test('a file named conf is named in the refusal', async () => {
  await writeFile(at('conf'), 'mine');
  expect(await upHere()).toEqual(refusal(/\/conf, which yarnlet did not make/));
});

test('a conf/ whose marker lists no digests opens, and loses only files of our form', async () => {
  await writeUserDirectory();
  await upHere('--conf', 'mine');
  await writeFile(
    at('conf/.written-by-yarnlet'),
    'Each `yarnlet up` replaces the site files, scripts and links here.\n',
  );
  await writeFile(at('conf/yarn-env.sh'), 'MINE=1');
  expect((await upHere()).code).toBe(0);
  expect(await listing('conf')).toEqual([...SITE_FILES, 'yarn-env.sh'].sort());
});
