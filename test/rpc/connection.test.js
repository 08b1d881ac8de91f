import { once } from 'node:events';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import { digestClient } from '../../src/hadoop/wire/digest-md5.ts';
import { CallId, Frame, FrameReader, frame, preamble } from '../../src/hadoop/wire/frames.ts';
import { RpcClient } from '../../src/hadoop/wire/rpc-client.ts';
import { clientProtocol } from '../../src/hadoop/wire/schema/client-protocol.ts';
import { MethodHeader, RpcRequestHeader, RpcResponseHeader, RpcSasl } from '../../src/hadoop/wire/schema/ipc.ts';
import { RPC_LIMITS } from '../../src/servers/rpc/connection.ts';
import { serveRpc } from '../../src/servers/rpc/server.ts';
import { TokenAuthority } from '../../src/servers/rpc/token-authority.ts';
import { damaged, SEEDED } from './fuzz.js';

const authority = new TokenAuthority();
const token = authority.clientToken('ada', '');
const handlers = {
  getQueueInfo: ({ name }, user) => ({ queue: { name, path: user } }),
  getClusterMetrics: () => {
    throw new TypeError('a slip of ours');
  },
};

let server;
const serve = async (limits) => {
  server = await serveRpc(
    { protocol: clientProtocol, secretManager: authority.clientSecretManager(), handlers },
    { ...RPC_LIMITS, ...limits },
  );
};
afterEach(() => server.close());

const client = (identity = token, protocol = clientProtocol) => RpcClient.connect(protocol, { ...server, identity });
const works = async (rpc) =>
  expect((await rpc.call('getQueueInfo', { name: 'q' })).queue).toMatchObject({ name: 'q', path: 'ada' });

const request = (callId, ...messages) =>
  frame(
    RpcRequestHeader.encode({ kind: 'PROTOCOL_BUFFER', operation: 'FINAL_PACKET', callId, clientId: Buffer.alloc(16) }),
    ...messages,
  );
const methodHeader = (method, protocolVersion = 1) =>
  MethodHeader.encode({ method, protocol: clientProtocol.name, protocolVersion });
const queueCall = request(
  0,
  methodHeader('getQueueInfo'),
  clientProtocol.methods.getQueueInfo.request.encode({ name: 'q' }),
);
const negotiation = Buffer.concat([preamble(true), request(CallId.SASL, RpcSasl.encode({ state: 'NEGOTIATE' }))]);

async function rawSocket() {
  const socket = connect({ ...server, noDelay: true }).on('error', () => {});
  await once(socket, 'connect');
  return socket;
}

/** A socket that has proved the token, and on which a test may then write anything. */
async function admitted() {
  const socket = await rawSocket();
  const frames = new FrameReader(socket);
  const receive = async () => {
    const received = await frames.frame(1000);
    return { ...received.next(RpcResponseHeader), received };
  };
  socket.write(negotiation);
  const { auths } = (await receive()).received.next(RpcSasl);
  const response = await digestClient(token).initiate(auths[0], 'authentication');
  socket.write(request(CallId.SASL, RpcSasl.encode({ state: 'INITIATE', token: response })));
  await receive();
  socket.write(request(CallId.CONTEXT, Buffer.alloc(0)));
  return { socket, receive };
}

test('a token says who calls, and pings go unanswered', async () => {
  await serve();
  await works(await client());
  const { socket, receive } = await admitted();
  socket.write(Buffer.concat([request(CallId.PING), queueCall]));
  expect(await receive()).toMatchObject({ callId: 0, status: 'SUCCESS' });
});

test.each([
  ['no token', 'root', 'AccessControlException'],
  ["another cluster's token", new TokenAuthority().clientToken('ada', ''), 'InvalidToken'],
  ['a token of another kind', authority.masterToken('appattempt_1_0001_000001'), 'InvalidToken'],
  ['a changed identifier', { ...token, identifier: authority.clientToken('root', '').identifier }, 'InvalidToken'],
])('a caller with %s is refused', async (_, identity, name) => {
  await serve();
  await expect(client(identity).then(works)).rejects.toMatchObject({
    className: expect.stringContaining(name),
    code: 'FATAL_UNAUTHORIZED',
  });
});

test('a call that cannot be served says why, and the connection lives', async () => {
  await serve();
  const rpc = await client();
  await expect(rpc.call('getApplications', {})).rejects.toMatchObject({
    className: 'org.apache.hadoop.ipc.RpcNoSuchMethodException',
    message: 'yarnlet does not support getApplications.',
  });
  await expect(rpc.call('getClusterMetrics', {})).rejects.toMatchObject({ code: 'ERROR_RPC_SERVER' });
  await works(rpc);

  const stranger = await client(token, { ...clientProtocol, name: 'Other' });
  await expect(works(stranger)).rejects.toMatchObject({ code: 'ERROR_NO_SUCH_PROTOCOL' });

  const { socket, receive } = await admitted();
  socket.write(Buffer.concat([request(1, methodHeader('constructor')), request(2, methodHeader('getQueueInfo', 2))]));
  expect(await receive()).toMatchObject({ callId: 1, errorCode: 'ERROR_NO_SUCH_METHOD' });
  expect(await receive()).toMatchObject({ callId: 2, errorCode: 'ERROR_RPC_VERSION_MISMATCH' });
});

test.each([
  ['HTTP', Buffer.from('GET / HTTP/1.1\r\n\r\n'), 'FATAL_VERSION_MISMATCH'],
  ['another version', Buffer.from('hrpc\x08\0\0'), 'FATAL_VERSION_MISMATCH'],
  ['a large frame before a token', Buffer.from([...preamble(true), 0, 1, 0, 0]), 'FATAL_INVALID_RPC_HEADER'],
  ['a call in place of SASL', Buffer.concat([preamble(true), queueCall]), 'FATAL_INVALID_RPC_HEADER'],
  ['garbage', Buffer.concat([preamble(true), frame(Buffer.from([255, 255]))]), 'FATAL_DESERIALIZING_REQUEST'],
])('%s ends the connection with an error', async (_, bytes, errorCode) => {
  await serve();
  const socket = await rawSocket();
  socket.write(bytes);
  const header = new Frame((await buffer(socket)).subarray(4)).next(RpcResponseHeader);
  expect(header).toMatchObject({ status: 'FATAL', errorCode });
});

test('a frame over the limit is refused from its length alone', async () => {
  await serve();
  const { socket, receive } = await admitted();
  socket.write(Buffer.from([0, 0x80, 0, 1]));
  expect(await receive()).toMatchObject({ status: 'FATAL', errorMessage: expect.stringContaining('8388608') });
});

test('a stranger that stalls is dropped', async () => {
  await serve({ handshakeMs: 1 });
  const socket = await rawSocket();
  socket.write('hr');
  await new Promise((closed) => socket.resume().on('close', closed));
  expect(socket.bytesRead).toBe(0);
});

test('a caller that stalls inside a frame is dropped', async () => {
  await serve({ idleMs: 1 });
  const { socket, receive } = await admitted();
  socket.write(queueCall.subarray(0, 9));
  await expect(receive()).rejects.toMatchObject({ name: 'ConnectionClosed' });
});

test('strangers make way for a caller with a token, and callers with tokens are limited too', async () => {
  await serve({ connections: 2 });
  await rawSocket();
  await rawSocket();
  const first = await client();
  await works(first);
  await works(await client());
  await expect(client()).rejects.toMatchObject({ name: 'ConnectionClosed' });
  await works(first);
});

test('damaged handshakes and calls harm no other connection', async () => {
  await serve();
  const bystander = await client();
  const codes = new Set();
  const fuzz = (valid, send) =>
    fc.assert(fc.asyncProperty(damaged(valid), send), { ...SEEDED, numRuns: SEEDED.numRuns / 4 });
  await fuzz(negotiation, async (bytes) => {
    const socket = await rawSocket();
    await new Promise((closed) => socket.end(bytes).resume().on('close', closed));
  });
  await fuzz(queueCall.subarray(4), async (body) => {
    const { socket, receive } = await admitted();
    socket.write(Buffer.concat([Buffer.of(0, 0, 0, body.length), body, queueCall]));
    codes.add((await receive()).errorCode);
    socket.destroy();
  });
  expect(codes).toContain('FATAL_DESERIALIZING_REQUEST');
  expect(codes).not.toContain('ERROR_RPC_SERVER');
  await works(bystander);
});
