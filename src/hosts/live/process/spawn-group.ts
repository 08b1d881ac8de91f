import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { PRIVATE_FILE } from '../disk/files.ts';

/** All that is needed to spawn a container's first process. */
export interface GroupSpec {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly workDir: string;
  readonly logDir: string;
}

/** `started` and then `exited`, or `failed` alone. It is plain data, because it may cross between processes. */
export type GroupEvent =
  /** A `guarded` group is killed by its own parent if this process dies. */
  | { readonly type: 'started'; readonly group: number; readonly guarded?: boolean }
  | { readonly type: 'exited'; readonly code: number | null; readonly signal: NodeJS.Signals | null }
  | { readonly type: 'failed'; readonly code?: string; readonly errno?: number; readonly message: string };

/** Spawns a process as the leader of a new group, with its output in the log directory. */
export function spawnGroup(
  { program, args, env, workDir, logDir }: GroupSpec,
  tell: (event: GroupEvent) => void,
): void {
  const fail = ({ code, errno, message }: NodeJS.ErrnoException): void =>
    tell({ type: 'failed', code, errno, message });
  const outputs: number[] = [];
  try {
    for (const name of ['stdout', 'stderr']) outputs.push(openSync(`${logDir}/${name}`, 'a', PRIVATE_FILE));
    const child = spawn(program, args, { cwd: workDir, env, detached: true, stdio: ['ignore', ...outputs] });
    child.on('error', fail);
    if (child.pid === undefined) return;
    child.on('exit', (code, signal) => tell({ type: 'exited', code, signal }));
    tell({ type: 'started', group: child.pid });
  } catch (failure) {
    fail(failure as NodeJS.ErrnoException);
  } finally {
    for (const fd of outputs) closeSync(fd);
  }
}
