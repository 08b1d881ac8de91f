// Builds the bin as bundles, because start-up is mostly loading.
import assert from 'node:assert';
import { isAscii } from 'node:buffer';
import { hash } from 'node:crypto';
import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

/** These must start fast, so each is one script, which `src/cli/code-cache.ts` runs. None imports a user's module. */
const ALONE = ['run', 'up', 'status'];

const SHARED = {
  entryPoints: ['src/cli/main.ts'],
  bundle: true,
  platform: 'node',
  target: 'node20',
  // Prefer ES builds, which can be shaken: rxjs's CommonJS build alone takes longer to load than all the rest.
  alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
  // koffi finds its native part from where it is installed. The others are large, and seldom loaded.
  external: ['koffi', 'jks-js', '@viz-js/viz', '@statelyai/inspect'],
  mainFields: ['module', 'main'],
  minifySyntax: true,
  minifyWhitespace: true,
};

const everyCommand = () =>
  build({
    ...SHARED,
    outdir: 'dist/bundles/all',
    splitting: true,
    format: 'esm',
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  });

const only = (name) => ({
  name: 'one command',
  setup: ({ onLoad }) =>
    onLoad({ filter: /cli\/commands\.ts$/ }, () => ({
      contents: `import * as command from './${name}.ts'; export const commands = { ${name}: async () => command };`,
    })),
});

async function oneCommand(name) {
  const { outputFiles } = await build({
    ...SHARED,
    plugins: [only(name)],
    write: false,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename' },
  });
  const [{ text, contents }] = outputFiles;
  assert(isAscii(contents), `${name} has a regular expression or a tagged template that is not ASCII; escape it.`);
  const source = `// ${hash('sha256', text).slice(0, 16)}\n(function (require, __filename) {${text}\n})\n`;
  await writeFile(`dist/bundles/${name}.cjs`, source);
}

const launcher = () =>
  build({
    ...SHARED,
    entryPoints: ['src/cli/launcher.ts'],
    outfile: 'dist/bin/yarnlet.js',
    format: 'cjs',
    define: { 'import.meta.dirname': '__dirname' },
    banner: { js: '#!/usr/bin/env node' },
  });

for (const directory of ['dist/bin', 'dist/bundles']) await mkdir(directory, { recursive: true });
await writeFile('dist/bin/package.json', '{ "type": "commonjs" }\n');
await Promise.all([launcher(), everyCommand(), ...ALONE.map(oneCommand)]);
await chmod('dist/bin/yarnlet.js', 0o755);
