// Each field of a request that changes behaviour is honoured, or refused by name.
import { describe, expect, test } from 'vitest';
import { applicationIdFromWire } from '../../src/hadoop/wire/convert/ids.ts';
import { APPS, FOREVER, SIZE, serve, until } from './peers.js';

const WITH_TYPES = {
  'yarn.resource-types': 'yarn.io/gpu,disk',
  'yarn.resource-types.disk.units': 'Mi',
  'yarn.nodemanager.resource-type.yarn.io/gpu': 4,
  'yarn.nodemanager.resource-type.disk': '4096Mi',
  'yarn.scheduler.capacity.resource-calculator': 'org.apache.hadoop.yarn.util.resource.DominantResourceCalculator',
};
const SPEC = { commands: { command: 'sleep 600' } };
const GPUS = { name: 'yarn.io/gpu', value: 4 };
const sized = (...resourceInformation) => ({ resource: { resourceInformations: { resourceInformation } } });
const withSpec = (more) => ({ 'am-container-spec': { ...SPEC, ...more } });
const entry = (key, value) => ({ entry: [{ key, value }] });
const masterOf = ({ cluster }, id, attempt = 0) =>
  until(() => cluster.application(id).attempts[attempt]?.masterContainer);
const refusal = (text) => ({ status: 400, body: { RemoteException: { message: expect.stringContaining(text) } } });

describe('REST', () => {
  test('a master that asks for four GPUs does not run on a cluster with none', async () => {
    const served = await serve();
    const body = { ...withSpec(), resource: { memory: 1024, ...sized(GPUS).resource } };
    expect(await served.rest('POST', APPS, body)).toMatchObject(refusal('4 yarn.io/gpu'));
  });

  test("named amounts are granted in the cluster's units, which its answers give", async () => {
    const served = await serve({ conf: WITH_TYPES });
    const amounts = [GPUS, { name: 'disk', value: 2, units: 'Gi' }, { name: 'memory-mb', value: 2, units: 'Gi' }];
    const { resource } = await masterOf(served, await served.launch('sleep 600', sized(...amounts)));
    expect(resource).toEqual({ memory: 2048, vcores: 1, custom: { 'yarn.io/gpu': 4, disk: 2048 } });
    const { usedResource } = (await served.get('/ws/v1/cluster/nodes/node1')).node;
    expect(usedResource.resourceInformations.resourceInformation).toContainEqual(
      expect.objectContaining({ name: 'disk', value: 2048, units: 'Mi' }),
    );
  });

  test('what cannot be honoured is refused by name, and nothing is submitted', async () => {
    const served = await serve({ conf: { ...WITH_TYPES, 'fs.defaultFS': 'hdfs://127.0.0.1:1' } });
    const file = (resource) => withSpec({ 'local-resources': entry('f', { resource, type: 'FILE' }) });
    for (const [named, body] of [
      ['resource.vcores', { resource: { memory: 1024, vcores: 4 } }],
      ['maxAppAttempts', { maxAppAttempts: 1 }],
      ['environment.NAME', withSpec({ environment: { NAME: 'value' } })],
      ['spark_shuffle', withSpec({ 'service-data': entry('spark_shuffle', 'AAAA') })],
      ['credentials', withSpec({ credentials: { secrets: entry('a', 'AAAA') } })],
      ['reservation', { 'reservation-id': 'reservation_1_0001' }],
      ['Gb is not a unit', sized({ name: 'disk', value: 1, units: 'Gb' })],
      ['500m of yarn.io/gpu', sized({ ...GPUS, value: 500, units: 'm' })],
      ['both 4 and 1', sized(GPUS, { ...GPUS, value: 1 })],
      ['both 1024 and 2048', { resource: { memory: 1024, ...sized({ name: 'memory-mb', value: 2048 }).resource } }],
      ['hdfs://elsewhere.invalid/etc/hosts', file('hdfs://elsewhere.invalid/etc/hosts')],
    ]) {
      expect(await served.rest('POST', APPS, { ...withSpec(), ...body }), named).toMatchObject(refusal(named));
    }
    expect(served.cluster.applications()).toEqual([]);
  });

  test('a submission with every field, and the empty values of those that we lack, runs', async () => {
    const served = await serve();
    const resource = { resource: 'file:///etc/hosts', type: 'FILE', visibility: 'APPLICATION', size: 1 };
    const id = await served.launch('', {
      ...(await served.rest('POST', `${APPS}/new-application`)).body,
      ...withSpec({
        'local-resources': entry('hosts', resource),
        'service-data': { entry: [] },
        'application-acls': entry('VIEW_APP', 'bob'),
        credentials: { tokens: { entry: [] }, secrets: null },
      }),
      'reservation-id': '',
      'cancel-tokens-when-complete': true,
      'attempt-failures-validity-interval': -1,
      'log-aggregation-context': { 'log-include-pattern': 'stdout' },
      'am-black-listing-requests': { 'am-black-listing-enabled': true },
    });
    expect((await masterOf(served, id)).resource).toEqual(SIZE);
  });

  test("an empty label for the master leaves it the application's", async () => {
    const served = await serve({ nodes: [{}, { label: 'fast' }] });
    const labels = { 'app-node-label-expression': 'fast', 'am-container-node-label-expression': '' };
    const id = await served.launch('sleep 600', labels);
    const { attempts, diagnostics } = await until(() => {
      const report = served.cluster.application(id);
      return (report.diagnostics || report.containers > 0) && report;
    });
    expect(`${attempts[0]?.masterContainer?.nodeId} ${diagnostics}`).toMatch(/node2|"fast"/);
  });

  test('a parameter or field that would be dropped is refused', async () => {
    const served = await serve();
    const id = await served.launch('sleep 600');
    for (const [named, ...request] of [
      ['status', 'GET', `${APPS}?status=FAILED`],
      ['healthy', 'GET', '/ws/v1/cluster/nodes?healthy=false'],
      ['queue', 'GET', '/ws/v1/cluster/appstatistics?queue=a'],
      ['gracefull', 'POST', '/yarnlet/v1/nodes/node1/decommission?gracefull=true'],
      ['priority', 'PUT', `${APPS}/${id}/queue`, { queue: 'default', priority: 3 }],
    ]) {
      expect(await served.rest(...request), named).toMatchObject(refusal(named));
    }
    expect((await served.rest('POST', `${APPS}?user.name=ada`, withSpec())).status).toBe(202);
    expect((await served.get(`${APPS}?user.name=bob&deSelects=resourceRequests`)).apps.app).toHaveLength(2);
  });
});

test.each([
  ['REST', (served, ms) => served.launch('sleep 600', { 'attempt-failures-validity-interval': ms })],
  ['RPC', (served, ms) => served.submit({ launch: FOREVER, failuresValidityMs: ms }).then(applicationIdFromWire)],
])('over %s, a failed attempt counts only for the validity interval', async (_, submit) => {
  const served = await serve();
  const id = await submit(served, 300_000);
  async function failAttempt(index) {
    const master = await masterOf(served, id, index);
    await until(() => served.cluster.host.ports.signal(master.id, 'SIGKILL'));
    await until(() => served.cluster.application(id).attempts[index].state === 'FAILED');
    return served.cluster.application(id).state;
  }
  expect(await failAttempt(0)).toBe('ACCEPTED');
  served.cluster.faults.advanceClock(300_001);
  expect(await failAttempt(1)).toBe('ACCEPTED');
  expect(await failAttempt(2)).toBe('FAILED');
});

test('an application that allows one attempt is not run again, even after preemption', async () => {
  const served = await serve();
  const id = await served.launch('sleep 600', { 'max-app-attempts': 1 });
  served.cluster.faults.preempt((await masterOf(served, id)).id);
  await until(() => served.cluster.application(id).attempts[0].state === 'FAILED');
  expect(served.cluster.application(id).state).toBe('FAILED');
});

describe('RPC', () => {
  test('a submission that cannot be honoured is refused by name', async () => {
    const served = await serve({ conf: { 'fs.defaultFS': 'hdfs://127.0.0.1:1/' } });
    const launch = (more) => ({ launch: { ...FOREVER, ...more } });
    const file = (url) => launch({ resources: [{ key: 'f', value: { url, type: 'FILE', visibility: 'PUBLIC' } }] });
    const anywhere = { location: '*', resource: SIZE };
    for (const [named, submission] of [
      ['spark_shuffle', launch({ serviceData: [{ key: 'spark_shuffle', value: Buffer.of(1) }] })],
      ['PLACEMENT_TYPE', { ...launch(), schedulingProperties: [{ key: 'PLACEMENT_TYPE', value: 'mine' }] }],
      ['one request for *', { ...launch(), masterRequests: [anywhere, anywhere] }],
      ['hdfs://elsewhere.invalid/etc/hosts', file({ scheme: 'hdfs', host: 'elsewhere.invalid', path: '/etc/hosts' })],
      ['elsewhere.invalid', file({ scheme: 'file', host: 'elsewhere.invalid', path: '/etc/hosts' })],
    ]) {
      await expect(served.submit(submission), named).rejects.toThrow(named);
    }
    expect(served.cluster.applications()).toEqual([]);
  });

  test('an opportunistic ask gets a guaranteed container only if it allows that', async () => {
    const master = await (await serve()).unmanaged();
    const ask = (enforced) => [{ location: '*', execution: { type: 'OPPORTUNISTIC', enforced } }];
    await expect(master.obtain(1, ask(true))).rejects.toThrow('opportunistic');
    expect(await master.obtain(1, ask(false))).toHaveLength(1);
  });

  test("an ask's units are converted to those that the cluster announces", async () => {
    const master = await (await serve({ conf: WITH_TYPES })).unmanaged();
    expect(master.registration.resourceTypes).toContainEqual({ name: 'disk', units: 'Mi', type: 'COUNTABLE' });
    const resource = { ...SIZE, amounts: [{ name: 'disk', value: 3, units: 'Gi' }] };
    const [container] = await master.obtain(1, [{ location: '*', resource }]);
    expect(container.resource.amounts).toEqual([{ name: 'disk', value: 3072 }]);
  });

  test('a tracking URL from an allocate call is reported, then and after the end', async () => {
    const served = await serve();
    const master = await served.unmanaged();
    const trackingUrl = 'http://127.0.0.1:1/later';
    await master.allocate({ trackingUrl });
    await master.allocate();
    expect(await served.report(master.id)).toMatchObject({ state: 'RUNNING', trackingUrl });
    await master.rpc.call('finishApplicationMaster', { finalStatus: 'SUCCEEDED' });
    expect(await served.report(master.id)).toMatchObject({ state: 'FINISHED', trackingUrl });
  });
});
