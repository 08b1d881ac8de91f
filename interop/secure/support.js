import { existsSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, vi } from 'vitest';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { WebHdfs } from '../../dist/client/rpc/web-hdfs.js';
import { sh } from '../../test/cluster/support.js';
import { eventually, tempDir } from '../../test/host/support.js';
import { FAST_JVM, hadoopClasspath } from '../peers/index.js';
import { startSecureCluster } from './secure-cluster.js';

/** Holds for this process and its children, until the test ends. */
export function setVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

/** Starts a cluster for the tests around it, each of which begins as if alice had run `kinit`. */
export function useSecureCluster(options) {
  const hadoop = {};
  beforeAll(async () => {
    Object.assign(hadoop, await startSecureCluster(options));
    Object.assign(hadoop, { conf: hadoop.confDir(), shell: await hadoop.kinit() });
  });
  beforeEach(() => {
    setVariables(hadoop.shell);
    return vi.unstubAllEnvs;
  });
  afterAll(() => hadoop.stop?.());
  return hadoop;
}

/** Hadoop's own `hadoop fs`, with no log in its output. */
export const hadoopFs = ({ conf, javaFlags }, ...words) => [
  ...['java', ...FAST_JVM, ...javaFlags, '-Dlog4j.defaultInitOverride=true', '-cp', `${conf}:${hadoopClasspath}`],
  ...['org.apache.hadoop.fs.FsShell', ...words],
];

/** Submits a task that waits, and resolves when it has started. `open` lets it go on to its command. */
export async function gatedJob(cluster, { command = ['true'], ...options } = {}) {
  const gate = tempDir();
  const script = ': >"$1/reached"; until [ -e "$1/open" ]; do sleep 0.1; done; shift; exec "$@"';
  const job = cluster.submit({ ...options, command: sh(script, gate, ...command) });
  const reached = eventually(() => expect(existsSync(`${gate}/reached`)).toBe(true));
  await Promise.race([reached, job.then(({ diagnostics }) => expect.unreachable(diagnostics))]);
  return {
    id: job.id,
    open() {
      writeFileSync(`${gate}/open`, '');
      return job;
    },
  };
}

/** One line on stderr, and exit code 2. */
export async function expectRefusal(running, message) {
  const { code, stdout, stderr } = await running;
  expect(stderr).toMatch(message);
  expect([code, stdout, stderr.trimEnd().split('\n').length]).toEqual([2, '', 1]);
}

/** Puts a file in alice's home, which nobody else may enter. */
export async function privateFile({ conf }, name, contents) {
  const local = `${tempDir()}/file`;
  writeFileSync(local, contents);
  await new WebHdfs(await readSettings(conf)).upload(local, `/user/alice/${name}`);
  return `/user/alice/${name}`;
}

/** No container is left, not even a master's, and every token has been cancelled. */
export const expectNothingLeft = (hadoop, { yarn }) =>
  eventually(async () => {
    const used = (await yarn.nodes()).map(({ used }) => used.memory);
    expect({ used, tokens: await hadoop.validHdfsTokens() }).toEqual({ used: [0], tokens: 0 });
  });
