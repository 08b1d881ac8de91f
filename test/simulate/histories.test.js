// Workloads in the forms in which clusters keep them.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { configurationXml } from '../../src/hadoop/config/write-xml.ts';
import { InputError } from '../../src/runtime/errors.ts';
import { appId, walk } from '../replay/log-lines.js';
import { dir, GB, job, read, readPaths, save, simulated, task } from './fixtures.js';
import { historyEvents, jhist, jobId, START, spark, summary, xml } from './histories.js';

const lines = (...each) => `${each.flat().join('\n')}\n`;
const tasksOf = ({ stages }) => stages.flatMap(({ tasks }) => tasks);
const runOf = async (content) => Object.values((await simulated([save(content)], { nodes: undefined })).byId);

describe('ApplicationSummary lines', () => {
  test('give each application its wait and its run', async () => {
    const each = { queue: 'root.etl', user: 'ann', recordedWaitMs: 2000, runMs: 58_000 };
    expect(await runOf(lines(summary(1, 0), summary(2, 60)))).toMatchObject([each, each]);
  });

  test('may have any name, and may be wrapped', async () => {
    const name = `${'select a, b '.repeat(1000)}where c=\\,finishTime=1`;
    const { jobs } = await read(lines(JSON.stringify({ log: summary(1, 0, { name }) })));
    expect(jobs).toMatchObject([{ name, lifeMs: 58_000 }]);
  });

  test('that a restart logs again count once, and all run in order of submission', async () => {
    const long = summary(2, -30, { finishTime: START + 500_000 });
    const { jobs } = await read(lines(summary(1, 0), long, summary(1, 0)), lines(long));
    expect(jobs.map(({ name, submitMs }) => [name, submitMs])).toEqual([
      ['job2', 0],
      ['job1', 30_000],
    ]);
  });

  test('of Hadoop 2.6 have no launch and no sizes', async () => {
    const { jobs, said } = await read(summary(1, 0, { launchTime: undefined, memorySeconds: undefined }));
    expect(jobs).toMatchObject([{ lifeMs: 60_000, stages: [{ tasks: [] }] }]);
    expect(said).toMatch(/no memorySeconds runs only its ApplicationMaster/);
  });

  test('beside the whole log only name its applications', async () => {
    const log = walk('app', appId(1), 'NEW', 0, 'SUBMITTED', 0, 'ACCEPTED', 59, 'FINISHED');
    expect((await read(lines(summary(1, 0), summary(2, 0)), lines(log))).jobs).toMatchObject([{ name: 'job1' }]);
  });
});

describe('REST answers in XML', () => {
  const app = (n) => ({
    id: appId(n),
    name: 'a & b',
    user: 'ann',
    queue: 'etl',
    diagnostics: '',
    startedTime: START,
    finishedTime: START + 60_000,
    memorySeconds: 245_760,
    vcoreSeconds: 240,
  });

  test.each([
    ['as sent', (text) => `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>${text}`],
    [
      'as a browser shows it',
      (text) => `This XML file does not appear to have any style.\n${text.replaceAll('><', '>\n<')}`,
    ],
  ])('%s are read as their JSON is', async (_, saved) => {
    for (const answer of [{ apps: { app: [app(1), app(2)] } }, { apps: { app: [app(1)] } }, { app: app(1) }])
      expect(await read(saved(xml(answer)))).toEqual(await read([answer]));
  });

  test('give an application its length', async () => {
    expect(await runOf(xml({ apps: { app: app(1) } }))).toMatchObject([{ runMs: 60_000 }]);
  });

  test('describe nodes', async () => {
    const gpus = { resourceInformations: { resourceInformation: [{ name: 'gpu', value: 2 }] } };
    const node = {
      nodeHostName: 'a',
      usedMemoryMB: 1024,
      availMemoryMB: 3072,
      availableResource: gpus,
      nodeLabels: 'x',
    };
    const { nodes } = await read(
      [job('a', 0, [task(1)])],
      xml({ nodes: { node: [node, { ...node, nodeHostName: 'b' }] } }),
    );
    const each = { capacity: { memory: 4096, custom: { gpu: 2 } }, label: 'x' };
    expect(nodes).toMatchObject([
      { host: 'a', ...each },
      { host: 'b', ...each },
    ]);
  });
});

describe('Spark event logs', () => {
  const log = [spark.event('LogStart'), spark.start(1, 0), spark.added(1, 5), spark.taskEnd(40), spark.end(60)];

  test('give an application its length', async () => {
    expect(await runOf(lines(log))).toMatchObject([{ id: appId(1), user: 'ann', runMs: 60_000, containers: 1 }]);
  });

  test.each([
    [{}, 896, 1408],
    [
      { 'spark.submit.deployMode': 'cluster', 'spark.driver.memory': '8G', 'spark.executor.memory': '10gb' },
      9011,
      11_264,
    ],
    [{ 'spark.yarn.am.memory': '1g', 'spark.yarn.executor.memoryOverhead': '1000' }, 1408, 2024],
    [{ 'spark.executor.memoryOverheadFactor': '0.5', 'spark.executor.pyspark.memory': '1g' }, 896, 1536],
    [{ 'spark.yarn.isPython': 'true', 'spark.executor.pyspark.memory': '1g' }, 896, 2432],
    [{ 'spark.memory.offHeap.enabled': 'true', 'spark.memory.offHeap.size': `${2 ** 30}` }, 896, 2432],
    [{ 'spark.yarn.unmanagedAM.enabled': 'true', 'spark.executor.minMemoryOverhead': '500m' }, undefined, 1524],
  ])('size containers by %j', async (settings, master, executor) => {
    const [found] = (await read(lines(spark.settings(settings), log))).jobs;
    expect([found.master?.memory, tasksOf(found)[0].resource.memory]).toEqual([master, executor]);
  });

  test('follow executors that come and go, each of its own profile, on hosts that can hold them', async () => {
    const requests = { memory: { Amount: 20_480 }, gpu: { Amount: 1 } };
    const { jobs, nodes } = await read(
      lines(
        spark.settings({ 'spark.yarn.queue': 'ml' }),
        spark.event('ResourceProfileAdded', { 'Resource Profile Id': 1, 'Executor Resource Requests': requests }),
        spark.start(1, 0),
        spark.added('driver', 0),
        spark.added(1, 5),
        spark.removed(1, 15),
        spark.added(2, 30, { 'Total Cores': 12, 'Resource Profile Id': 1 }),
        spark.end(60),
      ),
    );
    const large = { memory: 20_864, vcores: 12, custom: { gpu: 1 } };
    expect(jobs[0].queue).toBe('ml');
    expect(jobs[0].stages).toMatchObject([
      { delayMs: 3000, tasks: [{ durationMs: 10_000, resource: { memory: 1408 } }] },
      { delayMs: 28_000, tasks: [{ durationMs: 30_000, resource: large }] },
    ]);
    expect(nodes).toMatchObject([{ host: 'n1', held: { memory: 22_528, vcores: 13 } }]);
    const tooLargeForUsualNodes = lines(spark.settings({ 'spark.executor.memory': '20g' }), log);
    expect(await runOf(tooLargeForUsualNodes)).toMatchObject([{ outcome: 'finished' }]);
  });

  test('pass over a plan of any depth', async () => {
    const plan = `{"Event":"SQLExecutionStart","plan":${'{"children":['.repeat(500)}${']}'.repeat(500)}}`;
    expect((await read(lines(plan, log))).jobs).toHaveLength(1);
  });

  test('that are rolled are read in order, from the last compacted part', async () => {
    const part = (name, ...events) => save(lines(events), `rolled/eventlog_v2_a/${name}`);
    save('', 'rolled/eventlog_v2_a/appstatus_a');
    save('crc', 'rolled/eventlog_v2_a/.events_9_a.crc');
    part('events_9_a', spark.start(2, 0));
    part('events_9_a.compact', spark.start(1, 0), spark.added(1, 5));
    part('events_10_a', spark.removed(1, 6));
    const last = part('events_11_a', spark.end(60));
    const { jobs } = await readPaths(join(dir, 'rolled'));
    expect(jobs).toMatchObject([{ name: 'job1', lifeMs: 60_000, stages: [{ tasks: [{ durationMs: 1000 }] }] }]);
    await expect(readPaths(last)).rejects.toThrow(/part 1 of this rolled event log is missing/);
  });

  // One application of 60 s, as snappy-java, lz4-java and zstd-jni wrote it, with a flush in the middle.
  const PACKED = {
    snappy:
      'glNOQVBQWQAAAAABAAAAAQAAAGBk0HsiRXZlbnQiOiJTcGFya0xpc3RlbmVyQXBwbGljYXRpb25TdGFydCIsIkFwcCBJRCI6ImFwFRyUXzFfMDAwMSIsIlRpbWVzdGFtcCI6MTAwMH0KeyJFdmVudCI6IlMAAAAxL7hwYXJrTGlzdGVuZXJBcHBsaWNhdGlvbkVuZCIsIlRpbWVzdGFtcCI6NjEwMDB9Cg==',
    lz4: 'TFo0QmxvY2sgXgAAAIAAAACk3iEG9iV7IkV2ZW50IjoiU3BhcmtMaXN0ZW5lckFwcGxpY2F0aW9uU3RhcnQiLCJBcHAgSUQiOiJhHAD/DF8xXzAwMDEiLCJUaW1lc3RhbXAiOjEwMDB9ClkAD1BFbmQiLExaNEJsb2NrEBMAAAATAAAA3hRiDCJUaW1lc3RhbXAiOjYxMDAwfQpMWjRCbG9jaxAAAAAAAAAAAAAAAAA=',
    zstd: 'KLUv/QBYpQIA8gQSGXBFboS6RUaUHKlAQaroJq1Ap5p9Wf+sJwLCABEPOrPsp2yRmx9EXGfl0QljYE43b5etGmA7k12Yk9Om/fZQXLI6ejcNFBcEAgBzwQz6be4BKLUv/QBYeQEAcGFya0xpc3RlbmVyQXBwbGljYXRpb25FbmQiLCJUaW1lc3RhbXAiOjYxMDAwfQo=',
  };

  test.each(Object.keys(PACKED))('may be compressed with %s', async (codec) => {
    const bytes = Buffer.from(PACKED[codec], 'base64');
    expect((await read(bytes)).jobs).toMatchObject([{ id: 'application_1_0001', lifeMs: 60_000 }]);
    const cut = bytes.subarray(0, -25);
    await expect(read(cut)).rejects.toThrow(`the ${codec} data is cut short`);
    expect((await readPaths(save(cut, `a.${codec}.inprogress`))).said).toMatch(/had not ended/);
  });

  test('that are still being written are read as far as they go', async () => {
    const cut = lines(log).slice(0, -20);
    expect((await readPaths(save(cut, 'a.inprogress'))).jobs).toMatchObject([{ lifeMs: 40_000 }]);
    await expect(read(cut)).rejects.toThrow(/:5: the last event is cut short.*add .inprogress/);
  });

  test('of two attempts both run, and one in which nothing starts is passed over', async () => {
    const attempt = (n) => lines(spark.start(1, n * 100, { 'App Attempt ID': `${n}` }), spark.end(n * 100 + 9));
    const { jobs } = await read(attempt(2), attempt(1), lines(spark.event('LogStart')));
    expect(jobs).toMatchObject([
      { id: appId(1), master: { memory: 1408 } },
      { id: `${appId(1)}_2`, submitMs: 100_000 },
    ]);
  });
});

const ATTEMPTS = [
  ['MAP', 7, 17],
  ['MAP', 7, 40],
  ['REDUCE', 20, 58],
];

describe.each(['json', 'binary'])('a .jhist file in %s', (encoding) => {
  const history = (...args) => jhist[encoding](historyEvents(...args));

  test('gives the attempts, and the _conf.xml beside it their sizes', async () => {
    const sizes = {
      'yarn.app.mapreduce.am.resource.mb': '1536',
      'mapreduce.map.memory.mb': '2048',
      'mapreduce.reduce.memory.mb': '-1',
      'mapreduce.reduce.java.opts': '-Xmx1g -Xmx4G',
    };
    save(configurationXml(Object.entries(sizes)), `${encoding}/2024/${jobId(1)}_conf.xml`);
    save(history(1, 0, ATTEMPTS), `${encoding}/2024/${jobId(1)}-1-ann.jhist`);
    const map = (durationMs) => ({ durationMs, resource: { memory: 2048 }, host: 'n2' });
    expect((await readPaths(join(dir, encoding))).jobs).toMatchObject([
      {
        ...{ id: appId(1), name: 'job1', user: 'ann', queue: 'etl', master: { memory: 1536 } },
        ...{ recordedWaitMs: 3000, startUpMs: 2000, wrapUpMs: 2000 },
        stages: [
          { after: 0, tasks: [map(10_000), map(33_000)] },
          { after: 1, tasks: [{ durationMs: 38_000, resource: { memory: 5120 } }] },
        ],
      },
    ]);
  });

  test('may be long, gzipped and alone', async () => {
    const { jobs, said } = await read(gzipSync(history(2, 0, Array(2000).fill(ATTEMPTS[0]))));
    expect([tasksOf(jobs[0]).length, tasksOf(jobs[0]).at(-1).resource]).toEqual([2000, GB]);
    expect(said).toMatch(/Keep the job's _conf.xml beside it/);
  });

  test('of an uber job has no other containers', async () => {
    expect(await runOf(history(2, 0, ATTEMPTS, { uberized: true }))).toMatchObject([{ containers: 0, runMs: 57_000 }]);
  });

  test('says that it is cut short', async () => {
    for (const end of [-3, 50])
      await expect(read(history(2, 0, ATTEMPTS).subarray(0, end))).rejects.toThrow(/cut short/);
  });

  test('that is damaged is read or refused, and never crashes', async () => {
    const whole = history(2, 0, ATTEMPTS);
    const damage = fc.tuple(
      fc.integer({ min: whole.length - 900, max: whole.length - 5 }),
      fc.uint8Array({ minLength: 1, maxLength: 4 }),
    );
    const property = fc.asyncProperty(damage, async ([position, bytes]) => {
      const damaged = Buffer.from(whole);
      damaged.set(bytes, position);
      await read(damaged).catch((failure) => expect(failure).toBeInstanceOf(InputError));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

test('a binary .jhist file that claims a huge list is refused', async () => {
  const bytes = jhist.binary(historyEvents(2, 0, ATTEMPTS, { values: [61, 61, 61] }));
  bytes.set([0xfe, 0xff, 0xff, 0x7f], bytes.indexOf('\x06zzz'));
  await expect(read(bytes)).rejects.toThrow(/this job history is damaged/);
});

test("a cluster's records share a clock, and the fullest one of each application counts", async () => {
  const { jobs, said } = await read(
    lines(summary(1, 0), summary(2, 10), summary(3, 20)),
    lines(spark.start(2, 12), spark.added(1, 15), spark.end(70)),
    jhist.binary(historyEvents(3, 20, ATTEMPTS)),
  );
  expect(jobs.map((each) => [each.name, each.submitMs, each.recordedWaitMs])).toEqual([
    ['job1', 0, 2000],
    ['job2', 12_000, undefined],
    ['job3', 20_000, 3000],
  ]);
  expect(said).toMatch(/recorded several times runs once/);
});

test('a DynoYARN trace makes its requests one after another', async () => {
  const resource = { memoryMB: 2048, vcores: 2 };
  const resourceRequestSpecs = [
    { runtimes: [10, 20], numInstances: 3, resource, priority: 20 },
    { averageRuntime: 0, numInstances: 0, resource },
    { averageRuntime: 30, numInstances: 400, resource, priority: 10 },
  ];
  const app = {
    appId: 'a',
    user: 'ann',
    queue: 'etl',
    submitTime: 5,
    amResourceRequest: resource,
    resourceRequestSpecs,
  };
  const [found] = (await read(JSON.stringify(app))).jobs;
  expect(found).toMatchObject({ id: 'a', user: 'ann', queue: 'etl', master: { memory: 2048, vcores: 2 } });
  expect(found.stages).toMatchObject([
    {
      after: 0,
      tasks: [
        { count: 2, durationMs: 10, priority: 20 },
        { count: 1, durationMs: 20 },
      ],
    },
    { tasks: [] },
    { after: 3, tasks: [{ count: 400, durationMs: 30, resource: { memory: 2048 } }] },
  ]);
});

describe('a SWIM trace', () => {
  const rows = [
    ['job0', 49, 49, 0, 0, 0],
    ['job1', 101, 52, 2 ** 29, 2 ** 30, 2 ** 30, 'inputPath1'],
  ];

  test.each([
    ['tabs', lines(rows.map((row) => row.join('\t')))],
    [
      'thousands and a total',
      lines([...rows, ['Total', 1, 1, 1, 1, 1]].map((row) => row.map((cell) => cell.toLocaleString('de')).join('\t'))),
    ],
    ['spaces', lines(rows.map((row) => row.join('  ')))],
    [
      'a spreadsheet',
      `job;at;gap;in;shuffle;out\r\n${rows.map((row) => `"${row.join('";"')}"`).join('\r\n')}\r\n;;;;;\r\n`,
    ],
  ])('with %s gives tasks by the bytes', async (_, text) => {
    const { jobs } = await read(text);
    expect(
      jobs.map((each) => [each.submitMs, ...tasksOf(each).flatMap(({ count, durationMs }) => [count, durationMs])]),
    ).toEqual([
      [0, 1, 2000, 1, 2000],
      [52_000, 4, 18_000, 2, 130_000],
    ]);
  });
});

test.each([
  ['a summary', summary(1, 0).slice(0, 230), /:1: the summary is cut short/],
  ['XML', '<apps><app><id>a</id', /:1: the file is cut short/],
  ['a SWIM trace', 'job0\t1\t1\t1\t1\t1\njob1\t2\t1', /:2: the row is cut short/],
  ['the first job of a SWIM trace', 'job0\tn/a\t1\t1\t1\t1\njob1\t2\t1\t1\t1\t1', /:1: submit time must be a number/],
  ['times in seconds', lines(spark.start(1, 0, { Timestamp: START / 1000 })), /Timestamp .* looks like seconds/],
  ['a pasted answer', '```json\n{"apps": null}\n```', /lines of Markdown; delete them/],
  ['malformed XML', '<apps>\n<app></apps>', /:2: malformed XML/],
  ['other XML', '<configuration/>', /no format that simulate reads/],
  ['random bytes', Buffer.from([0, 200, 13, 7, 255, 254]), /no format that simulate reads/],
  ['a login page', '<!DOCTYPE html>\n<html>', /this is a web page/],
  ['a refusal', xml({ RemoteException: { message: 'ann may not' } }), /ResourceManager's refusal.*ann may not/],
  ["the history server's download", 'PK\x03\x04', /packed with zip. Unpack it first, with: unzip/],
  ['lzf', 'ZV\x01', /packed with lzf.*compress-lzf/],
  ['events over several lines', '{\n"Event": "SparkListenerLogStart"\n}\n', /:1: .*has one on each line/],
  [
    'a size',
    lines(spark.settings({ 'spark.yarn.am.memory': 'big' }), spark.start(1, 0)),
    /spark.yarn.am.memory must be a size/,
  ],
])('says what is wrong with %s', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
