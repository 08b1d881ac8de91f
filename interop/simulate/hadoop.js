// Plays one workload on several of Hadoop's ResourceManagers, side by side.
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { compileJava, finished, startJava } from '../peers/index.js';

const SOURCES = ['PlayWorkload', 'SleepingNode', 'Master', 'Job', 'Timers'];
/** So that the same burst does not fall on all of them at once. */
const STAGGER_MS = 1500;
const PATIENCE_MS = 1_200_000;

const LOG4J = `log4j.rootLogger=INFO,file
log4j.appender.file=org.apache.log4j.FileAppender
log4j.appender.file.File=resourcemanager.log
log4j.appender.file.Append=false
log4j.appender.file.layout=org.apache.log4j.PatternLayout
log4j.appender.file.layout.ConversionPattern=%d{ISO8601} %p %c: %m%n
`;

/** What a run leaves in its directory. */
export const filesOf = (directory) => ({
  conf: join(directory, 'conf'),
  log: join(directory, 'resourcemanager.log'),
  results: join(directory, 'results.json'),
});

async function start(directory, configuration, workload, classes) {
  const { conf, results } = filesOf(directory);
  await mkdir(conf, { recursive: true });
  for (const [name, text] of Object.entries(configuration)) await writeFile(join(conf, name), text);
  await writeFile(join(directory, 'log4j.properties'), LOG4J);
  await writeFile(join(directory, 'workload.json'), JSON.stringify(workload));
  const jvm = startJava('PlayWorkload', ['workload.json', results], {
    classpath: [conf, directory, classes],
    flags: ['-Djava.net.preferIPv4Stack=true', '-Xms256m'],
    cwd: directory,
    timeout: PATIENCE_MS,
    // Linux shares the processors among sessions, so in one of its own a JVM that mostly sleeps is woken on time.
    detached: true,
  });
  const ended = finished(jvm).then(({ code, stderr }) => {
    if (code !== 0) throw new Error(`Hadoop did not finish the jobs in ${directory}:\n${stderr}`);
  });
  return { jvm, ended };
}

/** `runs` maps each run's directory to its configuration. No clock starts until every JVM has. */
export async function playOnHadoop(workload, runs) {
  const classes = await compileJava(SOURCES.map((name) => fileURLToPath(new URL(`${name}.java`, import.meta.url))));
  const started = [];
  try {
    for (const [directory, configuration] of runs) {
      const run = await start(directory, configuration, workload, classes);
      started.push(run);
      await Promise.race([once(run.jvm.stdout, 'readable'), run.ended]);
    }
    await Promise.all(
      started.map(({ jvm, ended }, index) =>
        Promise.all([ended, sleep(index * STAGGER_MS).then(() => jvm.stdin.write('\n'))]),
      ),
    );
  } finally {
    for (const { jvm } of started) jvm.kill();
    await Promise.allSettled(started.map(({ ended }) => ended));
  }
}
