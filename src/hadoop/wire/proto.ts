// Declares protobuf messages on protobufjs, so that one declaration gives both the codec and the TypeScript types.
import protobuf from 'protobufjs/light.js';

/** A field's type. The parameters exist only for the compiler: what may be written, and what is read back. */
export interface Kind<Written, Read = Written> {
  readonly name: string;
  readonly types?: { readonly written: Written; readonly read: Read };
}

export type Written<Of extends Kind<unknown>> = NonNullable<Of['types']>['written'];
export type Read<Of extends Kind<unknown>> = NonNullable<Of['types']>['read'];

type Rule = 'required' | 'repeated';
type Field = readonly [number: number, kind: Kind<unknown>, rule?: Rule];
type Fields = Readonly<Record<string, Field>>;
type Having<Of extends Fields, Wanted> = { [Name in keyof Of]: Of[Name][2] extends Wanted ? Name : never }[keyof Of];

export type WrittenFields<Of extends Fields> = {
  readonly [Name in Having<Of, 'required'>]: Written<Of[Name][1]>;
} & { readonly [Name in Having<Of, 'repeated'>]?: readonly Written<Of[Name][1]>[] } & {
  readonly [Name in Having<Of, undefined>]?: Written<Of[Name][1]>;
};

/** An absent field reads as undefined, not as its default: Hadoop gives meaning to absence. */
export type ReadFields<Of extends Fields> = { readonly [Name in Having<Of, 'required'>]: Read<Of[Name][1]> } & {
  readonly [Name in Having<Of, 'repeated'>]: readonly Read<Of[Name][1]>[];
} & { readonly [Name in Having<Of, undefined>]?: Read<Of[Name][1]> };

export interface Codec<Input = never, Output = unknown> {
  encode(value: Input): Uint8Array;
  /** Throws if the bytes are not such a message. */
  decode(bytes: Uint8Array): Output;
}

export interface Message<Of extends Fields>
  extends Kind<WrittenFields<Of>, ReadFields<Of>>,
    Codec<WrittenFields<Of>, ReadFields<Of>> {}

export const bool: Kind<boolean> = { name: 'bool' };
export const bytes: Kind<Uint8Array> = { name: 'bytes' };
export const float: Kind<number> = { name: 'float' };
export const int32: Kind<number> = { name: 'int32' };
/** Exact up to 2^53. Whoever reads one as an identity checks that. */
export const int64: Kind<number> = { name: 'int64' };
export const sint32: Kind<number> = { name: 'sint32' };
export const string: Kind<string> = { name: 'string' };
export const uint32: Kind<number> = { name: 'uint32' };

const root = new protobuf.Root();
const READING = { longs: Number, enums: String, arrays: true };

/** Values go by name. One that is not listed reads as absent. */
export function enumeration<const Name extends string>(name: string, values: Record<Name, number>): Kind<Name> {
  root.add(new protobuf.Enum(name, values));
  return { name };
}

export function message<const Of extends Fields>(name: string, fields: Of): Message<Of> {
  const type = new protobuf.Type(name);
  for (const [field, [number, kind, rule]] of Object.entries(fields)) {
    type.add(new protobuf.Field(field, number, kind.name, rule));
  }
  root.add(type);
  return {
    name,
    encode: (value) => type.encode(type.fromObject(value)).finish(),
    decode: (encoded) => type.toObject(type.decode(encoded), READING) as ReadFields<Of>,
  };
}

export interface Method {
  readonly request: Codec & Kind<unknown>;
  readonly response: Codec & Kind<unknown>;
}

export interface Protocol<Methods extends Record<string, Method> = Record<string, Method>> {
  /** The Java interface, as calls name it. */
  readonly name: string;
  readonly methods: Methods;
}

/** Each method is given as the fields of its request and of its response. */
export function protocol<const Of extends Record<string, readonly [Fields, Fields]>>(
  name: string,
  fields: Of,
): Protocol<{ [Name in keyof Of]: { request: Message<Of[Name][0]>; response: Message<Of[Name][1]> } }> {
  // Two protocols may have a method of the same name.
  const prefix = name.slice(name.lastIndexOf('.') + 1);
  const methods = Object.entries(fields).map(([method, [request, response]]) => [
    method,
    {
      request: message(`${prefix}_${method}Request`, request),
      response: message(`${prefix}_${method}Response`, response),
    },
  ]);
  return { name, methods: Object.fromEntries(methods) };
}
