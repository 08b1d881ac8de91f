// The primitives of Hadoop's own serialization, which predates its use of protobuf.
import { InputError } from '../../records/errors.ts';

const LARGEST_IN_ONE_BYTE = 127;
/** A longer number starts with this, less the count of the bytes that follow. */
const LENGTH_MARK = 0x90;
const MOST_BYTES = 6;

/** Hadoop's variable-length form of a count or a size. It is not protobuf's varint. */
export function vint(value: number): Buffer {
  if (value <= LARGEST_IN_ONE_BYTE) return Buffer.of(value);
  const digits = Buffer.alloc(Math.ceil(value.toString(16).length / 2));
  digits.writeUIntBE(value, 0, digits.length);
  return Buffer.of(LENGTH_MARK - digits.length, ...digits);
}

export function sized(value: string | Uint8Array): Buffer {
  const bytes = Buffer.from(value);
  return Buffer.concat([vint(bytes.length), bytes]);
}

export class WritableReader {
  #rest: Buffer;

  constructor(bytes: Uint8Array) {
    this.#rest = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  bytes(count: number): Buffer {
    if (count > this.#rest.length) throw new InputError('The token data is cut short.');
    const taken = this.#rest.subarray(0, count);
    this.#rest = this.#rest.subarray(count);
    return taken;
  }

  vint(): number {
    const first = this.bytes(1).readUInt8();
    if (first <= LARGEST_IN_ONE_BYTE) return first;
    const length = LENGTH_MARK - first;
    if (length < 1 || length > MOST_BYTES) throw new InputError('The token data holds an impossible length.');
    return this.bytes(length).readUIntBE(0, length);
  }

  sized(): Buffer {
    return this.bytes(this.vint());
  }

  text(): string {
    return this.sized().toString();
  }

  /** A count, then that many items. */
  list<Item>(item: () => Item): Item[] {
    const items: Item[] = [];
    for (let left = this.vint(); left > 0; left--) items.push(item());
    return items;
  }
}
