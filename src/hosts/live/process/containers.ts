import { existsSync, mkdirSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Completion, ExitStatus } from '../../../records/container.ts';
import { InputError } from '../../../records/errors.ts';
import type { ContainerId } from '../../../records/ids.ts';
import type { ProcessAnswer } from '../../../records/ports.ts';
import { codeOf, PRIVATE_DIRECTORY, reasonOf } from '../disk/files.ts';
import { DownloadError } from '../download/failure.ts';
import type { PortCall } from '../live-system.ts';
import { logTail } from '../log-tail.ts';
import { type ContainerDirectories, type ProcessLaunch, prepareInvocation, type Surroundings } from './invocation.ts';
import { makeLinks } from './links.ts';
import type { MemoryMonitor } from './memory-monitor.ts';
import { endGroup, sendSignal } from './process-group.ts';
import type { Reaper } from './reaper.ts';
import type { GroupSpec } from './spawn-group.ts';
import type { Spawner } from './spawner.ts';
import type { WorkDirectories } from './work-directories.ts';

const STDERR_TAIL_LINES = 40;

type Ending = Omit<Completion, 'id'>;

export interface ContainerSettings {
  readonly killDelayMs: number;
  readonly workDirectories: WorkDirectories;
  readonly spawner: Spawner;
  readonly reaper: Reaper;
  readonly memory: MemoryMonitor | undefined;
  readonly directories: (launch: ProcessLaunch) => ContainerDirectories;
  readonly surroundings: (launch: ProcessLaunch) => Surroundings;
  /** Calls `run` with the paths to link, which are whole when it starts and stay on disk until it ends. */
  readonly withCopies: <Result>(
    launch: ProcessLaunch,
    signal: AbortSignal,
    run: (links: ProcessLaunch['links']) => Promise<Result>,
  ) => Promise<Result>;
}

/** Runs each container as a process group with a working directory of its own. */
export class Containers {
  readonly #settings: ContainerSettings;
  #lastTurn: Promise<void> = Promise.resolve();
  readonly #groups = new Map<ContainerId, number>();

  constructor(settings: ContainerSettings) {
    this.#settings = settings;
  }

  /** The containers whose processes are running. */
  get count(): number {
    return this.#groups.size;
  }

  signal(id: ContainerId, signal: NodeJS.Signals): boolean {
    const group = this.#groups.get(id);
    if (group === undefined) return false;
    // As in Hadoop, only the leader is asked for a thread dump: the signal would kill its helpers.
    return signal === 'SIGQUIT' ? sendSignal(group, signal) : sendSignal(-group, signal);
  }

  async run(launch: ProcessLaunch, call: PortCall): Promise<void> {
    const directories = this.#settings.directories(launch);
    const ending = await this.#settings
      .withCopies(launch, call.signal, (links) => this.#run({ ...launch, links }, directories, call))
      .catch(
        (failure): Ending => ({ exitStatus: ExitStatus.INVALID, diagnostics: whyNotStarted(failure, call.signal) }),
      );
    call.answer<ProcessAnswer>({ type: 'PROCESS_EXITED', containerId: launch.container.id, ...ending });
    // After the answer, so that the next container need not wait for the disk.
    await this.#settings.workDirectories.clear(directories);
  }

  async #run(launch: ProcessLaunch, directories: ContainerDirectories, call: PortCall): Promise<Ending> {
    // Preparing and spawning block, so each container takes a turn of the event loop to itself.
    this.#lastTurn = this.#lastTurn.then(() => setImmediate());
    await this.#lastTurn;
    call.signal.throwIfAborted();
    const isShell = launch.spec.command.kind === 'shell';
    mkdirSync(directories.log, { recursive: true, mode: PRIVATE_DIRECTORY });
    this.#settings.workDirectories.make(directories);
    makeLinks(directories.work, launch.links, isShell);
    const spec = prepareInvocation(launch, directories, this.#settings.surroundings(launch));
    const ending = await this.#supervise(spec, launch, call);
    if (!isShell || ending.exitStatus <= 0 || call.signal.aborted) return ending;
    // Hadoop's clients show the diagnostics, and nothing else of a container that failed.
    const tail = await logTail(`${directories.log}/stderr`, STDERR_TAIL_LINES).catch(() => '');
    return tail ? { ...ending, diagnostics: `${ending.diagnostics}\nThe end of its stderr:\n${tail}` } : ending;
  }

  async #supervise(spec: GroupSpec, { container }: ProcessLaunch, call: PortCall): Promise<Ending> {
    const { spawner, reaper, memory, killDelayMs } = this.#settings;
    const { group, guarded, exited } = await start(spawner, spec);
    const limitMb = container.resource.memory;
    let overLimit: Ending | undefined;
    let ending: Promise<void> | undefined;
    const end = (): Promise<void> => {
      ending ??= endGroup(group, killDelayMs);
      return ending;
    };
    reaper.watch(group, guarded);
    memory?.watch(group, {
      limitMb,
      onExceeded(usedMb) {
        const diagnostics = `Container ${container.id} is running beyond its physical memory limit: ${usedMb} MB of ${limitMb} MB physical memory used. It was killed; ask for more memory.`;
        overLimit ??= { exitStatus: ExitStatus.KILLED_EXCEEDED_PMEM, diagnostics };
        void end();
      },
    });
    call.signal.addEventListener('abort', end);
    this.#groups.set(container.id, group);
    call.answer<ProcessAnswer>({ type: 'PROCESS_STARTED', containerId: container.id });
    if (call.signal.aborted) void end();
    const own = await exited;
    memory?.forget(group);
    await end();
    reaper.forget(group);
    this.#groups.delete(container.id);
    return overLimit ?? own;
  }
}

function start(
  spawner: Spawner,
  spec: GroupSpec,
): Promise<{ group: number; guarded?: boolean; exited: Promise<Ending> }> {
  return new Promise((started, failed) => {
    let onExit: (ending: Ending) => void;
    const exited = new Promise<Ending>((resolve) => {
      onExit = resolve;
    });
    spawner.spawn(spec, (event) => {
      if (event.type === 'started') started({ group: event.group, guarded: event.guarded, exited });
      else if (event.type === 'exited') onExit(endingOf(event.code, event.signal));
      else {
        const reason = whyNotRun(Object.assign(new Error(), event), spec);
        failed(new InputError(`Cannot run ${JSON.stringify(spec.program)}: ${reason}.`));
      }
    });
  });
}

function endingOf(code: number | null, signal: NodeJS.Signals | null): Ending {
  if (signal)
    return { exitStatus: 128 + constants.signals[signal], diagnostics: `The process was killed by ${signal}.` };
  return { exitStatus: code ?? 0, diagnostics: code ? `The process ended with exit code ${code}.` : '' };
}

function whyNotStarted(failure: unknown, signal: AbortSignal): string {
  if (signal.aborted) return 'The container was stopped before it started.';
  const isWorded = failure instanceof InputError || failure instanceof DownloadError;
  return isWorded ? failure.message : `Cannot prepare the container: ${reasonOf(failure)}.`;
}

function whyNotRun(failure: unknown, { program, env, workDir }: GroupSpec): string {
  if (program === '') return 'the command is empty';
  switch (codeOf(failure)) {
    case 'EACCES': {
      // A directory on the path that this user may not search gives the same error, whatever it holds.
      const isThere = (env.PATH ?? '').split(':').some((place) => existsSync(resolve(workDir, place, program)));
      return isThere || program.includes('/') ? 'it is not executable (permission denied)' : 'command not found';
    }
    case 'E2BIG':
      return 'its arguments and environment are too long';
    case 'ERR_INVALID_ARG_VALUE':
      return 'an argument or a variable holds a NUL character';
    case 'ENOENT':
      if (!program.includes('/')) return 'command not found';
      if (existsSync(resolve(workDir, program)))
        return 'the interpreter on its #! line was not found, or that line ends in CRLF';
      return program.startsWith('/')
        ? 'command not found'
        : "command not found in the container's own working directory. Send it as a file, or give its absolute path";
    default:
      return reasonOf(failure);
  }
}
