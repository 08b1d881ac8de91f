import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { PRIVATE_FILE } from '../../../cache/disk/files.ts';
import type { ProcessRequest } from '../../../records/ports.ts';
import { findJavaHome } from './java-home.ts';
import { launchScript } from './launch-script.ts';
import type { GroupSpec } from './spawn-group.ts';

export type ProcessLaunch = ProcessRequest['launch'];
type Variables = Record<string, string | undefined>;

export interface ContainerDirectories {
  readonly work: string;
  readonly log: string;
  readonly application: string;
}

/** What a container's variables are made from, besides its launch. */
export interface Surroundings {
  readonly inherited: Readonly<Variables>;
  readonly whitelist: readonly string[];
  /** The host's own. A launch may replace them, apart from those that start with `NM_`. */
  readonly extra: Readonly<Variables>;
  /** Replaces the launch's own credentials file. */
  readonly credentials: string | undefined;
  /** Marks every process that the containers start. */
  readonly marker: Readonly<Variables>;
}

const TOKENS = 'container_tokens';
const SCRIPT = 'launch_container.sh';

/** Makes way for another run's files. */
export function removeInvocation({ work }: ContainerDirectories): void {
  for (const name of [TOKENS, SCRIPT]) rmSync(`${work}/${name}`, { force: true });
}

/** Says what to spawn for a launch, and writes the files that it needs in its working directory. */
export function prepareInvocation(
  { container, user, spec }: ProcessLaunch,
  directories: ContainerDirectories,
  { inherited, whitelist, extra, credentials = spec.credentials, marker }: Surroundings,
): GroupSpec {
  const place = { workDir: directories.work, stdout: `${directories.log}/stdout`, stderr: `${directories.log}/stderr` };
  const { command, environment = {} } = spec;
  const fixed: Variables = {
    NM_HOST: container.host,
    NM_PORT: '0',
    NM_HTTP_PORT: '0',
    ...Object.fromEntries(Object.entries(extra).filter(([name]) => name.startsWith('NM_'))),
    CONTAINER_ID: container.id,
    LOCAL_DIRS: directories.application,
    LOCAL_USER_DIRS: dirname(directories.application),
    LOG_DIRS: directories.log,
    PWD: directories.work,
    USER: user,
    LOGNAME: user,
    ...marker,
  };
  if (credentials) {
    fixed.HADOOP_TOKEN_FILE_LOCATION = `${directories.work}/${TOKENS}`;
    writeFileSync(fixed.HADOOP_TOKEN_FILE_LOCATION, Buffer.from(credentials, 'base64'), NEW_PRIVATE_FILE);
  }
  if (command.kind === 'exec') {
    const [program = '', ...args] = command.argv;
    return { ...place, program, args, env: Object.assign({}, inherited, extra, environment, fixed) };
  }
  const own = Object.fromEntries(Object.entries(environment).filter(([name]) => !Object.hasOwn(fixed, name)));
  const script = `${directories.work}/${SCRIPT}`;
  writeFileSync(script, launchScript(command.commands, own, directories.log), NEW_PRIVATE_FILE);
  // Clients point java.io.tmpdir here.
  mkdirSync(`${directories.work}/tmp`, { recursive: true });
  const passed = Object.fromEntries(whitelist.map((name) => [name, inherited[name]]));
  const env: Variables = { HOME: homedir(), MALLOC_ARENA_MAX: '4', ...passed, ...extra, ...fixed };
  env.JAVA_HOME ||= findJavaHome(inherited.PATH);
  return { ...place, program: '/bin/bash', args: [script], env };
}

/** Exclusive, so that a link of the same name is never written through. */
const NEW_PRIVATE_FILE = { flag: 'wx', mode: PRIVATE_FILE };
