// Installs the pinned peers into an ignored cache. It is the suite's global set-up, and also runs on its own.
import { execFile } from 'node:child_process';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const run = promisify(execFile);
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export const cacheDir = resolve(process.env.YARNLET_INTEROP_CACHE ?? here('../../.cache/interop'));

/** Fills `<cache>/<name>` afresh, unless it was last filled from the same pins. */
async function installOnce(name, pinsFile, fill) {
  const directory = join(cacheDir, name);
  const stamp = join(directory, 'installed-from');
  const pins = await readFile(pinsFile, 'utf8');
  if (pins === (await readFile(stamp, 'utf8').catch(() => undefined))) return;
  console.error(`interop: installing ${directory}`);
  await rm(directory, { recursive: true, force: true });
  await fill(directory, pinsFile);
  await writeFile(stamp, pins);
}

export default async function install() {
  await mkdir(cacheDir, { recursive: true });
  await Promise.all([
    installOnce('venv', here('requirements.txt'), async (directory, requirements) => {
      await run('python3', ['-m', 'venv', directory]);
      await run(join(directory, 'bin/pip'), ['install', '--quiet', '--requirement', requirements]);
    }),
    installOnce('hadoop', here('pom.xml'), (directory, pom) =>
      run('mvn', [
        ...['--quiet', '--batch-mode', '--file', pom],
        'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies',
        ...['-DincludeScope=runtime', `-DoutputDirectory=${directory}`],
      ]),
    ),
  ]);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await install();
