// One `java` command for both clusters, for the tests' JVM and for every container's.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { shellWord } from '../../dist/servers/client-environment.js';
import { compileJava } from '../peers/index.js';
import { installJars } from '../peers/install.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const run = promisify(execFile);

/** The packages that Hadoop's own build opens for its tests. */
const OPENS = 'io lang lang.reflect math net text util util.concurrent util.zip'
  .split(' ')
  .map((name) => `java.${name}`)
  .concat('sun.security.util', 'sun.security.x509')
  .map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`);

export async function installSuites() {
  const directory = await installJars('suites', here('pom.xml'));
  const names = (await readdir(directory)).filter((name) => name.endsWith('.jar')).sort();
  const isMiniCluster = (name) => name.startsWith('hadoop-yarn-server-tests-');
  const { stderr } = await run('java', ['-XshowSettings:properties', '-version']);
  return {
    java: join(/java\.home = (.*)/.exec(stderr)[1], 'bin/java'),
    /** Every jar but the one with Hadoop's MiniYARNCluster. */
    shared: names.filter((name) => !isMiniCluster(name)).map((name) => join(directory, name)),
    miniCluster: join(directory, names.find(isMiniCluster)),
    runner: await compileJava([here('RunTests.java')], join(directory, 'junit-4.13.2.jar')),
    archive: join(directory, 'classes.jsa'),
  };
}

/**
 * Makes `home` a JAVA_HOME whose JVMs start fast. A class-data archive counts only if its jars begin the class path.
 * Each JVM carries `home` in its arguments, by which those that outlive a test are found.
 */
export async function writeJavaHome(home, { java, shared, archive }, flags = []) {
  const options = [
    ...['-XX:TieredStopAtLevel=1', '-XX:-UsePerfData', `-Dyarnlet.suites.home=${home}`, ...OPENS, ...flags],
    ...(existsSync(archive) ? [`-XX:SharedArchiveFile=${archive}`] : []),
  ];
  const script = `#!/bin/sh
case "$*" in *+Use*GC*) collector= ;; *) collector=-XX:+UseSerialGC ;; esac
export CLASSPATH=${shellWord(shared.join(':'))}:"$CLASSPATH"
exec ${shellWord(java)} $collector ${options.map(shellWord).join(' ')} "$@"
`;
  await mkdir(join(home, 'bin'), { recursive: true });
  await writeFile(join(home, 'bin/java'), script, { mode: 0o755 });
}

/** Archives the classes that `train` loads. It must run its JVMs with the flags that it is given. */
export async function archiveClasses({ java, shared, archive }, train) {
  const lists = `${archive}.lists`;
  await mkdir(lists, { recursive: true });
  await train([`-XX:DumpLoadedClassList=${lists}/%p`]);
  const texts = await Promise.all((await readdir(lists)).map((name) => readFile(join(lists, name), 'utf8')));
  // Each JVM numbers its classes in its own way, and one that was killed leaves half a line.
  const lines = texts.flatMap((text) => text.split('\n').slice(0, -1)).map((line) => line.replace(/ id: \d+$/, ''));
  const list = join(lists, 'all');
  await writeFile(list, `${[...new Set(lines.filter((line) => !line.includes(' source: ')))].join('\n')}\n`);
  const flags = ['-Xshare:dump', '-Xlog:disable', `-XX:SharedClassListFile=${list}`];
  await run(java, [...flags, `-XX:SharedArchiveFile=${archive}.new`, '-cp', shared.join(':')]);
  await rename(`${archive}.new`, archive);
  await rm(lists, { recursive: true });
}
