import { isUtf8 } from 'node:buffer';
import { fstatSync, openSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { crc32, createInflateRaw, inflateRawSync } from 'node:zlib';
import {
  type Entry,
  fromRandomAccessReaderPromise,
  getFileNameLowLevel,
  RandomAccessReader,
  type ZipFile,
} from 'yauzl';
import { Refusal, type TreeWriter } from './tree-writer.ts';

/** An entry up to this size is inflated in one call, which is far faster than a stream. */
const WHOLE_ENTRY_BYTES = 8 << 20;
const CHUNK_BYTES = 1 << 20;
const UTF8_NAMES = 0x800;
const FILE_TYPE = 0o170000;
const SYMLINK = 0o120000;
const LONGEST_LINK_BYTES = 4096;

/** yauzl makes three small reads for each entry, and a trip to the thread pool takes far longer than one of them. */
class BlockingReader extends RandomAccessReader {
  readonly #fd: number;

  constructor(fd: number) {
    super();
    this.#fd = fd;
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (failure: Error | null) => void,
  ): void {
    const isWhole = readSync(this.#fd, buffer, offset, length, position) === length;
    queueMicrotask(() => done(isWhole ? null : new Error('it is cut short')));
  }
}

/** Unpacks every entry, or the files whose names match. */
export async function unpackZip(path: string, tree: TreeWriter, only?: RegExp): Promise<void> {
  const fd = openSync(path, 'r');
  const zip = await fromRandomAccessReaderPromise(new BlockingReader(fd), fstatSync(fd).size, {
    decodeStrings: false,
    autoClose: false,
  });
  tree.checkTotals(zip.entryCount, 0);
  for await (const entry of zip.eachEntry()) {
    const name = nameOf(entry);
    const mode = entry.externalFileAttributes >>> 16;
    if (only && (name.endsWith('/') || !only.test(name))) continue;
    if (name.endsWith('/')) {
      tree.directory(name);
    } else if ((mode & FILE_TYPE) === SYMLINK && entry.uncompressedSize <= LONGEST_LINK_BYTES) {
      const chunks: Buffer[] = [];
      await readEntry(zip, fd, entry, (chunk) => chunks.push(chunk));
      tree.symlink(name, Buffer.concat(chunks).toString());
    } else {
      const file = tree.file(name, { mode, mtime: entry.getLastModDate(), size: entry.uncompressedSize });
      await readEntry(zip, fd, entry, file.write);
      file.end();
    }
  }
}

/** The zip tools of Linux and macOS write UTF-8 names without saying so. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: Entry): string {
  const flags = isUtf8(fileNameRaw) ? generalPurposeBitFlag | UTF8_NAMES : generalPurposeBitFlag;
  return getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

async function readEntry(zip: ZipFile, fd: number, entry: Entry, take: (chunk: Buffer) => void): Promise<void> {
  const quotedName = (): string => JSON.stringify(nameOf(entry));
  if (!entry.canDecodeFileData()) {
    const problem = entry.isEncrypted() ? 'is encrypted' : 'is compressed by a method other than deflate';
    throw new Refusal(`its entry ${quotedName()} ${problem}`);
  }
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  let size = 0;
  let crc = 0;
  for await (const chunk of contentOf(fd, fileDataStart, entry)) {
    size += chunk.length;
    if (size > entry.uncompressedSize) break;
    crc = crc32(chunk, crc);
    take(chunk);
  }
  if (size !== entry.uncompressedSize || crc !== entry.crc32) throw new Error(`${quotedName()} fails its CRC check`);
}

function contentOf(fd: number, start: number, entry: Entry): Iterable<Buffer> | AsyncIterable<Buffer> {
  const { compressedSize, uncompressedSize } = entry;
  const stored = chunksAt(fd, start, compressedSize);
  if (entry.compressionMethod === 0 || compressedSize === 0) return stored;
  if (Math.max(compressedSize, uncompressedSize) > WHOLE_ENTRY_BYTES) {
    return pipeline(stored, createInflateRaw({ chunkSize: CHUNK_BYTES }), () => {});
  }
  const room = Math.max(uncompressedSize + 1, 64);
  return [inflateRawSync(Buffer.concat([...stored]), { chunkSize: room, maxOutputLength: room })];
}

function* chunksAt(fd: number, start: number, length: number): Generator<Buffer> {
  for (let done = 0; done < length; done += CHUNK_BYTES) {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, length - done));
    yield chunk.subarray(0, readSync(fd, chunk, 0, chunk.length, start + done));
  }
}
