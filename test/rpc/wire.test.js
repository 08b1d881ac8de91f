import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { containerIdFromWire, containerIdToWire } from '../../src/hadoop/wire/convert/ids.ts';
import { launchFromWire, submissionFromWire } from '../../src/hadoop/wire/convert/launch.ts';
import { askFromWire } from '../../src/hadoop/wire/convert/resources.ts';
import { readCredentials, writeCredentials } from '../../src/hadoop/wire/credentials.ts';
import { Challenge, digestClient } from '../../src/hadoop/wire/digest-md5.ts';
import { HadoopException } from '../../src/hadoop/wire/exceptions.ts';
import { ConnectionClosed, Frame, FrameReader, frame } from '../../src/hadoop/wire/frames.ts';
import {
  ContainerId,
  LaunchContext,
  ResourceRequest,
  SubmissionContext,
} from '../../src/hadoop/wire/schema/records.ts';
import { CredentialSet } from '../../src/hadoop/wire/schema/tokens.ts';
import { vint, WritableReader } from '../../src/hadoop/wire/writable.ts';
import { InputError } from '../../src/runtime/errors.ts';
import { damaged, SEEDED } from './fuzz.js';

const overWire = (codec, value) => codec.decode(codec.encode(value));
const buffer = fc.uint8Array({ maxLength: 300, size: 'max' }).map((bytes) => Buffer.from(bytes));
const token = { identifier: Buffer.from('who'), password: Buffer.from('secret'), kind: 'kind', service: 'host:1' };

describe('vints', () => {
  test.each([
    [127, '7f'],
    [128, '8f80'],
    [256, '8e0100'],
    [2 ** 32, '8b0100000000'],
  ])('%i is %s', (value, hex) => {
    expect(vint(value).toString('hex')).toBe(hex);
    expect(new WritableReader(Buffer.from(hex, 'hex')).vint()).toBe(value);
  });
});

describe('credentials', () => {
  test('the empty set is what Spark submits', () => {
    expect(writeCredentials({ tokens: new Map() }).toString('hex')).toBe('48445453000000');
  });

  test('what is written is read back, with or without padding', () => {
    const anyToken = fc.record(
      { identifier: buffer, password: buffer, kind: fc.string({ unit: 'grapheme' }), service: fc.string() },
      { noNullPrototype: true },
    );
    const byAlias = (value) => fc.array(fc.tuple(fc.string(), value)).map((entries) => new Map(entries));
    const property = fc.property(byAlias(anyToken), byAlias(buffer), fc.nat(9), (tokens, secrets, padding) => {
      const file = Buffer.concat([writeCredentials({ tokens, secrets }), Buffer.alloc(padding)]);
      expect(readCredentials(file)).toEqual({ tokens, secrets });
    });
    fc.assert(property, { ...SEEDED, numRuns: 50 });
  });

  const protobufFile = Buffer.concat([
    Buffer.from('HDTS\x01'),
    frame(CredentialSet.encode({ tokens: [{ alias: 'a', token }] })).subarray(4),
  ]);

  test('the protobuf format is read too', () => {
    expect(readCredentials(protobufFile).tokens).toEqual(new Map([['a', token]]));
  });

  test('damage gives a result or a clear error', () => {
    const writableFile = writeCredentials({ tokens: new Map([['a', token]]) });
    let refused = 0;
    const property = fc.property(fc.oneof(damaged(writableFile), damaged(protobufFile)), (file) => {
      try {
        readCredentials(file);
      } catch (failure) {
        expect(failure).toBeInstanceOf(InputError);
        refused++;
      }
    });
    fc.assert(property, SEEDED);
    expect(refused).toBeGreaterThan(SEEDED.numRuns / 4);
  });
});

describe('frames', () => {
  test('are the same however the stream is cut up', async () => {
    const property = fc.asyncProperty(fc.array(buffer), fc.integer({ min: 1, max: 700 }), async (bodies, size) => {
      const stream = Buffer.concat(bodies.map((body) => frame(body)));
      const chunks = Array.from({ length: Math.ceil(stream.length / size) }, (_, index) =>
        stream.subarray(index * size, (index + 1) * size),
      );
      const reader = new FrameReader(Readable.from(chunks));
      const frames = [];
      for (const _ of bodies) frames.push(await reader.frame(1000));
      expect(frames.map((each) => each.next({ decode: Buffer.from }))).toEqual(bodies);
      await expect(reader.frame(1000)).rejects.toThrow(ConnectionClosed);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 60 });
  });
});

describe('DIGEST-MD5', () => {
  const answer = ({ bytes }, client) => client.initiate({ challenge: bytes }, 'authentication');

  test('each side proves the password to the other', async () => {
    const [challenge, client] = [new Challenge(), digestClient(token)];
    const response = await answer(challenge, client);
    const { identifier, proof } = challenge.verify(response, () => token.password);
    expect([identifier, client.complete(proof)]).toEqual([token.identifier, undefined]);
    expect(() => client.complete(Buffer.from('rspauth=0'))).toThrow('does not know the token');
    expect(challenge.verify(response, () => Buffer.from('other'))).toBeUndefined();
  });

  test('a response that was overheard is no use on another connection', async () => {
    const response = await answer(new Challenge(), digestClient(token));
    expect(new Challenge().verify(response, () => token.password)).toBeUndefined();
  });

  test('no change to a response with the wrong password passes', async () => {
    const challenge = new Challenge();
    const response = await answer(challenge, digestClient({ ...token, password: Buffer.from('guess') }));
    fc.assert(
      fc.property(damaged(response), (changed) => challenge.verify(changed, () => token.password) === undefined),
      SEEDED,
    );
  });
});

describe('records', () => {
  test.each(['container_1700000000000_0007_02_000031', 'container_e17_1700000000000_12345_01_1000001'])(
    '%s survives the wire',
    (id) => expect(containerIdFromWire(overWire(ContainerId, containerIdToWire(id)))).toBe(id),
  );

  test("an ask takes Hadoop's defaults, and keeps its custom resources", () => {
    const amounts = Object.entries({ 'memory-mb': 512, vcores: 1, 'yarn.io/gpu': 2, unused: 0 });
    const resource = { memory: 512, vcores: 1, amounts: amounts.map(([name, value]) => ({ name, value })) };
    expect(askFromWire(overWire(ResourceRequest, { location: '*', count: 3, resource }))).toEqual({
      priority: 0,
      allocationRequestId: -1,
      location: '*',
      count: 3,
      relaxLocality: true,
      resource: { memory: 512, vcores: 1, custom: { 'yarn.io/gpu': 2 } },
    });
  });

  test.each([
    [{ scheme: 'file', port: -1, path: '/data/50% #1.txt' }, '/data/50% #1.txt'],
    [{ scheme: 'http', host: '127.0.0.1', port: 81, path: '/a b/#1' }, 'http://127.0.0.1:81/a%20b/%231'],
  ])('a path keeps its meaning in %j', (url, expected) => {
    const resources = [{ key: 'link', value: { url, type: 'FILE', visibility: 'PRIVATE' } }];
    expect(launchFromWire(overWire(LaunchContext, { resources }), { units: new Map() }).resources.link.url).toBe(
      expected,
    );
  });

  test('a damaged submission gives a submission or an error meant for the caller', () => {
    const value = { url: { scheme: 'file', path: '/a' }, type: 'FILE', visibility: 'PUBLIC', timestamp: 5 };
    const whole = SubmissionContext.encode({
      id: { clusterTimestamp: 1, sequence: 1 },
      resource: { memory: 1024, vcores: 1 },
      launch: {
        commands: ['true'],
        resources: [{ key: 'a', value }],
        credentials: writeCredentials({ tokens: new Map([['a', token]]) }),
      },
    });
    const outcomes = new Set();
    const property = fc.property(damaged(whole), (bytes) => {
      try {
        submissionFromWire(new Frame(frame(bytes).subarray(4)).next(SubmissionContext), 'user', { units: new Map() });
        outcomes.add('accepted');
      } catch (failure) {
        outcomes.add(failure.constructor);
      }
    });
    fc.assert(property, SEEDED);
    expect(outcomes).toEqual(new Set(['accepted', HadoopException, InputError]));
  });
});
