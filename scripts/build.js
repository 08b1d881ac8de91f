// Builds dist/: the library file by file with its types, and the bin as a bundle, because start-up is mostly loading.
import { execFile } from 'node:child_process';
import { chmod, readdir, rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import { build } from 'esbuild';

await rm('dist', { recursive: true, force: true });

const library = promisify(execFile)('node_modules/.bin/tsc').catch((failure) => {
  console.error(failure.stdout);
  process.exitCode = 1;
});

const bin = build({
  entryPoints: { yarnlet: 'src/cli/main.ts' },
  outdir: 'dist/bin',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Prefer ES builds, which can be shaken: rxjs's CommonJS build alone takes longer to load than all the rest.
  alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
  mainFields: ['module', 'main'],
  minifySyntax: true,
  minifyWhitespace: true,
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
}).then(() => chmod('dist/bin/yarnlet.js', 0o755));

// Each scripts/build-*.js adds one more asset to dist/.
const assets = (await readdir('scripts'))
  .filter((name) => name.startsWith('build-'))
  .map((name) => import(`./${name}`));

await Promise.all([library, bin, ...assets]);
