// A MiniDFSCluster, and `yarnlet up` with that as its default filesystem.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { configurationXml } from '../../dist/hadoop/config/load.js';
import { compileJava, startJava } from '../peers/index.js';
import { startCluster } from '../up/cluster.js';

export const javaSource = (name) => fileURLToPath(new URL(`java/${name}.java`, import.meta.url));

export async function startHdfs({ ha = false } = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-hdfs-'));
  const logFile = join(directory, 'hdfs.log');
  // Hadoop's test jars carry settings that log to standard output.
  writeFileSync(join(directory, 'log4j.properties'), 'log4j.rootLogger=OFF\n');
  const jvm = startJava('Hdfs', [join(directory, 'data'), ha ? 'ha' : 'single'], {
    classpath: [directory, await compileJava([javaSource('Hdfs')])],
    cwd: directory,
    env: { ...process.env, LC_ALL: 'C.UTF-8' },
    stdio: ['pipe', 'pipe', openSync(logFile, 'w')],
  });
  const closed = once(jvm, 'close');
  const lines = createInterface(jvm.stdout)[Symbol.asyncIterator]();

  async function answer() {
    const printed = [];
    for (let line = await lines.next(); line.value !== 'DONE 0'; line = await lines.next()) {
      if (line.done || line.value.startsWith('DONE ')) throw new Error(readFileSync(logFile, 'utf8').slice(-4000));
      printed.push(line.value);
    }
    return printed.join('\n').trim();
  }
  const settings = [...(await answer()).matchAll(/^SET (\S+) (.*)$/gm)].map(([, key, value]) => [key, value]);

  return {
    url: new Map(settings).get('fs.defaultFS'),
    /** Runs `hadoop fs`, or one of Hdfs.java's own orders, and gives what it printed. */
    fs(...words) {
      jvm.stdin.write(`${words.join('\t')}\n`);
      return answer();
    },
    /** `yarnlet up` on this filesystem, with more settings in core-site.xml. */
    startCluster(more = {}, ...args) {
      const confDir = join(directory, 'conf');
      mkdirSync(confDir, { recursive: true });
      const core = [...settings.filter(([key]) => !key.startsWith('dfs.')), ...Object.entries(more)];
      writeFileSync(join(confDir, 'core-site.xml'), configurationXml(core));
      writeFileSync(
        join(confDir, 'hdfs-site.xml'),
        configurationXml(settings.filter(([key]) => key.startsWith('dfs.'))),
      );
      return startCluster('--conf', confDir, ...args);
    },
    async stop() {
      jvm.stdin.end();
      await closed;
      rmSync(directory, { recursive: true });
    },
  };
}
