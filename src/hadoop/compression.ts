// The codecs in which logs and traces are kept: gzip, and those of Spark's event logs. Libraries load on first use.
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../records/errors.ts';

export type Bytes = AsyncIterable<Buffer>;

/** The data ends in mid-stream, as that of a file does while it is being written. */
export class CutShort extends InputError {}

/** Small enough for V8 and malloc to reuse memory for each piece, and not map it afresh. */
export const CHUNK_BYTES = 96 * 1024;
/** Spark's blocks have 32 KB unless it is told otherwise, and lz4-java's at most this. */
const MAX_BLOCK_BYTES = 32 * 2 ** 20;
/** Four bytes of zstd can stand for 128 KB, so it is decoded in small steps. */
const ZSTD_STEP_BYTES = 2048;
const LZ4 = { headerBytes: 21, methodAt: 8, packedSizeAt: 9, sizeAt: 13, stored: 0x10 };
const SNAPPY_HEADER_BYTES = 16;

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

function checkedSize(bytes: number): number {
  if (bytes > MAX_BLOCK_BYTES) throw new RangeError('The block is larger than any that Spark writes.');
  return bytes;
}

/** Cuts a stream into blocks. `lengthOf` is shown at least `headerBytes` of each. */
async function* blocksOf(bytes: Bytes, headerBytes: number, lengthOf: (start: Buffer) => number): Bytes {
  let rest = Buffer.alloc(0);
  for await (const chunk of bytes) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= headerBytes && rest.length >= lengthOf(rest)) {
      const length = lengthOf(rest);
      yield rest.subarray(0, length);
      rest = rest.subarray(length);
    }
  }
  if (rest.length > 0) throw new CutShort();
}

async function* gunzip(bytes: Bytes): Bytes {
  const unzipped = createGunzip({ chunkSize: CHUNK_BYTES });
  // A failure anywhere destroys `unzipped` with it, and so is thrown below.
  pipeline(Readable.from(bytes, { objectMode: false }), unzipped, () => {});
  try {
    yield* unzipped;
  } catch (failure) {
    throw (failure as NodeJS.ErrnoException).code === 'Z_BUF_ERROR' ? new CutShort() : failure;
  }
}

async function* unzstd(bytes: Bytes): Bytes {
  const { Decompress, ZstdErrorCode } = await import('fzstd');
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => void blocks.push(asBuffer(block)));
  try {
    for await (const chunk of bytes) {
      for (let start = 0; start < chunk.length; start += ZSTD_STEP_BYTES) {
        decoder.push(chunk.subarray(start, start + ZSTD_STEP_BYTES));
        yield* blocks.splice(0);
      }
    }
    decoder.push(new Uint8Array(), true);
    yield* blocks;
  } catch (failure) {
    throw (failure as { code?: unknown }).code === ZstdErrorCode.UnexpectedEOF ? new CutShort() : failure;
  }
}

/** lz4-java's block stream, which the `lz4` command does not read. */
async function* unlz4(bytes: Bytes): Bytes {
  const { decompressLz4Raw } = await import('hyparquet-compressors');
  const lengthOf = (start: Buffer): number => LZ4.headerBytes + checkedSize(start.readUInt32LE(LZ4.packedSizeAt));
  for await (const block of blocksOf(bytes, LZ4.headerBytes, lengthOf)) {
    const packed = block.subarray(LZ4.headerBytes);
    const isStored = (block.readUInt8(LZ4.methodAt) & 0xf0) === LZ4.stored;
    yield isStored ? packed : asBuffer(decompressLz4Raw(packed, checkedSize(block.readUInt32LE(LZ4.sizeAt))));
  }
}

/** snappy-java's stream: a header, and then each block after its length. */
async function* unsnappy(bytes: Bytes): Bytes {
  const { compressors } = await import('hyparquet-compressors');
  const isHeader = (start: Buffer): boolean => start[0] === 0x82;
  const lengthOf = (start: Buffer): number =>
    isHeader(start) ? SNAPPY_HEADER_BYTES : 4 + checkedSize(start.readUInt32BE());
  for await (const block of blocksOf(bytes, 4, lengthOf)) {
    if (isHeader(block)) continue;
    const packed = block.subarray(4);
    // A block begins with its unpacked size, seven bits to a byte and the lowest first.
    const digits = packed.subarray(0, packed.findIndex((byte) => byte < 0x80) + 1);
    const size = digits.reduceRight((sum, byte) => sum * 0x80 + (byte & 0x7f), 0);
    yield asBuffer(compressors.SNAPPY?.(packed, checkedSize(size)) as Uint8Array);
  }
}

/** By how a file begins, in Latin-1. One that is not read comes with the way to unpack it. */
const CODECS: readonly (readonly [magic: string, name: string, unpack: string | ((bytes: Bytes) => Bytes)])[] = [
  ['\x1f\x8b', 'gzip', gunzip],
  ['\x28\xb5\x2f\xfd', 'zstd', unzstd],
  ['LZ4Block', 'lz4', unlz4],
  ['\x82SNAPPY', 'snappy', unsnappy],
  ['ZV\x01', 'lzf', 'java -jar $SPARK_HOME/jars/compress-lzf-*.jar -d'],
  ['ZV\x00', 'lzf', 'java -jar $SPARK_HOME/jars/compress-lzf-*.jar -d'],
  ['\x04\x22\x4d\x18', 'lz4', 'unlz4'],
  ['PK\x03\x04', 'zip', 'unzip'],
  ['BZh', 'bzip2', 'bunzip2'],
  ['\xfd7zXZ', 'xz', 'unxz'],
];

/** The bytes themselves unless `head`, the first of them, shows a codec. */
export async function* decompressed(bytes: Bytes, head: Buffer, file: string): Bytes {
  const [, name, unpack] = CODECS.find(([magic]) => head.toString('latin1', 0, magic.length) === magic) ?? [];
  if (!unpack) return yield* bytes;
  if (typeof unpack === 'string') {
    throw new InputError(`${file}: this is packed with ${name}. Unpack it first, with: ${unpack} FILE`);
  }
  try {
    yield* unpack(bytes);
  } catch (failure) {
    if (failure instanceof CutShort) throw new CutShort(`${file}: the ${name} data is cut short`);
    throw Object(failure).syscall ? failure : new InputError(`${file}: the ${name} data is damaged`);
  }
}
