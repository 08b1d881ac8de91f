// One program for every cluster. With no argument it starts one in this process. Given a Hadoop configuration
// directory, it uses the cluster that the directory names: real Hadoop, or `yarnlet up`.
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { createCluster } from 'yarnlet';
import { connect } from 'yarnlet/client';

const [confDir] = process.argv.slice(2);
const cluster = confDir ? await connect(confDir) : await createCluster({ nodes: 2 });
try {
  const { finalStatus, diagnostics, containers } = await cluster.submit({
    count: 3,
    files: [fileURLToPath(new URL('numbers.txt', import.meta.url))],
    command: ['awk', 'NR % 3 == ENVIRON["YARNLET_TASK_INDEX"] { sum += $1 } END { print sum }', 'numbers.txt'],
  });
  if (finalStatus !== 'SUCCEEDED') throw new Error(diagnostics);
  const sums = await Promise.all(
    containers.map(async ({ logDir }) => Number(await readFile(`${logDir}/stdout`, 'utf8'))),
  );
  console.log(`${sums.join(' + ')} = ${sums.reduce((total, sum) => total + sum)}`);
} finally {
  await cluster.stop();
}
