// Builds dist/: the library file by file with its types, and the bin as a bundle, because start-up is mostly loading.
import { execFile } from 'node:child_process';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { build } from 'esbuild';

await rm('dist', { recursive: true, force: true });

const library = promisify(execFile)('node_modules/.bin/tsc').catch((failure) => {
  console.error(failure.stdout);
  process.exitCode = 1;
});

const bundle = (name, plugins = []) =>
  build({
    entryPoints: ['src/cli/main.ts'],
    outdir: `dist/bin/${name}`,
    plugins,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // Prefer ES builds, which can be shaken: rxjs's CommonJS build alone takes longer to load than all the rest.
    alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
    // koffi finds its native part from where it is installed. Both are loaded only for a secured cluster.
    external: ['koffi', 'jks-js'],
    mainFields: ['module', 'main'],
    minifySyntax: true,
    minifyWhitespace: true,
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  });

// Code that several commands share is cut into dozens of small files. These two must start fast, so each has a bundle
// in which it is the only command.
const ALONE = ['run', 'up'];

const only = (name) => ({
  name: 'one command',
  setup: ({ onLoad }) =>
    onLoad({ filter: /cli\/commands\.ts$/ }, () => ({
      contents: `import * as command from './${name}.ts'; export const commands = { ${name}: async () => command };`,
    })),
});

const LAUNCHER = `#!/usr/bin/env node
const command = process.argv[2];
await import('./' + (${JSON.stringify(ALONE)}.includes(command) ? command : 'all') + '/main.js');
`;

const bin = Promise.all([bundle('all'), ...ALONE.map((name) => bundle(name, [only(name)]))]).then(() =>
  writeFile('dist/bin/yarnlet.js', LAUNCHER, { mode: 0o755 }),
);

// Each scripts/build-*.js adds one more asset to dist/.
const assets = (await readdir('scripts'))
  .filter((name) => name.startsWith('build-'))
  .map((name) => import(`./${name}`));

await Promise.all([library, bin, ...assets]);
