import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { appId, attemptId, containerId, inTimeOrder, line, walk } from '../replay/log-lines.js';
import { conf, GB, job, read, save, simulated, task } from './fixtures.js';

describe('SLS', () => {
  test('reads every key, bare or quoted', async () => {
    const { jobs, nodes, said } = await read([
      { 'num.nodes': 2, 'num.racks': 2 },
      job(
        'j',
        5,
        [
          {
            count: '3',
            'container.start.ms': 10,
            'container.end.ms': '40',
            'container.host': '/r/h',
            'container.gpu': 1,
          },
          {
            'duration.ms': 7,
            'container.memory-mb': 2048,
            'container.vcores': 2,
            'container.priority': 3,
            'container.allocation.id': 4,
            'container.execution.type': 'OPPORTUNISTIC',
          },
        ],
        {
          'job.count': 2,
          'job.user': 'u',
          'job.queue.name': 'q',
          'job.label.expression': 'x',
          'am.memory-mb': 512,
          'am.vcores': 2,
        },
      ),
    ]);
    expect(jobs.map(({ id }) => id)).toEqual(['j.1', 'j.2']);
    expect(jobs[0]).toMatchObject({ user: 'u', queue: 'q', label: 'x', master: { memory: 512, vcores: 2 } });
    expect(jobs[0].stages[0].tasks).toMatchObject([
      { count: 3, durationMs: 30, host: 'h', priority: 20, resource: { ...GB, custom: { gpu: 1 } } },
      { count: 1, durationMs: 7, priority: 3, allocationId: 4, resource: { memory: 2048, vcores: 2 } },
    ]);
    expect(nodes.map(({ rack, host }) => `${rack}/${host}`)).toEqual(['/rack0/node0', '/rack1/node1', '/r/h']);
    expect(said).toMatch(/Opportunistic/);
  });

  test('sorts jobs within and across files', async () => {
    const at = (...times) => times.map((seconds) => job(`at${seconds}`, seconds, [task(1)]));
    const { jobs } = await read(at(9, 3, 12, 7), at(8, 20), at(4));
    expect(jobs.map(({ submitMs }) => submitMs / 1000 + 3)).toEqual([3, 4, 7, 8, 9, 12, 20]);
  });

  const plain = [job('a}"\\', 0, [task(1)]), job('b', 1, [task(2)])];
  const text = plain.map((each) => JSON.stringify(each, null, 2)).join('\n');
  test.each([
    ['an array', JSON.stringify(plain)],
    ['CRLF and a BOM', `\ufeff\r\n${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['a comment first', `// {saved\n${text}`],
    ['gzip', gzipSync(text)],
    ['comments', text.replaceAll('",\n', '", // the job\'s "id\n')],
  ])('%s gives the same jobs', async (_, content) => {
    expect((await read(content)).jobs).toEqual((await read(plain)).jobs);
  });

  test('an escape may fall on the edge of a piece', async () => {
    for (const shift of ['', 'x']) {
      const id = shift + '"'.repeat(200_000);
      expect((await read([job(id, 0, [task(1)])])).jobs[0].id).toBe(id);
    }
  });
});

test('Rumen gives sizes, the successful attempt, the start of reduces and the recorded wait', async () => {
  const attempt = (startTime, finishTime, result = 'SUCCESS') => ({ startTime, finishTime, result, hostName: '/r/h' });
  const { jobs } = await read([
    {
      jobID: 'job_1',
      submitTime: 1000,
      launchTime: 4000,
      jobProperties: { 'mapreduce.map.memory.mb': '2048' },
      mapTasks: [
        { attempts: [attempt(10, 20), attempt(15, 21, 'KILLED')] },
        { attempts: [attempt(10, 50)] },
        { attempts: [] },
      ],
      reduceTasks: [{ attempts: [attempt(30, 90)] }],
    },
  ]);
  expect(jobs[0]).toMatchObject({
    recordedWaitMs: 3000,
    stages: [
      { after: 0, tasks: [{ durationMs: 10, host: 'h', resource: { memory: 2048 } }, { durationMs: 40 }] },
      { after: 1, tasks: [{ durationMs: 60, priority: 10, resource: GB }] },
    ],
  });
});

describe('SYNTH', () => {
  const synth = (tasks) => ({
    num_jobs: 400,
    num_nodes: 6,
    nodes_per_rack: 3,
    rand_seed: 2,
    workloads: ['a', 'b'].map((queue_name, n) => ({
      queue_name,
      workload_weight: 1 + 2 * n,
      job_classes: [{ class_weight: 1, ...tasks }],
      time_distribution: [
        { time: 0, weight: 1 },
        { time: 100, weight: 0 },
      ],
    })),
  });
  const newer = {
    tasks: [
      {
        count: { discrete: ['2', '9'], weights: [1, 0] },
        time: { val: 500, std: 100 },
        max_memory: { val: 2048 },
        max_vcores: { val: 1, std: 0.1, dist: 'NORM' },
      },
    ],
  };
  const older = { mtasks_avg: 2, mtime_avg: 500, mtime_stddev: 100, map_max_memory_avg: 2048 };

  test.each([newer, older])('draws jobs with the weights and means that it gives', async (tasks) => {
    const { jobs, nodes } = await read([synth(tasks)]);
    const drawn = jobs.flatMap(({ stages }) => stages[0].tasks);
    expect([nodes.length, drawn.length, drawn[0].resource.memory]).toEqual([6, 800, 2048]);
    expect(drawn.reduce((sum, { durationMs }) => sum + durationMs, 0) / 800 / 500).toBeCloseTo(1, 1);
    expect(jobs.filter(({ queue }) => queue === 'b').length / 400).toBeCloseTo(0.75, 1);
    expect(jobs.at(-1).submitMs).toBeLessThan(100_000);
  });

  test('the seed decides the result', async () => {
    const trace = [save([{ ...synth(older), num_jobs: 5 }])];
    const run = async (seed) => JSON.stringify(await simulated(trace, { seed }));
    expect(await run(1)).toBe(await run(1));
    expect(await run(1)).not.toBe(await run(2));
  });
});

test('REST answers are merged by id, and keep their memory-seconds', async () => {
  const app = { id: 'application_1_0001', user: 'u', queue: 'q', startedTime: 1000, launchTime: 3000 };
  const ended = { ...app, finishedTime: 103_000, memorySeconds: 1024 * 600, vcoreSeconds: 350 };
  const running = { ...app, finishedTime: 0, elapsedTime: 9000, memorySeconds: 5000 };
  const { jobs } = await read([{ apps: { app: [ended] } }], [{ apps: null }, { apps: { app: [running] } }]);
  expect(jobs).toMatchObject([{ recordedWaitMs: 2000, lifeMs: 100_000 }]);
  expect(jobs[0].stages[0].tasks).toMatchObject([{ count: 3, resource: { memory: 2048 }, durationMs: 83_333 }]);
});

test('nodes come from an SLS topology or the REST API', async () => {
  const rest = {
    nodeHostName: 'r',
    rack: '/x',
    usedMemoryMB: 1024,
    availMemoryMB: 3072,
    usedVirtualCores: 3,
    availableVirtualCores: -1,
  };
  const { nodes } = await read(
    [job('a', 0, [task(1)])],
    [{ rack: 'y', nodes: [{ node: 's', 'memory-mb': 2048, labels: 'gpu' }, {}] }],
    [{ nodes: { node: [rest, { ...rest, nodeHostName: 'gone', state: 'LOST' }] } }],
  );
  expect(nodes).toMatchObject([
    { host: 's', rack: '/y', capacity: { memory: 2048 }, label: 'gpu' },
    { host: 'r', rack: '/x', capacity: { memory: 4096, vcores: 2 } },
  ]);
});

test('a log gives the jobs, their stages, the waits and the nodes', async () => {
  const container = (k, from, to, memory = 1024) => [
    ...walk('rmContainer', containerId(1, k), 'NEW', from, 'ALLOCATED', from, 'ACQUIRED', to, 'COMPLETED'),
    line(
      from,
      'SchedulerNode',
      `Assigned container ${containerId(1, k)} of capacity <memory:${memory}, vCores:1> on host h:1, which has 1 containers, <memory:2048, vCores:1> used and <memory:2048, vCores:3> available after allocation`,
    ),
  ];
  const lines = inTimeOrder([
    ...walk('app', appId(1), 'NEW', 0, 'NEW_SAVING', 1, 'ACCEPTED', 95, 'FINISHED'),
    line(1, 'CapacityScheduler', `Accepted application ${appId(1)} from user: ann, in queue: root.etl`),
    ...walk('attempt', attemptId(1), 'NEW', 1, 'SCHEDULED', 10, 'RUNNING', 91, 'FINISHING'),
    ...container(1, 7, 95, 2048),
    ...container(2, 11, 30),
    ...container(3, 30, 40),
    ...container(4, 60, 90),
  ]);
  const { jobs, nodes } = await read(lines.join('\n'));
  expect(nodes).toMatchObject([{ host: 'h', capacity: { memory: 4096, vcores: 4 } }]);
  expect(jobs).toMatchObject([
    { user: 'ann', queue: 'root.etl', master: { memory: 2048 }, recordedWaitMs: 6000, startUpMs: 3000, exitMs: 4000 },
  ]);
  // The third container came the moment that the second made room, so it had been waiting. The fourth had not.
  expect(jobs[0].stages).toMatchObject([
    { after: 0, delayMs: 0, tasks: [{ durationMs: 19_000 }, { durationMs: 10_000 }] },
    { after: 2, delayMs: 19_000, tasks: [{ durationMs: 30_000 }] },
  ]);
});

const good = JSON.stringify(job('a', 0, [task(1)]));
test.each([
  ['', /trace\d+: the file is empty/],
  ['[ ]', /the file is empty/],
  ['{"apps": null}', /the workload is empty/],
  ['a\tb\n', /no format that simulate reads.*SLS, Rumen or SYNTH/],
  ['{"clusterMetrics": {}}', /no format that simulate reads/],
  [`${good}\n${good.slice(0, 30)}`, /trace\d+:2: the file is cut short .* line 2, at "job.start.ms"/],
  [`[${good},`, /cut short inside an array/],
  [`${good}\n{\n"job.id": nope}`, /:3: malformed JSON after "job.id"/],
  [
    `${good}\n${good.replace('1000', '"soon"')}`,
    /:2: job.tasks\[0\].container.duration.ms must be a number of 0 or more, and is "soon"/,
  ],
  ['{"job.tasks": [{"count": 1}], "job.start.ms": 0}', /:1: job.tasks\[0\].container.duration.ms is missing/],
  ['{"job.id": "a"}', /job.tasks is missing/],
  ['{"num.nodes": 1e9}', /num.nodes must be a number from 0 to 100000/],
  ['{"a":'.repeat(200), /nested at most 100 deep/],
])('refuses %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

describe('queues', () => {
  const jobs = ['etl', 'root.etl', 'root.ads.web', 'root.ads'].map((name) =>
    job(name, 0, [task(1)], { 'job.queue.name': name }),
  );

  test('get equal shares when there is no configuration', async () => {
    const { queues, assumptions } = await simulated(jobs, { nodes: 3 });
    expect(queues.map(({ name }) => name)).toEqual(['root.ads.default', 'root.ads.web', 'root.etl']);
    for (const { guaranteed } of queues) expect(guaranteed.memory / 8192).toBeCloseTo(1);
    expect(assumptions.join()).toMatch(/equal shares and may borrow/);
  });

  test('that a configuration lacks are listed, and can be mapped', async () => {
    const options = { conf: conf(8, { etl: 50, rest: 50 }) };
    await expect(simulated(jobs, options)).rejects.toThrow(
      /lacks these queues of the trace: root.ads.web, root.ads\..*root.etl, root.rest/,
    );
    const { queues } = await simulated(jobs, { ...options, mapQueues: { etl: 'etl', '*': 'rest' } });
    expect(queues).toMatchObject([
      { name: 'root.etl', finished: 2 },
      { name: 'root.rest', finished: 2 },
    ]);
    await expect(simulated(jobs, { ...options, mapQueues: { typo: 'etl' } })).rejects.toThrow(/names typo/);
  });
});
