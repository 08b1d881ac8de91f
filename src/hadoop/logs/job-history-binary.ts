// A `.jhist` file as Hadoop 3 writes it: a line that says so, a line with the schema, and then events in binary Avro.
import avro from 'avsc';
import { InputError } from '../../records/errors.ts';
import { type OnBytes, readBytes } from '../text-stream.ts';
import type { HistoryEvent } from './job-history.ts';

/** Hadoop allows a job 120 counters unless told otherwise, and its schema has 8 KB. */
const MAX_EVENT_BYTES = 16 * 2 ** 20;
const MAX_ITEMS_PER_EVENT = 100_000;

/** A counter may be too large for a number to hold exactly, which avsc's own type takes for an error. */
const roundedLong = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => Number(bytes.readBigInt64LE()),
  toBuffer: () => Buffer.alloc(8),
  fromJSON: Number,
  toJSON: Number,
  isValid: Number.isInteger,
  compare: (a: number, b: number) => Math.sign(a - b),
});

type Decode = (bytes: Buffer, position: number) => { value: HistoryEvent; offset: number };

function decoderOf(schema: string): Decode {
  let items = 0;
  /** avsc believes the length of a list, so a damaged one could otherwise fill the memory. */
  class Counted extends avro.types.LogicalType {
    protected override _fromValue(value: unknown): unknown {
      if (++items > MAX_ITEMS_PER_EVENT) throw new RangeError('The event has too many items.');
      return value;
    }
  }
  const counting = (key: string, type: string | object) =>
    key === 'items' || key === 'values'
      ? { ...(typeof type === 'string' ? { type } : type), logicalType: 'counted' }
      : type;
  const options = { logicalTypes: { counted: Counted }, registry: { long: roundedLong } };
  const type = avro.Type.forSchema(JSON.parse(schema, counting), options);
  return (bytes, position) => {
    items = 0;
    return type.decode(bytes, position);
  };
}

/** A directory's thousands of files have the same schema, which takes longer to compile than most do to read. */
let latest: { readonly schema: string; readonly decode: Decode } | undefined;

export async function* binaryHistoryEvents(file: string, onBytes?: OnBytes): AsyncGenerator<HistoryEvent> {
  let rest = Buffer.alloc(0);
  let decode: Decode | undefined;
  try {
    for await (const chunk of readBytes(file, onBytes)) {
      rest = Buffer.concat([rest, chunk]);
      if (rest.length > MAX_EVENT_BYTES) throw new RangeError('The event is too large.');
      let position = 0;
      if (!decode) {
        const schemaAt = rest.indexOf('\n') + 1;
        position = rest.indexOf('\n', schemaAt) + 1;
        if (position === 0) continue;
        const schema = rest.toString('utf8', schemaAt, position);
        if (latest?.schema !== schema) latest = { schema, decode: decoderOf(schema) };
        decode = latest.decode;
      }
      for (let next = decode(rest, position); next.offset > position; next = decode(rest, position)) {
        position = next.offset;
        // An event is in a union, and so in an object whose one key is the name of its type.
        yield { type: next.value.type, event: Object.values(next.value.event)[0] };
      }
      rest = rest.subarray(position);
    }
  } catch (failure) {
    if (failure instanceof InputError) throw failure;
    throw new InputError(`${file}: this job history is damaged. It is binary, so copy it as it is and not as text`);
  }
  if (rest.length > 0)
    throw new InputError(`${file}: the file is cut short inside ${decode ? 'an event' : 'its schema'}`);
}
