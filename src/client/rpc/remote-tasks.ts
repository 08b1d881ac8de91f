import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../../cache/disk/files.ts';
import type { ApplicationIo } from '../../hosts/live/io/application-io.ts';
import { type Completion, ExitStatus } from '../../records/container.ts';
import type { ContainerId } from '../../records/ids.ts';
import type { ExecCommand, LaunchSpec } from '../../records/launch.ts';
import type { StartReply } from '../../records/node-manager-messages.ts';
import { messageOf } from '../../runtime/errors.ts';
import type { InputPlan, InputRelay } from './input-relay.ts';
import type { JobTokens } from './job-tokens.ts';
import { LogReader } from './log-reader.ts';
import type { NodeGateway } from './node-gateway.ts';
import type { RemoteSettings } from './settings.ts';
import type { Staging } from './staging.ts';
import { taskLaunch } from './task-launch.ts';
import { TaskOutput } from './task-output.ts';

const POLL_MS = 1000;
const INPUT_POLL_MS = 100;
/** For the output of a container that did not exit by itself. Its node may be gone, and no success depends on it. */
const LAST_TRY_MS = 3000;

export interface RemoteTasksOptions {
  readonly settings: RemoteSettings;
  readonly nodes: NodeGateway;
  readonly staging: Staging;
  readonly tokens: JobTokens;
  readonly io: ApplicationIo;
  readonly input: InputRelay | undefined;
}

interface RemoteTask {
  readonly output: TaskOutput;
  readonly ended: AbortController;
  finishing?: Promise<void>;
}

/** One attempt's tasks on another cluster: it starts each, sends it our input, and brings back what it writes. */
export class RemoteTasks {
  readonly #options: RemoteTasksOptions;
  readonly #reader: LogReader;
  readonly #webAddresses = new Map<ContainerId, string>();
  readonly #tasks = new Map<ContainerId, RemoteTask>();
  readonly #timer = setInterval(() => this.#poll(), POLL_MS).unref();

  constructor(options: RemoteTasksOptions) {
    this.#options = options;
    this.#reader = new LogReader(options.settings);
  }

  expect(id: ContainerId, httpAddress: string): void {
    this.#webAddresses.set(id, httpAddress);
  }

  async start(containerId: ContainerId, spec: LaunchSpec<ExecCommand>): Promise<StartReply> {
    const { nodes, staging, tokens, io } = this.#options;
    try {
      const input = await this.#options.input?.plan();
      // They join the launch only here, past the actors, whose messages are shown on pages and in traces.
      const credentials = await tokens.forContainer(staging.filesystems);
      const httpAddress = this.#webAddresses.get(containerId);
      if (httpAddress === undefined || this.#tasks.has(containerId))
        throw new Error('It has been started, or has ended.');
      const output = new TaskOutput({ containerId, httpAddress }, this.#reader, io, io.open(containerId, spec));
      const task = { output, ended: new AbortController() };
      this.#tasks.set(containerId, task);
      const launch = taskLaunch(spec, { staging, input, isSingleTask: io.isSingleTask });
      const reply = await nodes.start(containerId, launch, credentials);
      if (reply.type === 'LAUNCH_FAILED') await this.finish({ id: containerId, exitStatus: ExitStatus.INVALID });
      else if (input) this.#feed(containerId, task, input);
      return reply;
    } catch (failure) {
      return { type: 'LAUNCH_FAILED', containerId, diagnostics: reasonOf(failure) };
    }
  }

  /** Brings back the rest of a container's output, and follows it no further. With no `exitStatus`, it is still ending. */
  async finish({ id, exitStatus }: Pick<Completion, 'id'> & Partial<Completion>): Promise<void> {
    const task = this.#tasks.get(id);
    this.#webAddresses.delete(id);
    if (!task) return;
    const { output, ended } = task;
    const hasExited = exitStatus !== undefined && exitStatus >= 0;
    const timer = hasExited ? undefined : setTimeout(() => output.giveUp(), LAST_TRY_MS);
    ended.abort();
    if (exitStatus === ExitStatus.INVALID) task.finishing ??= output.close();
    task.finishing ??= hasExited ? output.finishExited() : output.finishStopped();
    await task.finishing;
    clearTimeout(timer);
    this.#tasks.delete(id);
  }

  /** Stops the tasks that still run. A node serves their logs only while it knows the application, so this comes first. */
  async finishAll(): Promise<void> {
    clearInterval(this.#timer);
    this.#webAddresses.clear();
    // The application's end stops any that this does not.
    for (const id of this.#tasks.keys()) this.#options.nodes.stop(id).catch(() => {});
    await Promise.all([...this.#tasks.keys()].map((id) => this.finish({ id })));
  }

  #poll(): void {
    for (const { output, finishing } of this.#tasks.values()) if (!finishing) output.poll();
  }

  #feed(id: ContainerId, { output, ended: { signal } }: RemoteTask, plan: InputPlan): void {
    const { nodes, io } = this.#options;
    const input = this.#options.input as InputRelay;
    const send = async (): Promise<void> => {
      for await (const parts of input.partsAfter(plan, signal)) await nodes.localize(id, parts, signal);
    };
    const watch = async (): Promise<void> => {
      for (; ; await sleep(INPUT_POLL_MS * this.#tasks.size, undefined, { signal })) {
        await input.untilFull(signal);
        input.noteBegun(await output.partsBegun());
      }
    };
    Promise.all([send(), watch()]).catch((failure) => {
      if (signal.aborted) return;
      io.fail(`The input could not be sent to ${id}: ${messageOf(failure)}`);
      nodes.stop(id).catch(() => {});
    });
  }
}
