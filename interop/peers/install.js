// Installs the pinned peers into an ignored cache. It is the suite's global set-up, and also runs on its own.
import { execFile } from 'node:child_process';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const run = promisify(execFile);
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export const cacheDir = resolve(process.env.YARNLET_INTEROP_CACHE ?? here('../../.cache/interop'));

/** The Hadoop release that the suite runs against. `YARNLET_HADOOP` picks the other one. */
export const hadoopVersion = process.env.YARNLET_HADOOP ?? '3.4.2';

/** Fills `<cache>/<name>` afresh, unless it was last filled from the same pins, and gives its path. */
export async function installOnce(name, pinsFile, fill) {
  const directory = join(cacheDir, name);
  const stamp = join(directory, 'installed-from');
  const pins = await readFile(pinsFile, 'utf8');
  if (pins === (await readFile(stamp, 'utf8').catch(() => undefined))) return directory;
  console.error(`interop: installing ${directory}`);
  await rm(directory, { recursive: true, force: true });
  await fill(directory, pinsFile);
  await writeFile(stamp, pins);
  return directory;
}

/** A directory of the jars that a pom depends on. */
export const installJars = (name, pom, flags = []) =>
  installOnce(name, pom, (directory) =>
    run('mvn', [
      ...['--quiet', '--batch-mode', '--file', pom, ...flags],
      'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies',
      ...['-DincludeScope=runtime', `-DoutputDirectory=${directory}`],
    ]),
  );

/** A virtual environment with the packages that a requirements file names. */
export const installPython = (name, requirements) =>
  installOnce(name, requirements, async (directory) => {
    await run('python3', ['-m', 'venv', directory]);
    await run(join(directory, 'bin/pip'), ['install', '--quiet', '--requirement', requirements]);
  });

export const installHadoop = (version) =>
  installJars(`hadoop-${version}`, here('pom.xml'), [`-Dhadoop.version=${version}`]);

export default async function install() {
  await mkdir(cacheDir, { recursive: true });
  await Promise.all([installPython('venv', here('requirements.txt')), installHadoop(hadoopVersion)]);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await install();
