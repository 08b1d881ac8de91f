// The part of `npm run test:secure` that CI has time for.
import { expect, test } from 'vitest';
import { connected, EXAMPLE_OUTPUT, example, yarnlet } from '../../test/client/contract.js';
import { expectNothingLeft, expectRefusal, setVariables, useSecureCluster } from './support.js';

const hadoop = useSecureCluster({ protection: 'privacy' });

test('after kinit the example runs unchanged, under privacy and HTTPS, and its tokens are cancelled', async () => {
  expect(await example(hadoop.conf)).toEqual(EXAMPLE_OUTPUT);
  await expectNothingLeft(hadoop, await connected(hadoop.conf));
});

test('with no ticket, a command says so, and a keytab will do instead', async () => {
  setVariables(hadoop.kdc.variables);
  await expectRefusal(yarnlet('status', '--connect', hadoop.conf), /holds no ticket\. Run kinit/);
  const { stdout } = await yarnlet('status', '--connect', hadoop.conf, '--keytab', hadoop.keytabs.bob);
  expect(stdout).toContain('root.default');
});
