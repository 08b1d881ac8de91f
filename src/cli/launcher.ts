// The bin. It is built as CommonJS, which Node starts sooner than an ES module.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runScript } from './code-cache.ts';

const [command = '', ...words] = process.argv.slice(2);
const bundles = resolve(import.meta.dirname, '../bundles');
const script = `${bundles}/${command}.cjs`;

if (/^\w+$/.test(command) && existsSync(script)) {
  // What is cached is the code that the first run used, and these flags use very different code.
  const flags = words.map((word) => word.split('=', 1)[0]);
  const first = flags.find((flag) => flag === '--help' || flag === '-h' || flag === '--connect' || flag === '--');
  runScript(script, first === undefined || first === '--' ? '' : first);
} else void import(pathToFileURL(`${bundles}/all/main.js`).href);
