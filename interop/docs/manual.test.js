// Runs every command and snippet of the README and docs/, in order, as a reader would.

import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { commandsOf, isJob, PAGES, promisedLines, runnableBlocks } from './blocks.js';
import { openPlayground } from './playground.js';

let reader;
beforeAll(async () => {
  reader = await openPlayground();
});
afterAll(() => reader?.close());

async function outputOf(script, exitCode = 0) {
  const { code, stdout, stderr } = await reader.shell(script);
  expect(code, `${script}\n${stdout.slice(-4000)}\n${stderr.slice(-4000)}`).toBe(exitCode);
  return stdout;
}

/** What the snippets leave to their reader. */
const READERS_OWN = `
const load = async (path) => (await import('node:fs/promises')).access(path);
const s3 = { getObject: async () => ({ Body: { transformToWebStream: () => new Blob(['model']).stream() } }) };
class MyContainer {
  constructor(input) {
    this.inner = yarnletAdapter('container');
    this.handle({ type: 'CREATE', input });
  }
  handle = (event) => void Object.assign(this, this.inner.send(event));
  get exitStatus() {
    return this.context.exitStatus;
  }
  takeOutputs = () => this.outputs;
  close() {}
}
`;

const generated = (target) => outputOf(`yarnlet gen-tests ${target}`);

function vitest(code, exitCode) {
  reader.save('snippet.test.js', code);
  return outputOf('NO_COLOR=1 npx vitest run snippet.test.js', exitCode);
}

async function runJavaScript(code) {
  // Two kinds of snippet are parts of a file that gen-tests writes.
  if (code.startsWith('test(')) return expect(await generated('container')).toContain(code);
  if (code.startsWith('const createAdapter')) {
    const target = /yarnletAdapter\('([\w-]+)'/.exec(code)?.[1] ?? 'container';
    const file = (await generated(target)).replace(/^const createAdapter.*/m, () => READERS_OWN + code);
    const fails = code.includes('fault:');
    return expect(await vitest(file, Number(fails))).toMatch(
      fails ? /Tests +\d+ failed \| \d+ passed/ : /Tests +\d+ passed/,
    );
  }
  if (code.includes("from 'vitest'")) return vitest(code);
  const name = /^\/\/ (\S+\.mjs)\n/.exec(code)?.[1] ?? 'snippet.js';
  reader.save(name, READERS_OWN + code);
  const printed = await outputOf(`node ${name}`);
  expect(printed.split('\n')).toEqual(expect.arrayContaining(promisedLines(code)));
}

const alreadyRun = new Set();

async function runCommands(code) {
  for (const { line, script, exitCode } of commandsOf(code)) {
    // These two are how CI starts.
    if (line.startsWith('npm ci && ')) expect(readFileSync('.ci/run', 'utf8')).toContain(/&& (npm \w+)/.exec(line)[1]);
    else if (!alreadyRun.has(script)) await outputOf(script, exitCode);
    alreadyRun.add(script);
  }
}

const RUNNERS = {
  js: runJavaScript,
  ts(code) {
    reader.save('snippet.ts', code);
    const [tsc, types] = ['.bin/tsc', '@types'].map((name) => resolve('node_modules', name));
    return outputOf(`'${tsc}' --noEmit --strict --module nodenext --types node --typeRoots '${types}' snippet.ts`);
  },
  sh: runCommands,
  /** A command and what it prints. A line of `…` stands for any number of lines. */
  async console(code) {
    const [, command, shown] = /^\$ (.*)\n((?:.|\n)*)/.exec(code);
    const { stdout } = await reader.shell(command);
    for (const passage of shown.split(/^…\n/m)) expect(stdout).toContain(passage);
  },
  python(code) {
    reader.save('snippet.py', code);
    return outputOf('python snippet.py');
  },
};

// interop/secure/ runs that page, on a cluster that has Kerberos.
for (const page of PAGES.filter((name) => name !== 'docs/secure.md' && runnableBlocks(name).length > 0)) {
  describe(page, () => {
    for (const [index, { language, code }] of runnableBlocks(page).entries()) {
      if (!isJob({ code })) test(`${index + 1}. ${code.split('\n', 1)}`, () => RUNNERS[language](code));
    }
  });
}
