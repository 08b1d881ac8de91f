import { mkdirSync } from 'node:fs';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { PRIVATE_DIRECTORY } from '../../../cache/disk/files.ts';
import { ExitStatus } from '../../../records/container.ts';
import type { ContainerId } from '../../../records/ids.ts';
import type { ProcessAnswer } from '../../../records/ports.ts';
import { InputError } from '../../../runtime/errors.ts';
import type { ApplicationIo } from '../io/application-io.ts';
import { watchLogSize } from '../io/kept-logs.ts';
import { LEFT_RUNNING } from '../io/task-limits.ts';
import type { PortCall } from '../live-system.ts';
import { logTail } from '../log-files.ts';
import type { NodeCopies } from '../node-copies.ts';
import { type Ending, endingOf, whyNotRun, whyNotStarted } from './endings.ts';
import {
  type ContainerDirectories,
  type ProcessLaunch,
  prepareInvocation,
  removeInvocation,
  type Surroundings,
} from './invocation.ts';
import { makeLinks } from './links.ts';
import type { MemoryMonitor } from './memory-monitor.ts';
import type { Pipes } from './pipes.ts';
import { emptiesWithin, endGroup, sendSignal } from './process-group.ts';
import type { Reaper } from './reaper.ts';
import type { GroupSpec } from './spawn-group.ts';
import type { Spawner } from './spawner.ts';
import { TaskContainer } from './task-container.ts';
import type { WorkDirectories } from './work-directories.ts';

const STDERR_TAIL_LINES = 40;
/** How long a task's other processes may outlive its first: a `tee` or a `gzip` that it wrote to has yet to finish. */
const LINGER_MS = 2000;

export interface ContainerSettings {
  readonly killDelayMs: number;
  readonly workDirectories: WorkDirectories;
  readonly spawner: Spawner;
  readonly reaper: Reaper;
  readonly pipes: Pipes;
  /** Whether the user named the log directory, and so asked for logs of any size. */
  readonly keepsAllLogs: boolean;
  /** Undefined for a Hadoop client's container, which works in scratch space and writes its own logs. */
  readonly ioOf: (launch: ProcessLaunch) => ApplicationIo | undefined;
  readonly memory: MemoryMonitor | undefined;
  readonly directories: (launch: ProcessLaunch) => ContainerDirectories;
  readonly surroundings: (launch: ProcessLaunch) => Surroundings;
  readonly copies: NodeCopies;
}

/** Runs each container as a process group with a working directory of its own. */
export class Containers {
  readonly #settings: ContainerSettings;
  #lastTurn: Promise<void> = Promise.resolve();
  readonly #groups = new Map<ContainerId, number>();
  readonly #memoryLimits = new Map<ContainerId, { mb: number }>();

  constructor(settings: ContainerSettings) {
    this.#settings = settings;
  }

  /** The containers whose processes are running. */
  get count(): number {
    return this.#groups.size;
  }

  signal(id: ContainerId, signal: NodeJS.Signals): boolean {
    const group = this.#groups.get(id);
    // To the whole group, as in Hadoop: the leader is a shell, and the JVM that should dump its threads is its child.
    return group !== undefined && sendSignal(-group, signal);
  }

  resize(id: ContainerId, memoryMb: number): void {
    const limit = this.#memoryLimits.get(id);
    if (limit) limit.mb = memoryMb;
  }

  async run(launch: ProcessLaunch, call: PortCall): Promise<void> {
    const { container, spec, relaunch } = launch;
    this.#memoryLimits.set(container.id, { mb: container.resource.memory });
    const directories = this.#settings.directories(launch);
    const io = this.#settings.ioOf(launch);
    const ending = await this.#settings.copies
      .use(launch, call.signal, async (links, isIntact) => {
        if (relaunch) await setTimeout(spec.retry?.intervalMs, undefined, { signal: call.signal });
        // Preparing and spawning block, so each container takes a turn of the event loop to itself.
        this.#lastTurn = this.#lastTurn.then(() => setImmediate());
        await this.#lastTurn;
        call.signal.throwIfAborted();
        if (!io) return this.#runInScratch({ ...launch, links }, directories, call);
        const task = new TaskContainer({ ...launch, links }, io);
        return this.#runTask(task, launch, directories, call).finally(() => task.close(isIntact));
      })
      .catch(
        (failure): Ending => ({ exitStatus: ExitStatus.INVALID, diagnostics: whyNotStarted(failure, call.signal) }),
      );
    this.#memoryLimits.delete(container.id);
    call.answer<ProcessAnswer>({ type: 'PROCESS_EXITED', containerId: container.id, ...ending });
    // It may run again. If it does not, its directory goes with its application's.
    if (spec.retry && ending.exitStatus > 0) return;
    // After the answer, so that the next container need not wait for the disk.
    if (!io) await this.#settings.workDirectories.clear(directories);
  }

  async #runTask(
    task: TaskContainer,
    launch: ProcessLaunch,
    scratch: ContainerDirectories,
    call: PortCall,
  ): Promise<Ending> {
    const directories = await task.makeDirectories(scratch, call.signal);
    const stdio = await task.openPipes(this.#settings.pipes);
    call.signal.throwIfAborted();
    const spec = prepareInvocation(launch, directories, this.#settings.surroundings(launch));
    return this.#supervise({ ...spec, ...stdio }, launch, call, task);
  }

  async #runInScratch(launch: ProcessLaunch, directories: ContainerDirectories, call: PortCall): Promise<Ending> {
    const isShell = launch.spec.command.kind === 'shell';
    mkdirSync(directories.log, { recursive: true, mode: PRIVATE_DIRECTORY });
    if (launch.relaunch) removeInvocation(directories);
    else this.#settings.workDirectories.make(directories);
    makeLinks(directories.work, launch.links, isShell, launch.relaunch);
    const spec = prepareInvocation(launch, directories, this.#settings.surroundings(launch));
    const ending = await this.#supervise(spec, launch, call);
    if (!isShell || ending.exitStatus <= 0 || call.signal.aborted) return ending;
    // Hadoop's clients show the diagnostics, and nothing else of a container that failed.
    const tail = await logTail(spec.stderr, STDERR_TAIL_LINES).catch(() => '');
    return tail ? { ...ending, diagnostics: `${ending.diagnostics}\nThe end of its stderr:\n${tail}` } : ending;
  }

  async #supervise(spec: GroupSpec, launch: ProcessLaunch, call: PortCall, task?: TaskContainer): Promise<Ending> {
    const { spawner, reaper, killDelayMs } = this.#settings;
    const { container } = launch;
    const { group, guarded, exited } = await start(spawner, spec);
    task?.started();
    let overLimit: Ending | undefined;
    let ending: Promise<void> | undefined;
    const end = (): Promise<void> => {
      ending ??= endGroup(group, killDelayMs);
      return ending;
    };
    reaper.watch(group, guarded);
    const stopWatching = this.#watchLimits(group, launch, (breach) => {
      overLimit ??= breach;
      void end();
    });
    call.signal.addEventListener('abort', end);
    this.#groups.set(container.id, group);
    call.answer<ProcessAnswer>({ type: 'PROCESS_STARTED', containerId: container.id });
    if (call.signal.aborted) void end();
    const own = await exited;
    const isEmpty = task && !ending && (await emptiesWithin(group, LINGER_MS));
    if (!isEmpty && !ending) task?.addDiagnostics(LEFT_RUNNING);
    stopWatching();
    if (!isEmpty) await end();
    call.signal.removeEventListener('abort', end);
    reaper.forget(group);
    this.#groups.delete(container.id);
    return overLimit ?? own;
  }

  /** Gives the way to stop watching. */
  #watchLimits(group: number, launch: ProcessLaunch, onBreach: (ending: Ending) => void): () => void {
    const { memory, keepsAllLogs, directories, ioOf } = this.#settings;
    const { container, spec } = launch;
    const limit = this.#memoryLimits.get(container.id) ?? { mb: container.resource.memory };
    memory?.watch(group, {
      limit,
      // A job of ours that came by `--connect` has this variable too.
      sharedCountsOnce: ioOf(launch) !== undefined || spec.environment?.YARNLET_TASK_INDEX !== undefined,
      onExceeded(usedMb) {
        const diagnostics = `Container ${container.id} is running beyond its physical memory limit: ${usedMb} MB of ${limit.mb} MB physical memory used. It was killed; ask for more memory.`;
        onBreach({ exitStatus: ExitStatus.KILLED_EXCEEDED_PMEM, diagnostics });
      },
    });
    const stopWatchingLogs = keepsAllLogs
      ? undefined
      : watchLogSize(directories(launch).log, (limitGb) => {
          const diagnostics = `Container ${container.id} wrote more than ${limitGb} GB in its log directory, and was killed. For logs of any size, name their directory (--logs, logDir).`;
          onBreach({ exitStatus: ExitStatus.KILLED_FOR_EXCESS_LOGS, diagnostics });
        });
    return () => {
      memory?.forget(group);
      stopWatchingLogs?.();
    };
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
