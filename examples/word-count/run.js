// Counts the words of a text in four containers on two nodes, and adds up what they found.
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { createCluster } from 'yarnlet';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const cluster = await createCluster({ nodes: 2 });
try {
  const job = cluster.submit({
    name: 'word count',
    count: 4,
    command: [process.execPath, 'count.mjs', 'text.md'],
    // Each node copies these once, and links them into its containers' working directories.
    files: [here('count.mjs'), { source: here('../../docs/architecture.md'), name: 'text.md' }],
  });
  job.tasks$.subscribe(({ type, index, node }) => console.log(`task ${index} ${type} on ${node}`));
  const { id, finalStatus, diagnostics, containers } = await job;
  if (finalStatus !== 'SUCCEEDED') throw new Error(diagnostics);

  const totals = new Map();
  for (const { logDir } of containers) {
    for (const [word, count] of JSON.parse(await readFile(`${logDir}/stdout`, 'utf8'))) {
      totals.set(word, (totals.get(word) ?? 0) + count);
    }
  }
  console.log('\nThe commonest long words in docs/architecture.md:');
  for (const [word, count] of [...totals].sort((a, b) => b[1] - a[1]).slice(0, 5)) {
    console.log(`${String(count).padStart(5)}  ${word}`);
  }
  console.log(`\n${id} ${finalStatus}\nLogs: ${cluster.logRoot}/${id}`);
} finally {
  await cluster.stop();
}
