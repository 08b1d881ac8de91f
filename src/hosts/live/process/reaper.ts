import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** Every process of every container inherits this variable, whose value is the run's id. */
const RUN_MARKER = 'YARNLET_RUN_ID';

/** Each line wakes the shell, which costs a short container a tenth of its time, so a guarded group is listed late. */
const LIST_AFTER_MS = 50;

/**
 * Reads "+ GROUP" and "- GROUP" until its pipe closes, kills the groups that are left, and removes the scratch
 * directory. The marker finds what a list cannot: a process spawned an instant before the crash, or one that left its
 * group. A last line of "idle" says that no process was ever started.
 */
const SCRIPT = `
groups=$(awk '$1 == "+" { live[$2] = 1 } $1 == "-" { delete live[$2] } $1 == "idle" { print } END { for (group in live) print "-" group }')
if [ "$groups" != idle ]; then
  for group in $groups; do kill -s KILL -- "$group"; done
  for pass in 1 2 3; do
    marked=$(ps axeww -o pid= -o command= | awk -v run="$1" 'index($0, "${RUN_MARKER}=" run) { print $1 }')
    [ -z "$marked" ] && break
    kill -s KILL $marked
  done
fi
if [ -d "$2" ]; then chmod -R u+rwx "$2"; rm -rf "$2"; fi
`;

/** A detached shell that outlives this process, so that not even SIGKILL leaves containers or scratch files behind. */
export class Reaper {
  readonly #shell: ChildProcess;
  readonly #ended: Promise<void>;
  readonly #runId: string;
  readonly #unlisted = new Map<number, NodeJS.Timeout>();
  #idle = true;

  constructor(runId: string, scratch: string) {
    this.#runId = runId;
    this.#shell = spawn('/bin/sh', ['-c', SCRIPT, 'yarnlet-reaper', runId, scratch], {
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // It is a last resort: without it, containers still run and stop.
    this.#ended = new Promise((resolve) => this.#shell.on('error', () => resolve()).on('close', () => resolve()));
    (this.#shell.stdin as Socket | null)?.on('error', () => {}).unref();
    this.#shell.unref();
  }

  /** Clears up after a run that died, in case its own reaper died with it or has not finished. */
  static sweep(runId: string, scratch: string): Promise<void> {
    const reaper = new Reaper(runId, scratch);
    reaper.marker();
    return reaper.close();
  }

  /** The variables that make a process, and all that it starts, end with this run. */
  marker(): Record<string, string> {
    this.#idle = false;
    return { [RUN_MARKER]: this.#runId };
  }

  watch(group: number, guarded = false): void {
    const list = (): void => {
      this.#unlisted.delete(group);
      this.#shell.stdin?.write(`+ ${group}\n`);
    };
    if (guarded) this.#unlisted.set(group, setTimeout(list, LIST_AFTER_MS));
    else list();
  }

  forget(group: number): void {
    clearTimeout(this.#unlisted.get(group));
    if (!this.#unlisted.delete(group)) this.#shell.stdin?.write(`- ${group}\n`);
  }

  /** Resolves when the shell has done its work. */
  close(): Promise<void> {
    this.#shell.ref();
    this.#shell.stdin?.end(this.#idle ? 'idle\n' : '');
    return this.#ended;
  }
}
