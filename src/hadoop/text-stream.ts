import { open, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { DecodeStream } from 'encoding-sniffer';
import { InputError, messageOf } from '../records/errors.ts';
import { CHUNK_BYTES, CutShort, decompressed } from './compression.ts';

const LONGEST_BOM = 3;
/** Spark logs a query's whole plan on one line. */
const MAX_LINE_LENGTH = 400 * 2 ** 20;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file',
  EISDIR: 'this is a directory; name the files in it',
  EACCES: 'permission denied',
};

/** Told the size of each piece read from disk. */
export type OnBytes = (bytes: number) => void;

export const unreadableFile = (file: string, failure: unknown): InputError =>
  failure instanceof InputError
    ? failure
    : new InputError(`${file}: ${CAUSES[(failure as NodeJS.ErrnoException).code ?? ''] ?? messageOf(failure)}`);

/**
 * A file's bytes in pieces, decompressed if need be. It may be a pipe, and `-` is standard input.
 * One that `isGrowing` may end anywhere, and is read as far as it goes.
 */
export async function* readBytes(
  file: string,
  onBytes?: OnBytes,
  isGrowing = false,
  chunksPerRead = 1,
): AsyncGenerator<Buffer> {
  let source: Readable | undefined;
  try {
    const highWaterMark = chunksPerRead * CHUNK_BYTES;
    source = file === '-' ? process.stdin : (await open(file)).createReadStream({ highWaterMark });
    const chunks: AsyncIterator<Buffer> = source[Symbol.asyncIterator]();
    const first = await chunks.next();
    if (first.done) return;
    const bytes = async function* () {
      for (let chunk: IteratorResult<Buffer> = first; !chunk.done; chunk = await chunks.next()) {
        onBytes?.(chunk.value.length);
        for (let at = 0; at < chunk.value.length; at += CHUNK_BYTES) yield chunk.value.subarray(at, at + CHUNK_BYTES);
      }
    };
    yield* decompressed(bytes(), first.value, file);
  } catch (failure) {
    if (!(isGrowing && failure instanceof CutShort)) throw unreadableFile(file, failure);
  } finally {
    source?.destroy();
  }
}

/** As `readBytes`, for text. */
export async function* readText(
  file: string,
  onBytes?: OnBytes,
  isGrowing = false,
  chunksPerRead = 1,
): AsyncGenerator<string> {
  const text = new DecodeStream({ defaultEncoding: 'utf-8', maxBytes: LONGEST_BOM });
  // A failure anywhere destroys `text` with it, and so is thrown below.
  pipeline(Readable.from(readBytes(file, onBytes, isGrowing, chunksPerRead), { objectMode: false }), text, () => {});
  yield* text;
}

/** Logs that were pasted from a web page have no-break spaces, and some editors end lines with a lone CR. */
export function tidied(piece: string): string {
  const spaced = piece.replaceAll('\u00a0', ' ');
  return spaced.includes('\n') ? spaced : spaced.replaceAll('\r', '\n');
}

export interface TextLine {
  /** Without the spaces at its ends. */
  readonly text: string;
  readonly line: number;
}

/** As `readText`, for the lines that are not blank. */
export async function* readLines(file: string, onBytes?: OnBytes, isGrowing = false): AsyncGenerator<TextLine> {
  let [unfinished, line] = ['', 0];
  async function* pieces(): AsyncGenerator<string> {
    yield* readText(file, onBytes, isGrowing);
    yield '\n';
  }
  for await (const piece of pieces()) {
    const lines = tidied(piece).split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const text of lines.map((each) => each.trim())) {
      line++;
      if (text !== '') yield { text, line };
    }
    if (unfinished.length > MAX_LINE_LENGTH)
      throw new InputError(`${file}:${line + 1}: a line may be at most ${MAX_LINE_LENGTH / 2 ** 20} MB long`);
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
