import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { applicationIdFromWire } from '../../src/hadoop/wire/convert/ids.ts';
import { writeToken } from '../../src/hadoop/wire/credentials.ts';
import { WritableReader } from '../../src/hadoop/wire/writable.ts';
import { FOREVER, serve, until } from './peers.js';
import { temporaryDirectory } from './scratch.js';

const MAP = 'attempt_1_0001_m_000000_0';
const TEZ_OUTPUT = 'attempt_1_0001_1_00_000000_0_10003';
const sign = (secret, text) => createHmac('sha1', secret).update(text).digest('base64');

/** A job whose one map has written two partitions. */
async function jobWithOutput(served, secret, { service = 'mapreduce_shuffle', map = MAP, under = '' } = {}) {
  const master = await served.unmanaged();
  const [container] = await master.obtain(1);
  const token = writeToken({
    identifier: Buffer.of(),
    password: Buffer.from(secret),
    kind: 'mapreduce.job',
    service: '',
  });
  const { services } = await master.start(container, {
    ...FOREVER,
    serviceData: [{ key: service, value: token }],
  });
  const port = services[0].value.readInt32BE();

  const application = applicationIdFromWire(master.id);
  const output = `${served.cluster.host.ports.applicationDir('node1', application)}${under}/output/${map}`;
  const index = Buffer.alloc(48);
  for (const [position, value] of [0, 30, 3, 3, 2000, 200].entries())
    index.writeBigInt64BE(BigInt(value), position * 8);
  await mkdir(output, { recursive: true });
  await writeFile(`${output}/file.out.index`, index);
  await writeFile(`${output}/file.out`, `abc${'x'.repeat(200)}`);

  async function get(query, key = secret) {
    const path = `/mapOutput?job=${application.replace('application', 'job')}&${query}`;
    const hash = key && sign(key, port + path);
    return Object.assign(await fetch(`http://127.0.0.1:${port}${path}`, { headers: hash ? { UrlHash: hash } : {} }), {
      hash,
    });
  }
  return { master, get, output };
}

test('a reducer gets its partition of each map that it names, with proof of who answered', async () => {
  const { get } = await jobWithOutput(await serve(), 'secret');
  const response = await get(`reduce=1&map=${MAP},${MAP}`);
  expect(response.headers.get('ReplyHash')).toBe(sign('secret', response.hash));
  const body = new WritableReader(Buffer.from(await response.arrayBuffer()));
  const segment = () => [body.text(), body.vint(), body.vint(), body.vint(), body.bytes(200).toString()];
  expect([segment(), segment()]).toEqual(Array(2).fill([MAP, 200, 2000, 1, 'x'.repeat(200)]));
  expect((await get(`reduce=2&map=${MAP}`)).status).toBe(500);
  expect((await get('reduce=0&map=../..')).status).toBe(400);
});

test("it takes the job's own token, while the job lasts", async () => {
  const served = await serve();
  const { master, get } = await jobWithOutput(served, 'secret');
  await jobWithOutput(served, 'of another job');
  const status = async (key) => (await get(`reduce=0&map=${MAP}`, key)).status;
  expect([await status('secret'), await status(null), await status('of another job')]).toEqual([200, 401, 401]);
  await master.rpc.call('finishApplicationMaster', {});
  await until(async () => (await status('secret')) === 401);
});

test('every container is told the port of each service', async () => {
  const served = await serve();
  const master = await served.unmanaged();
  const [container] = await master.obtain(1);
  const file = `${await temporaryDirectory()}/told`;
  const commands = [`echo $NM_AUX_SERVICE_mapreduce_shuffle $NM_AUX_SERVICE_tez_shuffle >${file}`];
  const { services } = await master.start(container, { commands });
  await master.heartbeatUntil(({ completed }) => completed.length > 0);
  expect(services.map(({ key }) => key)).toEqual(['mapreduce_shuffle', 'tez_shuffle']);
  expect(await readFile(file, 'utf8')).toBe(`${services.map(({ value }) => value.toString('base64')).join(' ')}\n`);
});

test("MapReduce's service gives Tez's outputs too", async () => {
  const { get } = await jobWithOutput(await serve(), 'secret', { map: TEZ_OUTPUT });
  const body = new WritableReader(Buffer.from(await (await get(`dag=1&reduce=0&map=${TEZ_OUTPUT}`)).arrayBuffer()));
  expect([body.text(), body.vint(), body.vint(), body.vint(), `${body.bytes(3)}`]).toEqual([
    TEZ_OUTPUT,
    3,
    30,
    0,
    'abc',
  ]);
});

test("Tez's own service gives a range of partitions, headers first, and deletes a DAG's files when asked", async () => {
  const options = { service: 'tez_shuffle', map: TEZ_OUTPUT, under: '/dag_2' };
  const { get, output } = await jobWithOutput(await serve(), 'secret', options);
  const body = new WritableReader(Buffer.from(await (await get(`dag=2&reduce=0-1&map=${TEZ_OUTPUT}`)).arrayBuffer()));
  expect(body.list(() => [body.text(), body.vint(), body.vint(), body.vint()])).toEqual([
    [TEZ_OUTPUT, 3, 30, 0],
    [TEZ_OUTPUT, 200, 2000, 1],
  ]);
  expect(`${body.bytes(203)}`).toBe(`abc${'x'.repeat(200)}`);
  for (const query of ['dag=..&reduce=0', 'dag=2&reduce=1-0'])
    expect((await get(`${query}&map=${TEZ_OUTPUT}`)).status).toBe(400);
  expect((await get('dag=2&dagAction=delete')).status).toBe(200);
  expect(existsSync(output)).toBe(false);
});

test("Spark's service ends the application at once, with the reason in the report that its submitter reads", async () => {
  const served = await serve();
  const master = await served.unmanaged({ type: 'SPARK' });
  const [container] = await master.obtain(1);
  await master.start(container, { ...FOREVER, serviceData: [{ key: 'spark_shuffle' }] });
  await until(async () => (await served.report(master.id)).state === 'KILLED');
  expect((await served.report(master.id)).diagnostics).toMatch(/spark_shuffle.*shuffleTracking/);
});

test('another service is refused by name', async () => {
  const master = await (await serve()).unmanaged();
  const [container] = await master.obtain(1);
  const { failed } = await master.start(container, { ...FOREVER, serviceData: [{ key: 'spark_shuffle' }] });
  expect(failed).toMatchObject([
    { exception: { message: expect.stringContaining('auxService:spark_shuffle does not exist') } },
  ]);
});
