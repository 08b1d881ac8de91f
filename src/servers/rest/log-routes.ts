// Containers' logs, at the ResourceManager's path and at the two that a NodeManager has for them.

import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import parseRange from 'range-parser';
import { HADOOP_ROOT } from '../../hadoop/wire/rest.ts';
import { logFiles, logSize } from '../../hosts/live/log-files.ts';
import type { ContainerId } from '../../records/ids.ts';
import { InputError } from '../../runtime/errors.ts';

type Labels = readonly [before: string, after: string];

const CONTAINER = ':id{container_\\w+}';

/** Hadoop's `size` is the first so many bytes or, if negative, the last. */
function rangeAskedFor({ req }: Context): string {
  const size = Number(req.query('size') ?? '');
  if (!Number.isInteger(size)) throw new InputError(`size must be a whole number, and ${req.query('size')} is not.`);
  return req.header('range') ?? (size ? `bytes=${size < 0 ? size : `0-${size - 1}`}` : 'bytes=0-');
}

/** What a NodeManager puts before and after a log, by which the reader of `yarn logs` tells one from the next. */
function labelsOf(container: string, node: string, name: string, path: string, size: number): Labels {
  const [title, end] = [`Container: ${container} on ${node}`, `End of LogType:${name}`];
  const modified = statSync(path).mtime.toUTCString();
  const facts = `LogType:${name}\nLogLastModifiedTime:${modified}\nLogLength:${size}\nLogContents:\n`;
  return [
    `${title}\nLogAggregationType: LOCAL\n${'='.repeat(title.length)}\n${facts}`,
    `${end}.\n${'*'.repeat(end.length + 50)}\n\n`,
  ];
}

async function* labelled([before, after]: Labels, log: () => Readable): AsyncGenerator<Buffer> {
  yield Buffer.from(before);
  yield* log();
  yield Buffer.from(after);
}

function sendLog(context: Context, path: string, size: number, labels?: Labels): Response {
  const asked = rangeAskedFor(context);
  // A tail longer than the file is the whole file.
  const ranges = parseRange(size, Number(/^bytes=-(\d+)$/.exec(asked)?.[1]) >= size ? 'bytes=0-' : asked);
  const [range] = Array.isArray(ranges) ? ranges : [];
  const isPartial = context.req.header('range') !== undefined && size > 0;
  context.header('Content-Type', 'text/plain; charset=utf-8');
  if (isPartial) context.header('Content-Range', `bytes ${range ? `${range.start}-${range.end}` : '*'}/${size}`);
  if (!range) return context.body(labels?.join('') ?? '', isPartial ? 416 : 200);
  // A body is dropped unread after HEAD, or if the caller has hung up, and that would leave its file open.
  const { method, signal } = context.req.raw;
  const log = (): Readable => createReadStream(path, { ...range, signal });
  const isUnread = method === 'HEAD' || signal.aborted;
  const bytes = isUnread ? null : Readable.toWeb(labels ? Readable.from(labelled(labels, log)) : log());
  return context.body(bytes as ReadableStream, isPartial ? 206 : 200);
}

/** `directoryOf` gives a container's log directory, if it has one, and `nodeOf` its node's `host:port`. */
export function logRoutes(
  directoryOf: (id: ContainerId) => string | undefined,
  nodeOf: (id: ContainerId) => string = () => 'localhost',
): Hono {
  const lists = [`${HADOOP_ROOT}/containers/${CONTAINER}/logs`, `/ws/v1/node/containers/${CONTAINER}/logs`];
  const files = [...lists, `/ws/v1/node/containerlogs/${CONTAINER}`].map((path) => `${path}/:name`);
  return new Hono()
    .on('GET', lists, async (context) => {
      const containerId = context.req.param('id') ?? '';
      const directory = directoryOf(containerId);
      const logs = directory ? await logFiles(directory) : [];
      if (logs.length === 0) return context.notFound();
      const containerLogInfo = logs.map(({ name, size }) => ({ fileName: name, fileSize: size }));
      return context.json({ containerLogsInfo: [{ containerId, logAggregationType: 'LOCAL', containerLogInfo }] });
    })
    .on('GET', files, async (context) => {
      const { id = '', name = '' }: Record<string, string> = context.req.param();
      const directory = directoryOf(id);
      const size = directory && (await logSize(directory, name));
      if (!directory || typeof size !== 'number') return context.notFound();
      const { req } = context;
      const path = join(directory, name);
      const isYarnLogs =
        req.path.startsWith('/ws/v1/node/') && req.header('accept') === 'text/plain' && !req.header('range');
      return sendLog(context, path, size, isYarnLogs ? labelsOf(id, nodeOf(id), name, path, size) : undefined);
    });
}
