import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { ClusterClient } from '../client/cluster-client.ts';
import { applicationNamed } from '../client/names.ts';
import { startOfTail } from '../client/tail.ts';
import { type ApplicationId, applicationOfContainer, type ContainerId } from '../records/ids.ts';
import { ClusterError, InputError } from '../runtime/errors.ts';
import { repeatable, wholeNumber } from './arguments.ts';
import { addConnectOptions, type ConnectFlags, connected } from './connect.ts';
import { plainText, printJson, say } from './terminal.ts';

const POLL_MS = 200;

interface LogsFlags extends ConnectFlags {
  file?: string[];
  tail?: number;
  follow?: boolean;
}

/** Bytes of one log that have not been shown. */
interface Piece {
  readonly container: ContainerId;
  readonly name: string;
  readonly bytes: AsyncIterable<Uint8Array>;
}

/** One container's logs, or all of an application's. */
interface Target {
  readonly application: ApplicationId;
  readonly container?: ContainerId;
  /** Only its logs are left, such as those of an earlier `yarnlet run` in the same state directory. */
  readonly isForgotten?: boolean;
}

/** One who has followed an application to its end has seen its logs, even if the cluster no longer serves them. */
const loggedContainers = (client: ClusterClient, { application }: Target, isFirst: boolean) =>
  client
    .loggedContainers(application, say)
    .catch((failure) => (!isFirst && failure instanceof ClusterError ? undefined : Promise.reject(failure)));

async function* piecesOf(
  client: ClusterClient,
  target: Target,
  { file, tail, follow }: LogsFlags,
): AsyncGenerator<Piece> {
  const offsets = new Map<string, number>();
  const drained = new Set<ContainerId>();
  for (let isFirst = true; ; isFirst = false) {
    // Read before the logs, so that the last round misses nothing.
    const over = target.isForgotten || (await client.application(target.application)).over;
    const logged = target.container ? [target.container] : await loggedContainers(client, target, isFirst);
    const known = target.isForgotten ? [] : await client.containers(target.application);
    const running = new Set(known.filter(({ exitCode }) => exitCode === undefined).map(({ id }) => id));
    for (const container of logged ?? known.map(({ id }) => id)) {
      if (drained.has(container)) continue;
      if (!running.has(container)) drained.add(container);
      for (const log of await client.logs(container)) {
        if (file && !file.includes(log.name)) continue;
        const key = `${container}/${log.name}`;
        const start =
          isFirst && tail !== undefined ? await startOfTail(client, container, log, tail) : (offsets.get(key) ?? 0);
        offsets.set(key, log.size);
        if (start < log.size)
          yield { container, name: log.name, bytes: client.readLog(container, log.name, start, log.size) };
      }
    }
    const isDone = target.container ? !running.has(target.container) : over && running.size === 0;
    if (!follow || isDone) return;
    await setTimeout(POLL_MS);
  }
}

/** False once whoever reads our output has gone. */
const write = (output: string | Uint8Array): Promise<boolean> =>
  new Promise((resolve) => process.stdout.write(output, (failure) => resolve(!failure)));

/** To a pipe, each log's bytes pass untouched. Says whether there were any. */
async function print(pieces: AsyncIterable<Piece>, withHeadings: boolean): Promise<boolean> {
  const decoder = process.stdout.isTTY ? new TextDecoder() : undefined;
  let heading: string | undefined;
  for await (const { container, name, bytes } of pieces) {
    const next = plainText(`==> ${container}/${name} <==\n`);
    if (withHeadings && next !== heading) await write(heading ? `\n${next}` : next);
    heading = next;
    for await (const chunk of bytes) {
      if (!(await write(decoder ? plainText(decoder.decode(chunk, { stream: true })) : chunk))) return true;
    }
  }
  return heading !== undefined;
}

async function targetNamed(client: ClusterClient, name: string | undefined): Promise<Target> {
  if (!name?.startsWith('container_')) return { application: (await applicationNamed(client, name)).id };
  const application = applicationOfContainer(name);
  const isKnown = (await client.containers(application)).some(({ id }) => id === name);
  if (!isKnown && (await client.logs(name)).length === 0) throw new InputError(`The cluster knows no ${name}.`);
  return { application, container: name };
}

async function forgottenTarget(client: ClusterClient, name = ''): Promise<Target | undefined> {
  const container = name.startsWith('container_') ? name : undefined;
  const application = container ? applicationOfContainer(container) : name;
  const logged = (await client.loggedContainers(application).catch(() => undefined)) ?? [];
  return logged.some((id) => id === (container ?? id)) ? { application, container, isForgotten: true } : undefined;
}

async function logs(client: ClusterClient, name: string | undefined, flags: LogsFlags): Promise<void> {
  const target = await targetNamed(client, name).catch(async (failure) => {
    return (failure instanceof InputError && (await forgottenTarget(client, name))) || Promise.reject(failure);
  });
  const pieces = piecesOf(client, target, flags);
  if (flags.json) {
    const found = [];
    for await (const { bytes, ...log } of pieces) found.push({ ...log, text: await text(bytes) });
    return printJson({ logs: found });
  }
  const isOneLog = target.container !== undefined && flags.file?.length === 1;
  if (await print(pieces, !isOneLog)) return;
  const isListed = target.container || (await client.loggedContainers(target.application).catch(() => undefined));
  if (!isListed && (await client.containers(target.application)).length === 0) {
    return say(`a ResourceManager lists only running containers, and ${target.application} has none.`);
  }
  const place = flags.file ? ` in ${flags.file.join(' or ')}` : '';
  say(`${target.container ?? target.application} has written nothing${place}.`);
}

export function define(command: Command): void {
  addConnectOptions(command)
    .description("Print containers' logs from a running cluster")
    .argument(
      '[id]',
      'a container, an application, or the number at the end of its id (default: your latest application)',
    )
    .option('--file <name>', 'only this log, such as stderr; repeatable', repeatable)
    .option('--tail <lines>', 'only the last lines of each log', wholeNumber(0))
    .addOption(new Option('-f, --follow', 'keep printing until it ends').conflicts('json'))
    .addHelpText('after', '\nExample:\n  yarnlet logs 3 --file stderr --tail 50')
    .action(connected(logs));
}
