import { readdirSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

const api = new URL('../../src/api/', import.meta.url);
const COMMENT = /\/\*\*.*?\*\/|^\/\/.*?$/gms;
const RE_EXPORT = /^export (type )?(\{[\w\s,]*\}|\*( as \w+)?) from '\.\.\/[\w/-]+\.ts';$/gm;

test.each(readdirSync(api))('api/%s only re-exports', (name) => {
  const source = readFileSync(new URL(name, api), 'utf8');
  expect(source).toMatch(RE_EXPORT);
  expect(source.replace(COMMENT, '').replace(RE_EXPORT, '').trim()).toBe('');
});

test.each(['api/index.ts', 'api/cache.ts', 'cli/run.ts', 'cli/up.ts'])('%s starts without valibot', async (entry) => {
  const options = { bundle: true, write: false, metafile: true, packages: 'external', platform: 'node', format: 'esm' };
  const { inputs } = (await build({ entryPoints: [`src/${entry}`], ...options })).metafile;
  const loaded = new Set([`src/${entry}`]);
  for (const file of loaded) {
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === 'import-statement') loaded.add(path);
  }
  expect(loaded).toContain('xstate');
  expect(loaded).not.toContain('valibot');
});
