// Runs each bench/*.bench.js in a process of its own. Arguments other than --json pick files by name.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({ options: { json: { type: 'boolean' } }, allowPositionals: true });
const files = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.bench.js'))
  .filter((file) => positionals.length === 0 || positionals.includes(file.replace('.bench.js', '')));

// This variable doubles Node's own start-up, which would flatter every ratio against it.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
// The newest release, or where Hadoop runs containers, the newest for which its native library can be had.
const hadoopFor = (file) => (file === 'mini-cluster.bench.js' ? '3.4.3' : '3.5.0');
const rows = [];
for (const file of files) {
  console.error(`bench: ${file}, ${Math.round(performance.now() / 1000)} s in`);
  const child = fork(new URL(file, import.meta.url), {
    env: { YARNLET_HADOOP: hadoopFor(file), ...env },
    execArgv: ['--expose-gc'],
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  child.on('message', (row) => rows.push(row));
  const [code] = await once(child, 'close');
  if (code !== 0) process.exitCode = 1;
}

if (values.json) console.log(JSON.stringify(rows, null, 2));
else console.table(rows.map((row) => ({ ...row, met: row.ratio >= row.target })));
