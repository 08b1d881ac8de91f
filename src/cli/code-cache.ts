// Compiling is a third of a short command. Node has a compile cache of its own only from Node 22 on.
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { ifPossible } from '../cache/disk/files.ts';

/** The first line of a script is a comment that holds its digest. */
const digestOf = (source: string): string => source.slice('// '.length, source.indexOf('\n'));

function store(script: Script, path: string): void {
  accessSync(dirname(path), constants.W_OK);
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, script.createCachedData(), { flag: 'wx', flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Runs a bundle whose value is a function of `require` and its own path. V8's code for it is kept beside it, and so can
 * be changed only by those who could change the bundle. The first run of each `use` that succeeds makes that code.
 */
export function runScript(filename: string, use: string): void {
  // A bundle is ASCII, and in this way it is neither decoded nor copied into the heap.
  const source = readFileSync(filename).toString('latin1');
  // V8 itself compares only the length of the source.
  const path = `${filename}${use}.${digestOf(source)}-${process.version}-${process.arch}.cache`;
  const cachedData = ifPossible(() => readFileSync(path));
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    process.once('exit', (code) => code === 0 && ifPossible(() => store(script, path)));
  }
  script.runInThisContext()(createRequire(filename), filename);
}
