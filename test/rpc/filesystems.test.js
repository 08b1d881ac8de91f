// Which filesystems a served cluster reaches for. interop/frameworks has the real HDFS.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { demandAllowed } from '../../src/servers/filesystems.ts';
import { APPS, serve, until } from './peers.js';
import { temporaryDirectory } from './scratch.js';

const SETTINGS = {
  'dfs.ha.namenodes.near': 'a,b',
  'dfs.namenode.rpc-address.near.a': 'localhost:1',
  'dfs.namenode.rpc-address.near.b': 'hdfs://127.0.0.1:2',
  'dfs.ha.namenodes.localhost': 'a,b',
  'dfs.namenode.rpc-address.localhost.a': '127.0.0.1:1',
  'dfs.namenode.rpc-address.localhost.b': 'far.invalid:1',
  'fs.viewfs.mounttable.view.link./near': 'hdfs://near/',
  'fs.viewfs.mounttable.view.link./near/far': 'hdfs://far.invalid/',
  'fs.viewfs.mounttable.odd.linkRegex.^/(?<it>\\w+)': 'hdfs://far.invalid/$it',
  'fs.viewfs.mounttable.loop.linkFallback': 'viewfs://loop/',
};
const site = (more) => ({ settings: new Map(Object.entries(SETTINGS)), defaultFs: 'file:///', ...more });

test.each(['hdfs://127.0.0.1:1/a', 'hdfs://near/a', 'viewfs://view/near/farther', 'webhdfs://localhost:1/a'])(
  '%s is on loopback, and is allowed',
  (url) => expect(() => demandAllowed(url, site())).not.toThrow(),
);

test.each([
  'hdfs://far.invalid/a',
  'swebhdfs://far.invalid/a',
  'hdfs://localhost/a',
  'hdfs://127.0.0.1.far.invalid/a',
  'viewfs://view/near/far/a',
  'viewfs://odd/a',
])('%s is reached only if the user has asked', (url) => {
  expect(() => demandAllowed(url, site())).toThrow('--default-fs keep');
  expect(() => demandAllowed(url, site({ mayLeaveLoopback: true }))).not.toThrow();
});

test('a URL that leads nowhere is refused', () => {
  expect(() => demandAllowed('hdfs:///a', site())).toThrow('names no NameNode');
  expect(() => demandAllowed('viewfs://loop/a', site())).toThrow('lead to each other');
});

test("a mounted file is localized if it is unchanged, and is public only if it is everyone's", async () => {
  const directory = await temporaryDirectory();
  await mkdir(`${directory}/mounted`, { mode: 0o700 });
  await writeFile(`${directory}/mounted/a b`, 'content');
  const served = await serve({
    conf: { 'fs.defaultFS': 'viewfs://view', 'fs.viewfs.mounttable.view.link./data': `file://${directory}/mounted` },
    onWarning() {},
  });
  async function diagnosticsOf(more) {
    const value = { resource: '/data/a b', type: 'FILE', visibility: 'PRIVATE', ...more };
    const spec = {
      commands: { command: `cp it ${directory}/seen` },
      'local-resources': { entry: [{ key: 'it', value }] },
    };
    const id = await served.launch('', { 'am-container-spec': spec, 'max-app-attempts': 1 });
    await until(() => served.cluster.application(id).finishedAt);
    return (await served.get(`${APPS}/${id}`)).app.diagnostics;
  }
  expect(await diagnosticsOf({ timestamp: 1 })).toContain('changed on src filesystem');
  expect(await diagnosticsOf({ visibility: 'PUBLIC' })).toContain('not publicly accessible');
  await expect(readFile(`${directory}/seen`)).rejects.toThrow('ENOENT');
  await diagnosticsOf();
  expect(await readFile(`${directory}/seen`, 'utf8')).toBe('content');
});
