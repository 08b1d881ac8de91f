// From process start, after kinit, on a real cluster under Kerberos with privacy and HTTPS. The peer's JVMs are set to
// start fast, with logging off and polls 10 ms apart. Median of 7, after one round to warm the cluster.
//
// Both sides of a job fetch HDFS's token and run one container of `true`. Ours also fetches the container's logs. Hadoop
// allows an unmanaged master only to a proxy user, so the job is timed twice: as its own user, where each side's master
// takes a container, and as a proxy user, where each side's runs in its client.

import { FAST_JVM, hadoopClasspath, runJava } from '../interop/peers/index.js';
import { startSecureCluster } from '../interop/secure/secure-cluster.js';
import { bin, race, report } from './measure.js';
import { run, stockClasspath } from './served.js';

const hadoop = await startSecureCluster({ protection: 'privacy' });
try {
  const confDir = hadoop.confDir();
  const classpath = [confDir, ...stockClasspath];
  const job = ['run', '--connect', confDir, '--logs', `${confDir}/logs`, '--', 'true'];
  const master = `java ${[...FAST_JVM, ...hadoop.javaFlags].join(' ')} -cp '${classpath.join(':')}:${hadoopClasspath}' SecureJob master`;

  async function compare({ env, ours, theirs: [mainClass, ...args], ...row }) {
    const sides = {
      ours: () => run(process.execPath, [bin, ...ours], { env }),
      async theirs() {
        const { code, stderr } = await runJava(mainClass, args, { classpath, flags: hadoop.javaFlags, env });
        if (code !== 0) throw new Error(stderr);
      },
    };
    await race({ ...sides, rounds: 1 });
    report({ ...row, ...(await race({ ...sides, rounds: 7 })) });
  }

  const alice = { ...process.env, ...(await hadoop.kinit()) };
  const forBob = { ...process.env, ...(await hadoop.kinit('gateway')), HADOOP_PROXY_USER: 'bob' };
  await compare({
    ...{ name: 'secure: status', peer: 'yarn application -list', target: 5, env: alice },
    ours: ['status', '--connect', confDir],
    theirs: ['org.apache.hadoop.yarn.client.cli.ApplicationCLI', 'application', '-list'],
  });
  const ofJob = { peer: "Hadoop's Java clients", target: 2, ours: job };
  await compare({ ...ofJob, name: 'secure: a one-container job', env: alice, theirs: ['SecureJob', master] });
  await compare({ ...ofJob, name: 'secure: the same as a proxy user', env: forBob, theirs: ['SecureJob'] });
} finally {
  await hadoop.stop();
}
