// What the everyday commands need of a cluster that runs elsewhere.
import { buffer } from 'node:stream/consumers';
import type { FinalStatus } from '../records/application.ts';
import { InputError } from '../records/errors.ts';
import type { ApplicationId, ContainerId } from '../records/ids.ts';
import type { WaitingReason } from '../records/waiting.ts';
import { parseWholeNumber } from '../records/whole-number.ts';

export interface ApplicationSummary {
  readonly id: ApplicationId;
  readonly name: string;
  readonly user: string;
  readonly queue: string;
  readonly state: string;
  readonly finalStatus: FinalStatus;
  readonly diagnostics: string;
  readonly containers: number;
  readonly memory: number;
  readonly elapsedMs: number;
  /** Whether it has ended, ApplicationMaster and all. */
  readonly over: boolean;
  readonly trackingUrl?: string;
}

export interface ContainerSummary {
  readonly id: ContainerId;
  readonly node: string;
  readonly memory: number;
  readonly diagnostics: string;
  /** Absent while it runs, as is `finishedAt`. */
  readonly exitCode?: number;
  readonly finishedAt?: number;
}

export interface NodeSummary {
  readonly name: string;
  readonly state: string;
  readonly containers: number;
  readonly usedMemory: number;
  readonly memory: number;
}

export interface LeafSummary {
  readonly path: string;
  readonly state: string;
  readonly applications: number;
  readonly usedMemory: number;
  readonly guaranteedMemory: number;
}

export interface LogSummary {
  readonly name: string;
  readonly size: number;
}

/** Its methods reject with an `InputError` if the cluster cannot be reached, or does not know what is named. */
export interface ClusterClient {
  /** Oldest first. */
  applications(): Promise<ApplicationSummary[]>;
  application(id: ApplicationId): Promise<ApplicationSummary>;
  /** Running and ended, in the order of their ids. */
  containers(id: ApplicationId): Promise<ContainerSummary[]>;
  /** All that have logs, if the cluster can say: it remembers logs for longer than containers. */
  loggedContainers?(id: ApplicationId): Promise<ContainerId[]>;
  nodes(): Promise<NodeSummary[]>;
  queues(): Promise<LeafSummary[]>;
  why(id: ApplicationId): Promise<Pick<WaitingReason, 'message' | 'key'>[]>;
  /** None for a container that has not started. */
  logs(container: ContainerId): Promise<LogSummary[]>;
  /** The bytes of one log from `start` up to `end`, which lies after it. */
  readLog(container: ContainerId, name: string, start: number, end: number): AsyncIterable<Uint8Array>;
  /** Resolves when the application is over. */
  kill(id: ApplicationId): Promise<void>;
  close?(): void | Promise<void>;
}

const numberOf = ({ id }: ApplicationSummary): number => Number(id.split('_').at(-1));

/** Applications by their ids, or by the numbers at the ends of those. */
export async function applicationsNamed(
  client: ClusterClient,
  names: readonly string[],
): Promise<ApplicationSummary[]> {
  let byNumber: Map<number, ApplicationSummary> | undefined;
  const found: ApplicationSummary[] = [];
  for (const name of names) {
    if (name.startsWith('application_')) {
      found.push(await client.application(name));
      continue;
    }
    const number = parseWholeNumber(name, 0);
    if (number === undefined) {
      throw new InputError(`${name} is neither an application's id nor its number. \`yarnlet status\` lists them.`);
    }
    byNumber ??= new Map((await client.applications()).map((each) => [numberOf(each), each]));
    const application = byNumber.get(number);
    if (!application) throw new InputError(`The cluster has no application number ${name}.`);
    found.push(application);
  }
  return found;
}

/** With no name, the latest. */
export async function applicationNamed(client: ClusterClient, name?: string): Promise<ApplicationSummary> {
  const found = (await (name === undefined ? client.applications() : applicationsNamed(client, [name]))).at(-1);
  if (!found) throw new InputError('The cluster has no applications.');
  return found;
}

/** A first guess, which grows until it holds enough lines. */
const TAIL_BYTES_PER_LINE = 256;

/** Where the last `lines` lines of a log begin. */
export async function startOfTail(
  client: ClusterClient,
  container: ContainerId,
  log: LogSummary,
  lines: number,
): Promise<number> {
  for (let window = lines * TAIL_BYTES_PER_LINE; lines > 0 && log.size > 0; window *= 8) {
    const start = Math.max(0, log.size - window);
    const bytes = await buffer(client.readLog(container, log.name, start, log.size));
    // The newline that ends the last line does not count.
    let end = bytes.length - 1;
    for (let left = lines; left > 0 && end >= 0; left--) end = end === 0 ? -1 : bytes.lastIndexOf('\n', end - 1);
    if (end >= 0 || start === 0) return start + end + 1;
  }
  return log.size;
}
