// Reads a container's log from its node.

import { accessSync, constants, createReadStream } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { logsFromWire } from '../../hadoop/wire/rest.ts';
import { logFiles } from '../../hosts/live/log-files.ts';
import { applicationOfContainer, type ContainerId } from '../../records/ids.ts';
import type { LogSummary } from '../../records/summaries.ts';
import { ClusterError } from '../../runtime/errors.ts';
import { request } from '../http.ts';
import { logParts } from './log-parts.ts';
import type { RemoteSettings } from './settings.ts';

/** Asked for beyond what is new, because the file may grow between learning its length and reading it. */
const MARGIN_BYTES = 16_384;

/** The node has no such log, or will not give it, so that asking again is of no use. */
export class LogRefused extends ClusterError {}

export interface LogLocation {
  readonly containerId: ContainerId;
  /** The `host:port` of its node's web server. */
  readonly httpAddress: string;
  readonly signal?: AbortSignal;
}

export interface LogSource extends LogLocation {
  readonly name: string;
}

function get(settings: RemoteSettings, { containerId, httpAddress, signal }: LogLocation, path: string, query = {}) {
  const url = `${settings.nodeWebScheme}://${httpAddress}/ws/v1/node/containers/${containerId}/logs${path}`;
  // A ResourceManager has given this address for the node.
  settings.http.spnego?.admit(url);
  const headers = { accept: path ? '*/*' : 'application/json' };
  return request(settings.http, url, { query, headers, signal });
}

/** The root of the log server to which a node sends those who ask for logs that it no longer has. */
export async function logServerOfNode(settings: RemoteSettings, location: LogLocation): Promise<string | undefined> {
  const { statusCode, headers } = (await get(settings, location, '')).resume();
  return statusCode === 307 ? /^(https?:.*)\/containers\//.exec(headers.location ?? '')?.[1] : undefined;
}

/** Undefined if the node has no such log. */
async function ask(
  settings: RemoteSettings,
  location: LogLocation,
  path: string,
  query = {},
): Promise<IncomingMessage | undefined> {
  const { containerId, httpAddress } = location;
  if (!httpAddress) return undefined;
  const response = await get(settings, location, path, query);
  const { statusCode = 0 } = response;
  if (statusCode === 200) return response;
  response.resume();
  // A node that has lost the log points to a log server, if the cluster has one.
  if (statusCode === 404 || statusCode === 307) return undefined;
  const message = `${httpAddress} answered ${statusCode} when asked for the logs of ${containerId}.`;
  throw statusCode >= 500 ? new ClusterError(message) : new LogRefused(message);
}

/** The last `size` bytes, from `start` to the file's `length`. It is the only kind of range that a NodeManager serves. */
async function tailOf(settings: RemoteSettings, source: LogSource, size: number) {
  const { httpAddress, name } = source;
  const response = await ask(settings, source, `/${encodeURIComponent(name)}`, { size: `${-size}` });
  if (!response) return undefined;
  const part = await logParts(response, httpAddress, size)();
  if (part) return { ...part, close: () => response.destroy() };
  response.destroy();
  throw new LogRefused(`${httpAddress} did not answer as a NodeManager does.`);
}

/** A node on this machine may run as another user, whose files only its web server can give us. */
function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** A NodeManager makes a directory for a container in each of its `log-dirs`, and a log may be in any. */
const localLogDirs = ({ nodeLogDirs }: RemoteSettings, id: ContainerId): string[] =>
  nodeLogDirs.map((dir) => `${dir}/${applicationOfContainer(id)}/${id}`).filter(isReadable);

/** Where a log is, if its node is on this machine. */
export const localLog = (settings: RemoteSettings, { containerId, name }: LogSource): string | undefined =>
  localLogDirs(settings, containerId)
    .map((dir) => `${dir}/${name}`)
    .find(isReadable);

/** A task's results pass through its log directory. */
export const isUsersLog = ({ name }: LogSummary): boolean => !name.startsWith('.yarnlet-');

export async function listLogs(settings: RemoteSettings, location: LogLocation): Promise<LogSummary[]> {
  const local = (await Promise.all(localLogDirs(settings, location.containerId).map(logFiles))).flat();
  if (local.length > 0) return local;
  const response = await ask(settings, location, '');
  const logs = logsFromWire(response && (await json(response)));
  return logs.filter(isUsersLog);
}

/** A log's bytes from `offset` on: from the disk if the node is on this machine, and otherwise from its web server. */
export async function* readLog(settings: RemoteSettings, source: LogSource, offset = 0): AsyncIterable<Buffer> {
  const local = localLog(settings, source);
  if (local) return yield* createReadStream(local, { start: offset, signal: source.signal });
  for (let size = 0; ; ) {
    const tail = await tailOf(settings, source, size);
    try {
      if (!tail) throw new LogRefused(`${source.httpAddress} has no ${source.name} of ${source.containerId}.`);
      if (tail.length <= offset) return;
      if (tail.start <= offset) return yield* tail.bytes(offset);
      size = 2 * size + tail.length - offset + MARGIN_BYTES;
    } finally {
      tail?.close();
    }
  }
}
