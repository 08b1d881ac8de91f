import type { Container } from './container.ts';
import type { AttemptId, ContainerId } from './ids.ts';
import type { LocalResource } from './local-resource.ts';
import type { RetryPolicy } from './retry.ts';

/** A program and its arguments, which reach the process byte for byte. */
export interface ExecCommand {
  readonly kind: 'exec';
  readonly argv: readonly string[];
}

/** Shell text from a Hadoop client. It and the environment are expanded as a NodeManager expands them. */
export interface ShellCommand {
  readonly kind: 'shell';
  readonly commands: readonly string[];
}

/** What an ApplicationMaster actor is told of itself, beside the `input` of its command. */
export interface MasterPlace {
  readonly address: string;
  readonly attemptId: AttemptId;
  /** Set if it is managed. It then reports its exit with `masterExit`. */
  readonly containerId?: ContainerId;
}

/** An ApplicationMaster that is an actor of the same system. Its input gains a `MasterPlace`. */
export interface ActorCommand {
  readonly kind: 'actor';
  /** A kind that the system's wiring knows. */
  readonly actor: string;
  readonly input: object;
}

/** Hadoop's ContainerLaunchContext. */
export interface LaunchSpec<Command = ExecCommand | ShellCommand | ActorCommand> {
  readonly command: Command;
  readonly environment?: Readonly<Record<string, string>>;
  /** By the name of the link in the working directory. */
  readonly resources?: Readonly<Record<string, LocalResource>>;
  /** A Hadoop credentials file, in base64. */
  readonly credentials?: string;
  /** Absent means that the command runs once. */
  readonly retry?: RetryPolicy;
}

/** All that is needed to start a container whose resources are on disk. */
export interface Launch<Command = ExecCommand | ShellCommand | ActorCommand> {
  readonly container: Container;
  readonly user: string;
  readonly spec: LaunchSpec<Command>;
  /** The cached path that each link name points to. */
  readonly links: Readonly<Record<string, string>>;
  /** It has run before. It waits for its retry interval, and finds its working directory as it left it. */
  readonly relaunch?: true;
}
