// What a client checks before it shows a credential or believes an answer. interop/secure has the real Kerberos.
import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../dist/api/client.js';
import { request } from '../../dist/client/http.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { WebHdfs } from '../../dist/client/rpc/web-hdfs.js';
import { kerberosClient } from '../../dist/client/security/kerberos-sasl.js';
import { serverPrincipal, shortName } from '../../dist/client/security/principals.js';
import { Spnego } from '../../dist/client/security/spnego.js';
import { digestLayer } from '../../dist/hadoop/wire/digest-layer.js';
import { digestClient } from '../../dist/hadoop/wire/digest-md5.js';
import { CallId, frame } from '../../dist/hadoop/wire/frames.js';
import { RpcClient } from '../../dist/hadoop/wire/rpc-client.js';
import { clientProtocol } from '../../dist/hadoop/wire/schema/client-protocol.js';
import { RpcResponseHeader, RpcSasl } from '../../dist/hadoop/wire/schema/ipc.js';
import { serve, tempDir } from '../host/support.js';

const KEY = 'yarn.resourcemanager.principal';
const context = { firstToken: Buffer.from('ticket'), isEstablished: false, accept: () => Buffer.alloc(0), close() {} };
const fakeLogin = () => ({ initiate: vi.fn(async () => context) });

test('koffi is loaded only for Kerberos, and a missing library is named', async () => {
  const isLoaded = () => process.report.getReport().sharedObjects.some((path) => path.includes('koffi'));
  await (await connect({ 'hadoop.rpc.protection': 'privacy' })).stop();
  expect(isLoaded()).toBe(false);
  vi.stubEnv('YARNLET_GSSAPI_LIBRARY', `${tempDir()}/absent.so`);
  onTestFinished(vi.unstubAllEnvs);
  await expect(connect({ 'hadoop.security.authentication': ' Kerberos ' })).rejects.toThrow('absent.so does not load');
  expect(isLoaded()).toBe(true);
});

test.each([
  [{ 'hadoop.security.authentication': 'kerberso' }, {}, 'neither simple nor kerberos'],
  [{ 'hadoop.rpc.protection': 'privacy,secrecy' }, {}, 'is not a list of'],
  [{}, { keytab: 'etl.keytab' }, 'are for Kerberos'],
  [{}, { proxyUser: 'bob' }, 'are for Kerberos'],
])('%o with %o is refused, and is not taken for less', (conf, options, message) =>
  expect(connect(conf, options)).rejects.toThrow(message),
);

test.each([
  ['alice@CORP', undefined, 'alice'],
  ['etl/edge.corp@CORP', 'DEFAULT', 'etl'],
  ['nn/a@CORP', '\r\n RULE:[1:$1](nn)s/.*/no/\r\n RULE:[2:$1@$0](nn@CORP)s/.*/hdfs/\r\n DEFAULT', 'hdfs'],
  ['nnx/a@CORP', 'RULE:[2:$1](nn)s/.*/hdfs/ DEFAULT', 'nnx'],
  ['J.R.Doe@AD', 'RULE:[1:$1@$0](.*@AD)s/@.*///L', 'j.r.doe'],
  ['J.R.Doe@AD', 'RULE:[1:$1]s/\\./_/g', 'J_R_Doe'],
  ['Ann@ad.corp', 'RULE:[1:$1@$0](.*@\\Qad.corp\\E$)s/@\\Qad.corp\\E$/_ad/', 'Ann_ad'],
  ['Ann@adXcorp', 'RULE:[1:$1@$0](.*@\\Qad.corp\\E$)s/@.*/_ad/', 'Ann'],
])('%s under %j is the user %s', (principal, rules, user) => expect(shortName(principal, rules)).toBe(user));

describe("a server's principal", () => {
  const check = (claimed, expected) => {
    const [protocol, serverId] = claimed.split('/');
    return serverPrincipal({ protocol, serverId }, { key: KEY, host: '127.0.0.1', ...expected });
  };

  test.each([
    ['rm/127.0.0.1', { principal: 'rm/_HOST@CORP' }],
    ['rm/alias', { principal: 'rm/alias@CORP' }],
    ['rm/b.corp', { principal: 'rm/_HOST@OTHER', pattern: '{rm,yarn}/?.corp@CORP' }],
    ['router/127.0.0.1', { principal: 'nn/_HOST@CORP', isAnyService: true }],
  ])('%s fits %o', async (claimed, expected) => expect(await check(claimed, expected)).toBe(`${claimed}@CORP`));

  test.each([
    ['rm/elsewhere', { principal: 'rm/_HOST@CORP' }],
    ['host/127.0.0.1', { principal: 'rm/_HOST@CORP' }],
    ['rm/bXcorp', { pattern: 'rm/*.corp@CORP' }],
    ['rm/a@OTHER', { pattern: '*' }],
    ['nn/elsewhere', { principal: 'nn/_HOST@CORP', isAnyService: true }],
  ])('%s does not fit %o', (claimed, expected) => expect(check(claimed, expected)).rejects.toThrow('wrong principal'));
});

describe('an RPC server', () => {
  const answer = (callId, ...messages) =>
    frame(RpcResponseHeader.encode({ callId: callId >>> 0, status: 'SUCCESS' }), ...messages);
  const saying = (message) => answer(CallId.SASL, RpcSasl.encode(message));
  const offer = saying({
    state: 'NEGOTIATE',
    auths: [{ method: 'KERBEROS', mechanism: 'GSSAPI', protocol: 'rm', serverId: 'a' }],
  });
  const kerberos = (login = fakeLogin()) =>
    kerberosClient(login, { key: KEY, host: '127.0.0.1', principal: 'rm/a@CORP' });

  async function connectTo(answers, identity) {
    const server = createServer((socket) =>
      socket
        .on('error', () => {})
        .resume()
        .write(Buffer.concat(answers)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return RpcClient.connect(clientProtocol, { host: '127.0.0.1', port: server.address().port, identity });
  }

  test('that would take our word for it is not used in place of Kerberos', async () => {
    const login = fakeLogin();
    await expect(connectTo([saying({ state: 'SUCCESS' })], kerberos(login))).rejects.toThrow('does not offer it');
    expect(login.initiate).not.toHaveBeenCalled();
  });

  test('that claims success before it has proved itself is not believed', () =>
    expect(connectTo([offer, saying({ state: 'SUCCESS' })], kerberos())).rejects.toThrow('did not prove'));

  test('that leaves an answer unprotected is not believed', async () => {
    const layer = { bufferBytes: 1000, wrap: (bytes) => bytes, unwrap: (bytes) => bytes };
    const identity = { ...kerberos(), complete: () => layer };
    const plain = answer(0, Buffer.alloc(0));
    const client = await connectTo(
      [offer, saying({ state: 'SUCCESS' }), saying({ state: 'WRAP', token: plain }), plain],
      identity,
    );
    expect(await client.call('getClusterNodes', {})).toEqual({ reports: [] });
    await expect(client.call('getClusterNodes', {})).rejects.toThrow('not protected');
  });
});

describe('DIGEST-MD5', () => {
  const agreed = async (challenge, least) => {
    const client = digestClient({ identifier: Buffer.of(1), password: Buffer.of(2) });
    return /qop=([\w-]+)/.exec(await client.initiate({ challenge: Buffer.from(challenge) }, least))[1];
  };

  test('takes the strongest level on offer, and never a weak cipher', async () => {
    expect(await agreed('qop="auth,auth-int,auth-conf",cipher="rc4,3des"', 'authentication')).toBe('auth-conf');
    expect(await agreed('qop="auth,auth-int,auth-conf",cipher="rc4-40,des"', 'integrity')).toBe('auth-int');
    await expect(agreed('qop="auth-int,auth-conf",cipher="des"', 'privacy')).rejects.toThrow('offers only integrity');
  });

  const sessionKey = Buffer.alloc(16, 7);
  function signedByServer(text, sequence) {
    const purpose = 'Digest session key to server-to-client signing key magic constant';
    const key = createHash('md5').update(sessionKey).update(purpose).digest();
    const number = Buffer.of(0, 0, 0, sequence);
    const mac = createHmac('md5', key).update(number).update(text).digest().subarray(0, 10);
    return Buffer.concat([Buffer.from(text), mac, Buffer.of(0, 1), number]);
  }

  test('takes a message once, in its turn, and unchanged', () => {
    const fresh = () => digestLayer(sessionKey, false, 1000);
    const [layer, first] = [fresh(), signedByServer('first', 0)];
    expect([String(layer.unwrap(first)), layer.unwrap(first)]).toEqual(['first', undefined]);
    expect(fresh().unwrap(signedByServer('second', 1))).toBeUndefined();
    for (const at of first.keys()) expect(fresh().unwrap(first.with(at, first[at] ^ 1))).toBeUndefined();
  });

  test('takes no other bytes for a message, and does not fail on them', () => {
    const property = fc.property(fc.uint8Array({ maxLength: 60 }), fc.boolean(), (bytes, isPrivate) => {
      return digestLayer(sessionKey, isPrivate, 1000).unwrap(bytes) === undefined;
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('a web server', () => {
  const secured = () =>
    serve(({ headers }, response) => {
      if (headers.authorization) response.setHeader('set-cookie', 'hadoop.auth="signed"; Path=/; HttpOnly');
      else if (!headers.cookie)
        response.writeHead(401, { 'www-authenticate': 'Negotiate', 'set-cookie': 'hadoop.auth=;' });
      response.end('{}');
    });
  const credentialsIn = ({ requests }) => requests.map(({ headers }) => headers.authorization ?? headers.cookie);

  test('is shown a ticket when it asks, and after that its cookie; one that is not configured gets neither', async () => {
    const [configured, other, spnego] = [await secured(), await secured(), new Spnego(fakeLogin(), 'bob')];
    const get = async ({ origin }) => (await request({ timeoutMs: 5000, spnego }, origin)).resume().statusCode;
    spnego.admit(configured.origin);
    expect([await get(configured), await get(configured)]).toEqual([200, 200]);
    expect(credentialsIn(configured)).toEqual([undefined, 'Negotiate dGlja2V0', 'hadoop.auth="signed"']);
    expect(configured.requests.at(-1).url).toBe('/?doAs=bob');
    await expect(get(other)).rejects.toThrow('the configuration does not lead to it');
    expect(credentialsIn(other)).toEqual([undefined]);
  });

  test.each([
    ['redirects', (location, response) => response.writeHead(307, { location }).end(), 'answered 307'],
    ['names a DataNode', (Location, response) => response.end(JSON.stringify({ Location })), 'demands Kerberos'],
  ])('that %s passes on no ticket', async (_, send, message) => {
    const other = await secured();
    const nameNode = await serve((_, response) => send(other.origin, response));
    const address = { 'dfs.namenode.http-address': new URL(nameNode.origin).host };
    const settings = await readSettings({ 'fs.defaultFS': 'hdfs://127.0.0.1:1', ...address });
    const hdfs = new WebHdfs({ ...settings, http: { ...settings.http, spnego: new Spnego(fakeLogin()) } });
    await expect(hdfs.open('/file')).rejects.toThrow(message);
    expect(credentialsIn(other).filter(Boolean)).toEqual([]);
  });

  test.each([
    [{ date: new Date(0).toUTCString() }, '', 'clock is too far'],
    [{}, 'GSSException: Clock skew too great (37)', 'clock is too far'],
    [{}, 'GSSException: Checksum failed', 'refused a ticket'],
  ])('that refuses a ticket with %o and %j is explained', async (headers, body, message) => {
    const { origin } = await serve(({ headers: { authorization } }, response) =>
      authorization
        ? response.writeHead(403, headers).end(body)
        : response.writeHead(401, { 'www-authenticate': 'Negotiate' }).end(),
    );
    const spnego = new Spnego(fakeLogin());
    spnego.admit(origin);
    await expect(request({ timeoutMs: 5000, spnego }, origin)).rejects.toThrow(message);
  });
});
