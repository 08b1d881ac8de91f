// The part of `npm run test:secure` that CI has time for.
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { connected, EXAMPLE_OUTPUT, example, yarnlet } from '../../test/client/contract.js';
import { tempDir } from '../../test/host/support.js';
import { promisedLines, runnableBlocks } from '../docs/blocks.js';
import { run } from './kdc.js';
import { expectNothingLeft, expectRefusal, setVariables, useSecureCluster } from './support.js';

const hadoop = useSecureCluster({ protection: 'privacy' });

test('after kinit the example runs unchanged, under privacy and HTTPS, and its tokens are cancelled', async () => {
  expect(await example(hadoop.conf)).toEqual(EXAMPLE_OUTPUT);
  await expectNothingLeft(hadoop, await connected(hadoop.conf));
});

test('with no ticket, a command says so', () => {
  setVariables(hadoop.kdc.variables);
  return expectRefusal(yarnlet('status', '--connect', hadoop.conf), /holds no ticket\. Run kinit/);
});

test.for(runnableBlocks('docs/secure.md'))("the manual's $language runs", async ({ language, code }) => {
  const cwd = tempDir();
  setVariables({ KRB5CCNAME: `FILE:${cwd}/tickets`, TMPDIR: cwd });
  writeFileSync(`${cwd}/data.csv`, 'a,1\n');
  copyFileSync(hadoop.keytabs.gateway, `${cwd}/gateway.keytab`);
  mkdirSync(`${cwd}/node_modules`);
  symlinkSync(resolve('.'), `${cwd}/node_modules/yarnlet`);
  const script = code
    .replaceAll('/etc/hadoop/conf', hadoop.conf)
    .replace('kinit alice', `kinit -k -t ${hadoop.keytabs['A.Lice']} A.Lice`)
    .replace(/^yarnlet/gm, '</dev/null node node_modules/yarnlet/dist/bin/yarnlet.js');
  const [program, ...flags] = language === 'sh' ? ['bash', '-ec'] : [process.execPath, '--input-type=module', '-e'];
  const { stdout } = await run(program, [...flags, script], { cwd });
  expect(stdout.split('\n')).toEqual(expect.arrayContaining(language === 'sh' ? ['1 data.csv'] : promisedLines(code)));
});
