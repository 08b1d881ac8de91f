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
const rows = [];
for (const file of files) {
  console.error(`bench: ${file}`);
  const child = fork(new URL(file, import.meta.url), {
    env,
    execArgv: ['--expose-gc'],
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  child.on('message', (row) => rows.push(row));
  const [code] = await once(child, 'close');
  if (code !== 0) process.exitCode = 1;
}

if (values.json) console.log(JSON.stringify(rows, null, 2));
else console.table(rows.map((row) => ({ ...row, met: row.ratio >= row.target })));
