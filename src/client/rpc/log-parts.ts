// Hadoop's web servers wrap a log in a heading and a trailer. One that was aggregated in several rounds comes as several.
import type { IncomingMessage } from 'node:http';
import { ClusterError } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';

/** It gives the whole length, however little was asked for. */
const HEADING = /^LogLength:(\d+)\nLogContents:\n/m;
const LONGEST_HEADING = 4096;

export interface LogPart {
  /** Where the bytes that were sent begin. */
  readonly start: number;
  readonly length: number;
  bytes(from: number): AsyncIterable<Buffer>;
}

/**
 * Reads the answer to a request for the last `size` bytes. Each call gives the next part, once the bytes of the one
 * before have been read, or undefined if what follows is no heading.
 */
export function logParts(response: IncomingMessage, server: string, size: number): () => Promise<LogPart | undefined> {
  const chunks: AsyncIterator<Buffer> = response[Symbol.asyncIterator]();
  const next = (): Promise<IteratorResult<Buffer>> =>
    chunks.next().catch(() => {
      throw new UnreachableError(`${server} cut the log short.`);
    });
  let unread: Buffer = Buffer.alloc(0);

  return async function nextPart() {
    const find = () => HEADING.exec(unread.toString('latin1', 0, LONGEST_HEADING));
    let heading = find();
    for (; !heading; heading = find()) {
      const { done, value } = await next();
      if (done || unread.length > LONGEST_HEADING) return undefined;
      unread = Buffer.concat([unread, value]);
    }
    unread = unread.subarray(heading.index + heading[0].length);
    const length = Number(heading[1]);
    const start = Math.max(0, length - size);
    async function* bytes(from: number): AsyncIterable<Buffer> {
      for (let at = start; at < length; ) {
        const chunk: Buffer | undefined = unread.length > 0 ? unread : (await next()).value;
        if (!chunk) throw new ClusterError(`${server} cut the log short.`);
        unread = chunk.subarray(length - at);
        yield chunk.subarray(Math.max(0, from - at), length - at);
        at += chunk.length;
      }
    }
    return { start, length, bytes };
  };
}
