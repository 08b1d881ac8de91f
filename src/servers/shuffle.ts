// A node's shuffle, from which the tasks of MapReduce and Tez fetch what earlier tasks on that node wrote.
import { createHmac } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { removeTree } from '../cache/disk/files.ts';
import { sameBytes } from '../hadoop/wire/digest-layer.ts';
import { sized, vint } from '../hadoop/wire/writable.ts';
import type { ApplicationId } from '../records/ids.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Listen, Listening } from './loopback.ts';

const PROTOCOL_HEADERS = { name: 'mapreduce', version: '1.0.0' };
const MAX_CONNECTIONS = 2048;
const IDLE_MS = 300_000;
/** Each partition's entry in a map's index is three 64-bit numbers. */
const INDEX_ENTRY_BYTES = 24;
/** MapReduce names an output by its attempt. Tez adds the number of the output, and perhaps of a spill. */
const OUTPUT_NAME = /^attempt_\w+$/;
const NUMBER = /^\d{1,9}$/;

export interface ShuffleJob {
  /** The password of the job's token. */
  readonly secret: Uint8Array;
  /** `tez_shuffle` keeps each DAG's outputs apart, and gives a range of partitions at once. */
  readonly usesTezHandler: boolean;
}

export interface ShuffleJobs {
  /** While the job has files on this node. */
  jobOf(application: ApplicationId): ShuffleJob | undefined;
  directoryOf(application: ApplicationId): string;
}

type Segment = Awaited<ReturnType<typeof findSegment>>;

const sign = (secret: Uint8Array, text: string): string => createHmac('sha1', secret).update(text).digest('base64');

/** Some neighbouring partitions of one map's output: a header for each, and then their bytes. */
async function findSegment(directory: string, map: string, first: number, last: number, isCounted: boolean) {
  const path = join(directory, 'output', map, 'file.out');
  const index = await readFile(`${path}.index`);
  if (index.length < (last + 1) * INDEX_ENTRY_BYTES) throw new Error(`${map} has no partition ${last}.`);
  const entries = Array.from({ length: last - first + 1 }, (_, position) => {
    const partition = first + position;
    const numberAt = (offset: number): number => Number(index.readBigInt64BE(partition * INDEX_ENTRY_BYTES + offset));
    return { partition, start: numberAt(0), rawLength: numberAt(8), length: numberAt(16) };
  });
  const headers = entries.flatMap((it) => [sized(map), vint(it.length), vint(it.rawLength), vint(it.partition)]);
  return {
    header: Buffer.concat(isCounted ? [vint(entries.length), ...headers] : headers),
    path,
    start: entries.find(({ length }) => length > 0)?.start ?? 0,
    length: entries.reduce((sum, { length }) => sum + length, 0),
  };
}

async function* contents(segments: readonly Segment[]): AsyncGenerator<Buffer> {
  for (const { header, path, start, length } of segments) {
    yield header;
    if (length > 0) yield* createReadStream(path, { start, end: start + length - 1, highWaterMark: 2 ** 20 });
  }
}

function refuse(response: ServerResponse, status: number, why: string): void {
  response.writeHead(status, { ...PROTOCOL_HEADERS, 'content-type': 'text/plain; charset=utf-8' }).end(why);
}

async function fetchOutputs(jobs: ShuffleJobs, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { url = '', headers, socket } = request;
  const query = new URLSearchParams(url.slice(url.indexOf('?')));
  const application = (query.get('job') ?? '').replace(/^job_/, 'application_');
  const job = jobs.jobOf(application);
  const urlHash = String(headers.urlhash);
  if (!job || !sameBytes(Buffer.from(urlHash), Buffer.from(sign(job.secret, `${socket.localPort}${url}`)))) {
    return refuse(response, 401, "The request is not signed with the job's token.");
  }

  const { secret, usesTezHandler } = job;
  const accepted = { ...PROTOCOL_HEADERS, ReplyHash: sign(secret, urlHash) };
  const dag = query.get('dag') ?? '';
  if (usesTezHandler && !NUMBER.test(dag)) return refuse(response, 400, 'The request must name a DAG by number.');
  const directory = join(jobs.directoryOf(application), usesTezHandler ? `dag_${dag}` : '');
  if (usesTezHandler && ['dagAction', 'vertexAction', 'taskAttemptAction'].some((name) => query.has(name))) {
    // What a vertex or a failed attempt wrote goes with its DAG.
    if (query.get('dagAction') === 'delete') await removeTree(directory);
    return void response.writeHead(200, accepted).end();
  }

  const maps = query.getAll('map').flatMap((list) => list.split(','));
  const reduce = query.get('reduce') ?? '';
  const [from = '', to = from] = usesTezHandler ? reduce.split('-') : [reduce];
  const isRange = NUMBER.test(from) && NUMBER.test(to) && Number(from) <= Number(to);
  if (!isRange || maps.length === 0 || !maps.every((map) => OUTPUT_NAME.test(map))) {
    return refuse(response, 400, 'The request must name a reduce by number, and map attempts by id.');
  }

  const segments = await Promise.all(
    maps.map((map) => findSegment(directory, map, Number(from), Number(to), usesTezHandler)),
  );
  const length = segments.reduce((sum, { header, length }) => sum + header.length + length, 0);
  response.writeHead(200, { ...accepted, 'content-length': length });
  await pipeline(contents(segments), response);
}

export function serveShuffle(jobs: ShuffleJobs, listen: Listen): Promise<Listening> {
  const server = createServer((request, response) =>
    fetchOutputs(jobs, request, response).catch((failure) =>
      response.headersSent ? response.destroy() : refuse(response, 500, messageOf(failure)),
    ),
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = IDLE_MS;
  return listen(server);
}
