// One node's logs of one application, as `yarn logs` reads them: a TFile whose keys are container ids.
import type { ContainerId } from '../../records/ids.ts';

const MAGIC = Buffer.from('d111d36891b5d7b639df414092bae150', 'hex');
/** 1.0, both of the TFile and of the block file that holds it. */
const FORMAT_VERSION = Buffer.of(0, 1, 0, 0);
const LOG_VERSION = Buffer.of(0, 0, 0, 1);
const NO_COMPRESSION = 'none';
/** Says that eight bytes follow. Readers take that form for any number. */
const LONG_FOLLOWS = -121;

export interface LogFile {
  readonly name: string;
  readonly size: number;
  readonly read: () => AsyncIterable<Uint8Array>;
}

export interface NodeLogs {
  readonly owner: string;
  /** By the kind of access, such as VIEW_APP. */
  readonly acls: Readonly<Record<string, string>>;
  readonly containers: ReadonlyMap<ContainerId, readonly LogFile[]>;
}

type Value = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

function long(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(BigInt(value));
  return bytes;
}

const number = (value: number): Buffer => Buffer.concat([Buffer.of(LONG_FOLLOWS), long(value)]);
const sized = (...parts: Uint8Array[]): Buffer => Buffer.concat([number(Buffer.concat(parts).length), ...parts]);
const string = (text: string): Buffer => sized(Buffer.from(text));
/** Uncompressed, so its two sizes are the same. */
const region = (offset: number, size: number): Buffer => Buffer.concat([offset, size, size].map(number));

/** Java's `writeUTF`, which encodes each half of a surrogate pair by itself. */
function javaText(text: string): Buffer {
  const bytes = text.split('').flatMap((unit) => {
    const code = unit.charCodeAt(0);
    if (code < 0x800) return [...Buffer.from(unit)];
    return [0xe0 | (code >> 12), 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f)];
  });
  return Buffer.from([bytes.length >> 8, bytes.length & 0xff, ...bytes]);
}

/** A file's size comes first, so one that has changed since is cut or filled to fit. */
async function* filesValue(files: readonly LogFile[]): AsyncGenerator<Uint8Array> {
  for (const { name, size, read } of files) {
    yield Buffer.concat([javaText(name), javaText(String(size))]);
    if (size === 0) continue;
    let left = size;
    for await (const chunk of read()) {
      yield chunk.subarray(0, left);
      left -= chunk.length;
      if (left <= 0) break;
    }
    for (; left > 0; left -= 2 ** 16) yield Buffer.alloc(Math.min(left, 2 ** 16), '\n');
  }
}

/** A value comes in chunks, of which all but the last have their lengths negated. */
async function* record(key: Buffer, value: Value): AsyncGenerator<Uint8Array> {
  yield sized(key);
  for await (const chunk of value) if (chunk.length > 0) yield Buffer.concat([number(-chunk.length), chunk]);
  yield number(0);
}

/** The indexes, and the way to find them, that follow one block of records. */
function trailer(keys: readonly Buffer[], dataBytes: number): Buffer {
  const [first = Buffer.of(), last = first] = [keys[0], keys.at(-1)];
  const blocks = Object.entries({
    'TFile.meta': Buffer.concat([FORMAT_VERSION, number(keys.length), string('')]),
    'TFile.index': Buffer.concat([sized(sized(first)), sized(sized(last), number(keys.length))]),
    'BCFile.index': Buffer.concat([string(NO_COMPRESSION), number(1), region(MAGIC.length, dataBytes)]),
  });
  let offset = MAGIC.length + dataBytes;
  const entries = blocks.flatMap(([name, { length }]) => {
    offset += length;
    return [string(`data:${name}`), string(NO_COMPRESSION), region(offset - length, length)];
  });
  const index = [number(blocks.length), ...entries];
  return Buffer.concat([...blocks.map(([, bytes]) => bytes), ...index, long(offset), FORMAT_VERSION, MAGIC]);
}

export async function* aggregatedLog({ owner, acls, containers }: NodeLogs): AsyncGenerator<Uint8Array> {
  const values: [string, Value][] = [
    ['VERSION', [LOG_VERSION]],
    ['APPLICATION_ACL', Object.entries(acls).flat().map(javaText)],
    ['APPLICATION_OWNER', [javaText(owner)]],
    ...Array.from(containers, ([id, files]): [string, Value] => [id, filesValue(files)]),
  ];
  let dataBytes = 0;
  yield MAGIC;
  for (const [key, value] of values) {
    for await (const bytes of record(javaText(key), value)) {
      dataBytes += bytes.length;
      yield bytes;
    }
  }
  yield trailer(
    values.map(([key]) => javaText(key)),
    dataBytes,
  );
}
