// A small Spark job, and how to submit it.
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileJava, FAST_JVM, python, sparkHome } from '../peers/index.js';

export const COUNTS = { yarn: 12, spark: 8, actor: 4 };
export const INPUTS = ['--files', 'words.txt', '--archives', 'lists.tar.gz#lists'];
export const JAVA_JOB = ['--class', 'CountWords', 'job.jar'];

/** Writes the files that `INPUTS` and `JAVA_JOB` name. */
export async function prepareWordCount(cwd) {
  await writeFile(join(cwd, 'words.txt'), 'the yarn a spark the yarn\nactor a yarn spark\n');
  await writeFile(join(cwd, 'stop.txt'), 'the\na\n');
  execFileSync('tar', ['czf', 'lists.tar.gz', 'stop.txt'], { cwd });
  const source = fileURLToPath(new URL('jobs/CountWords.java', import.meta.url));
  const classes = await compileJava([source], join(sparkHome(), 'jars/*'));
  execFileSync('jar', ['cf', 'job.jar', '-C', classes, '.'], { cwd });
}

/** Spark's own settings for a short test on two cores. None of them concerns the cluster. */
export function sparkSubmit(args, settings = {}) {
  const fastJvm = FAST_JVM.join(' ');
  const all = {
    'spark.driver.extraJavaOptions': fastJvm,
    'spark.executor.extraJavaOptions': fastJvm,
    'spark.yarn.am.extraJavaOptions': fastJvm,
    'spark.yarn.scheduler.heartbeat.interval-ms': 200,
    'spark.yarn.report.interval': '200ms',
    'spark.locality.wait': 0,
    'spark.ui.enabled': false,
    ...settings,
  };
  const options = Object.entries(all).flatMap(([key, value]) => ['--conf', `${key}=${value}`]);
  return [join(sparkHome(), 'bin/spark-submit'), '--master', 'yarn', ...options, ...args];
}

/** `SPARK_SUBMIT_OPTS` that start Spark's JVMs fast, where the command line is not ours to change. */
export const FAST_SUBMIT_OPTS = [
  ...FAST_JVM,
  ...['driver', 'executor', 'yarn.am'].map((part) => `-Dspark.${part}.extraJavaOptions=${FAST_JVM[0]}`),
].join(' ');

export const sparkEnvironment = () => ({
  ...process.env,
  SPARK_HOME: sparkHome(),
  PYSPARK_PYTHON: python,
  SPARK_LAUNCHER_OPTS: FAST_JVM.join(' '),
});
