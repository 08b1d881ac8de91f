import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { compileJava, startJava } from '../peers/index.js';

export const SOURCES = [
  'SteppedResourceManager',
  'Observer',
  'Adjustments',
  'UserUsage',
  'UselessReservations',
  'FixedOrders',
  'Reflect',
  'ScriptPlayer',
  'StockClientPlayer',
].map((name) => fileURLToPath(new URL(`${name}.java`, import.meta.url)));

export const HOSTS = ['n1', 'n2', 'n3', 'n4', 'n5', 'n6', 'n7', 'n8'];

/** Runs `use` with a function that plays one script on Hadoop and gives what was seen. One JVM serves all. */
export async function withHadoop(use, mainClass = 'ScriptPlayer', sources = SOURCES) {
  const directory = await mkdtemp(join(tmpdir(), 'yarnlet-differential-'));
  // With a hosts file of its own the JVM asks no name server.
  const hosts = join(directory, 'hosts');
  await writeFile(hosts, `127.0.0.1 localhost ${hostname()} ${HOSTS.join(' ')}\n`);
  // This hides the file of the same name in one of Hadoop's test jars.
  await writeFile(join(directory, 'capacity-scheduler.xml'), '<configuration/>');
  const java = startJava(mainClass, [], {
    classpath: [directory, await compileJava(sources)],
    flags: [`-Djdk.net.hosts.file=${hosts}`, `-Djava.io.tmpdir=${directory}`],
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = once(java, 'close');
  const lines = createInterface({ input: java.stdout })[Symbol.asyncIterator]();
  const site = { 'yarn.node-attribute.fs-store.root-dir': `file://${directory}/attributes` };
  try {
    return await use(async ({ properties, ...script }) => {
      java.stdin.write(`${JSON.stringify({ ...script, properties: { ...properties, ...site } })}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error('The JVM ended early.');
      return JSON.parse(value);
    });
  } finally {
    java.stdin.end();
    await closed;
    await rm(directory, { recursive: true });
  }
}
