// From process start to a finished one-container job, on one real ResourceManager whose nodes heartbeat every 100 ms:
// `yarnlet run --connect` against the same steps with Hadoop's Java clients, in a JVM set to start fast, with logging
// off and polls 10 ms apart. Ours also fetches the container's logs. Median of 7, after one round to warm the cluster.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startRealCluster } from '../interop/cluster/real-cluster.js';
import { compileJava, runJava } from '../interop/peers/index.js';
import install from '../interop/peers/install.js';
import { race, report } from './measure.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

await install();
const classes = await compileJava([here('../interop/cluster/OneContainer.java')]);
const hadoop = await startRealCluster();
try {
  const confDir = hadoop.confDir();
  writeFileSync(`${confDir}/log4j.properties`, 'log4j.rootLogger=OFF\n');
  const job = ['run', '--connect', confDir, '--logs', `${confDir}/logs`, '--', 'true'];
  const sides = {
    ours: () => promisify(execFile)(process.execPath, [here('../dist/bin/yarnlet.js'), ...job]),
    async theirs() {
      const { code, stderr } = await runJava('OneContainer', [], { classpath: [confDir, classes] });
      if (code !== 0) throw new Error(stderr);
    },
  };
  await race({ ...sides, rounds: 1 });
  const times = await race({ ...sides, rounds: 7 });
  report({ name: 'client: a one-container job on real Hadoop', peer: "Hadoop's Java clients", target: 2, ...times });
} finally {
  await hadoop.stop();
}
