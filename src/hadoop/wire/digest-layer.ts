// DIGEST-MD5's integrity and confidentiality (RFC 2831, sections 2.3 and 2.4), as a client.
import { createCipheriv, createDecipheriv, createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { SecurityLayer } from './sasl.ts';

/** The strongest that the mechanism has: two-key triple DES, chained from one message to the next. */
export const CIPHER = '3des';
const BLOCK_BYTES = 8;
const MAC_BYTES = 10;
/** A version, which is 1, and a sequence number. */
const TRAILER_BYTES = 6;

export const sameBytes = (a: Uint8Array, b: Uint8Array): boolean => a.length === b.length && timingSafeEqual(a, b);

/** DES takes seven bits of key from the top of each byte. */
function spread(key: Buffer): Buffer {
  const bits = [...key].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  return Buffer.from((bits.match(/.{7}/g) ?? []).map((seven) => Number.parseInt(`${seven}0`, 2)));
}

/** The keys and the count of the messages that go one way. */
function direction(sessionKey: Buffer, way: 'client-to-server' | 'server-to-client') {
  const derive = (purpose: string) => createHash('md5').update(sessionKey).update(purpose).digest();
  const signingKey = derive(`Digest session key to ${way} signing key magic constant`);
  const sealingKey = derive(`Digest H(A1) to ${way} sealing key magic constant`);
  let sequence = 0;
  return {
    cipher: ['des-ede-cbc', spread(sealingKey.subarray(0, 14)), sealingKey.subarray(-BLOCK_BYTES)] as const,
    sign(message: Uint8Array) {
      const trailer = Buffer.alloc(TRAILER_BYTES);
      trailer.writeUInt32BE(sequence++ >>> 0, trailer.writeUInt16BE(1));
      const mac = createHmac('md5', signingKey).update(trailer.subarray(2)).update(message).digest();
      return { mac: mac.subarray(0, MAC_BYTES), trailer };
    },
  };
}

export function digestLayer(sessionKey: Buffer, isPrivate: boolean, bufferBytes: number): SecurityLayer {
  const [out, back] = [direction(sessionKey, 'client-to-server'), direction(sessionKey, 'server-to-client')];
  const cipher = isPrivate ? createCipheriv(...out.cipher).setAutoPadding(false) : undefined;
  const decipher = isPrivate ? createDecipheriv(...back.cipher).setAutoPadding(false) : undefined;
  const paddingFor = (length: number): Buffer => {
    const count = isPrivate ? BLOCK_BYTES - ((length + MAC_BYTES) % BLOCK_BYTES) : 0;
    return Buffer.alloc(count, count);
  };
  return {
    bufferBytes,
    wrap(message) {
      const { mac, trailer } = out.sign(message);
      const body = Buffer.concat([message, paddingFor(message.length), mac]);
      return Buffer.concat([cipher?.update(body) ?? body, trailer]);
    },
    unwrap(wrapped) {
      const sealed = wrapped.subarray(0, -TRAILER_BYTES);
      const body = decipher?.update(sealed) ?? sealed;
      const padding = isPrivate ? (body.at(-MAC_BYTES - 1) ?? 0) : 0;
      const message = body.subarray(0, -MAC_BYTES - padding);
      const { mac, trailer } = back.sign(message);
      const rest = Buffer.concat([body.subarray(message.length), wrapped.subarray(sealed.length)]);
      return sameBytes(rest, Buffer.concat([paddingFor(message.length), mac, trailer])) ? message : undefined;
    },
  };
}
