// Any filesystem that an application's own Hadoop jars can read, by one JVM for all of that application's files.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { unlessAborted } from '../../cache/abort.ts';
import { PRIVATE_DIRECTORY } from '../../cache/disk/files.ts';
import type { FileStatus, FileSystem } from '../../cache/download/filesystem.ts';
import { type ProcessLaunch, prepareInvocation, type Surroundings } from '../../hosts/live/process/invocation.ts';
import { makeLinks } from '../../hosts/live/process/links.ts';
import { sendSignal } from '../../hosts/live/process/process-group.ts';
import { escapedPath } from '../../records/local-resource.ts';

const MAIN = 'FileSystemReader';
const JAVA = '$JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
const OUTPUT_KEPT = 2000;

/** The class path that a launch gives Java, in the words of its shell. */
export function classPathOf({ spec: { command, environment } }: ProcessLaunch): string {
  const words = command.kind === 'shell' ? command.commands.join(' ') : '';
  const named = /\s-(?:cp|classpath)\s+["']?([^\s"']+)/.exec(words)?.[1];
  return [named, environment?.CLASSPATH].filter(Boolean).join(':');
}

function statusOf(word: string): FileStatus {
  const [name = '', isDirectory, ...numbers] = word.split(',');
  const [length = 0, modifiedAt = 0, permission = 0] = numbers.map(Number);
  return { name: decodeURIComponent(name), isDirectory: isDirectory === 'true', length, modifiedAt, permission };
}

/** A JVM that is started as one of the application's containers would be: with its variables, tokens and `links`. */
export class ApplicationJars {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #directory: string;
  readonly #waiting = new Map<string, (words: string[]) => void>();
  /** Gives the end of what it printed. */
  readonly #ended: Promise<string>;
  #requests = 0;

  constructor(launch: ProcessLaunch, directory: string, surroundings: Surroundings) {
    this.#directory = directory;
    const work = `${directory}/work`;
    mkdirSync(work, PRIVATE_DIRECTORY);
    makeLinks(work, launch.links, true);
    copyFileSync(
      createRequire(import.meta.url).resolve(`#dist/client/filesystems/${MAIN}.java`),
      `${directory}/${MAIN}.java`,
    );
    const { HADOOP_CLASSPATH, CLASSPATH } = surroundings.inherited;
    const classPath = [directory, classPathOf(launch), '$HADOOP_CONF_DIR', HADOOP_CLASSPATH, CLASSPATH];
    const environment = { ...launch.spec.environment, CLASSPATH: classPath.filter(Boolean).join(':') };
    // Java 8 has its compiler in tools.jar, and later ones in a module. Only the launcher expands a wildcard.
    const compile = `${JAVA} -cp $JAVA_HOME/lib/tools.jar:\\"\\$CLASSPATH\\" com.sun.tools.javac.Main -proc:none -nowarn`;
    const commands = [`${compile} ${directory}/${MAIN}.java >&2 && exec ${JAVA} ${MAIN}`];
    const spec = { ...launch.spec, environment, command: { kind: 'shell', commands } } as const;
    const directories = { work, log: directory, application: directory };
    const { program, args, env } = prepareInvocation({ ...launch, spec }, directories, surroundings);
    this.#child = spawn(program, args, { cwd: work, env, detached: true });
    let output = '';
    this.#child.stdin.on('error', () => {});
    this.#child.stderr.on('data', (chunk) => {
      output = (output + chunk).slice(-OUTPUT_KEPT);
    });
    createInterface(this.#child.stdout).on('line', (line) => {
      const [id = '', ...words] = line.split(' ');
      this.#waiting.get(id)?.(words);
    });
    this.#ended = once(this.#child, 'close').then(() => output.trim(), String);
  }

  fileSystem(url: string, signal: AbortSignal): FileSystem {
    const root = /^[^:]*:(\/\/[^/]*)?/.exec(url)?.[0];
    const ask = (operation: string, path: string, file = '') =>
      this.#ask([operation, root + escapedPath(path), file], signal);
    return {
      stat: async (path) => statusOf((await ask('stat', path))[0] ?? ''),
      list: async (path) => (await ask('list', path)).map(statusOf),
      open: async (path) => {
        const file = `${this.#directory}/content-${++this.#requests}`;
        try {
          await ask('read', path, file);
          return (await open(file)).createReadStream();
        } finally {
          await rm(file, { force: true });
        }
      },
    };
  }

  async close(): Promise<void> {
    const { pid, exitCode, signalCode } = this.#child;
    if (pid !== undefined && exitCode === null && signalCode === null) sendSignal(-pid, 'SIGKILL');
    await this.#ended;
  }

  async #ask(request: string[], signal: AbortSignal): Promise<string[]> {
    const id = String(++this.#requests);
    const answered = new Promise<string[]>((resolve) => this.#waiting.set(id, resolve));
    this.#child.stdin.write(`${[id, ...request].map(encodeURIComponent).join(' ')}\n`);
    const answer = await unlessAborted(Promise.race([answered, this.#ended]), signal).finally(() =>
      this.#waiting.delete(id),
    );
    if (typeof answer === 'string') {
      const why = /package org\.apache\.hadoop|cannot find symbol/.test(answer)
        ? "the container's CLASSPATH has none. Add them there, or to HADOOP_CLASSPATH when the cluster starts"
        : `their JVM ended: ${answer}`;
      throw new Error(`it needs the application's own Hadoop jars, and ${why}`);
    }
    const [outcome, ...words] = answer;
    if (outcome !== 'ok') throw new Error(decodeURIComponent(words[0] ?? ''));
    return words;
  }
}
