import { open, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecodeStream } from 'encoding-sniffer';
import { InputError, messageOf } from '../records/errors.ts';

/** Small enough for V8 and malloc to reuse memory for each piece, and not map it afresh. */
const CHUNK_BYTES = 96 * 1024;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const LONGEST_BOM = 3;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file',
  EISDIR: 'this is a directory; name the files in it',
  EACCES: 'permission denied',
  Z_BUF_ERROR: 'the gzip data is cut short',
  Z_DATA_ERROR: 'the gzip data is damaged',
};

/** Told the size of each piece read from disk. */
export type OnBytes = (bytes: number) => void;

/** A file's text in pieces, unzipped if need be. It may be a pipe, and `-` is standard input. */
export async function* readText(file: string, onBytes?: OnBytes): AsyncGenerator<string> {
  let source: Readable | undefined;
  try {
    source = file === '-' ? process.stdin : (await open(file)).createReadStream({ highWaterMark: CHUNK_BYTES });
    const chunks: AsyncIterator<Buffer> = source[Symbol.asyncIterator]();
    const first = await chunks.next();
    if (first.done) return;
    const bytes = async function* () {
      for (let chunk: IteratorResult<Buffer> = first; !chunk.done; chunk = await chunks.next()) {
        onBytes?.(chunk.value.length);
        yield chunk.value;
      }
    };
    const unzip = first.value.subarray(0, 2).equals(GZIP_MAGIC) ? [createGunzip({ chunkSize: CHUNK_BYTES })] : [];
    const text = new DecodeStream({ defaultEncoding: 'utf-8', maxBytes: LONGEST_BOM });
    // A failure anywhere destroys `text` with it, and so is thrown below.
    pipeline([Readable.from(bytes(), { objectMode: false }), ...unzip, text], () => {});
    yield* text;
  } catch (failure) {
    throw new InputError(`${file}: ${CAUSES[(failure as NodeJS.ErrnoException).code ?? ''] ?? messageOf(failure)}`);
  } finally {
    source?.destroy();
  }
}

/** Turns the bytes read from these files into a share of them all. A pipe has no size, and so no progress. */
export async function progressThrough(
  files: readonly string[],
  onProgress?: (fraction: number) => void,
): Promise<OnBytes | undefined> {
  if (!onProgress) return undefined;
  const found = await Promise.all(files.map((file) => stat(file).catch(() => undefined)));
  const total = found.reduce((sum, file) => sum + (file?.size ?? 0), 0);
  let read = 0;
  return (bytes) => {
    read += bytes;
    if (total > 0) onProgress(Math.min(1, read / total));
  };
}

/** A copy that does not keep alive the piece of text from which it was cut. */
export const detached = (text: string): string => ` ${text}`.slice(1);
