// Configuration as Ambari, EMR and Cloudera Manager keep it.
import { describe, expect, test } from 'vitest';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { loadConfiguration } from '../../src/hadoop/config/load.ts';
import {
  allocations,
  brief,
  DOMINANT,
  directoryOf,
  FAIR_SCHEDULER,
  fileOf,
  keys,
  P,
  percentages,
  xml,
} from './support.js';

const QUEUES = keys({ 'root.queues': 'etl,adhoc', 'root.etl.capacity': '65', 'root.adhoc.capacity': '35' });
const TREE = { root: [100, 100], 'root.etl': [65, 100], 'root.adhoc': [35, 100] };

const saved = (content) => fileOf(typeof content === 'string' ? content : JSON.stringify(content, null, 1), 'saved');
const check = (content) => checkConfiguration(saved(content));
const text = (record) =>
  Object.entries(record)
    .map((pair) => pair.join('='))
    .join('\n');
const snippet = (record) => xml(record).replace(/<\?.*\n|<\/?configuration>\n/g, '');
const ambari = (properties, more) => ({ type: 'capacity-scheduler', tag: 'v1', properties, ...more });
const emr = (Properties, Classification = 'capacity-scheduler') => ({ Classification, Properties });
const cloudera = (settings) => ({ items: Object.entries(settings).map(([name, value]) => ({ name, value })) });
const QUEUE_VALVE = 'resourcemanager_capacity_scheduler_configuration';

test.each([
  ["Ambari's text", `capacity-scheduler=null\n${text(QUEUES)}\n`],
  [
    'the same, typed on Windows',
    `\ufeff# queues\r\n\r\n${text(QUEUES).replaceAll('=', ' = ').replaceAll('\n', ' \r\n')}`,
  ],
  ["Ambari's REST answer", { items: [ambari({ ...QUEUES, 'capacity-scheduler': 'null' })] }],
  [
    "Ambari's service versions",
    { items: [{ configurations: [ambari(QUEUES), ambari({ a: 'b' }, { type: 'yarn-env' })] }] },
  ],
  ['a request to Ambari', { Clusters: { desired_config: ambari(QUEUES) } }],
  ["the file of Ambari's configs.py", { properties: QUEUES }],
  ['a blueprint', { configurations: [{ 'capacity-scheduler': { properties_attributes: {}, properties: QUEUES } }] }],
  ['a short blueprint', { configurations: [{ 'capacity-scheduler': QUEUES }] }],
  ['a blueprint with the text', { configurations: [{ 'capacity-scheduler': { 'capacity-scheduler': text(QUEUES) } }] }],
  ["EMR's classifications", [emr(QUEUES), emr({ 'spark.executor.cores': '2' }, 'spark-defaults')]],
  ['the same in small letters', [{ classification: 'capacity-scheduler', properties: QUEUES }]],
  [
    'describe-cluster',
    { Cluster: { InstanceGroups: [{ Configurations: [emr(QUEUES)] }], Configurations: [emr(QUEUES)] } },
  ],
  ['CloudFormation', { Configurations: [{ Classification: 'capacity-scheduler', ConfigurationProperties: QUEUES }] }],
  ['a safety valve', `<!-- queues -->\n${snippet(QUEUES)}`],
  ["Cloudera Manager's answer", cloudera({ rm_dirty: 'false', [QUEUE_VALVE]: xml(QUEUES) })],
])('%s gives the tree', async (_, content) => {
  const report = await check(content);
  expect(percentages(report)).toEqual(TREE);
  expect([...report.errors, ...report.warnings]).toEqual([]);
});

test.each([
  [`\n${text({ ...QUEUES, [`${P}root.etl.state`]: 'UP' })}`, 5],
  [[emr({ ...QUEUES, [`${P}root.etl.state`]: 'UP' })], 8],
  [cloudera({ [QUEUE_VALVE]: xml({ ...QUEUES, 'root.etl.state': 'UP' }) }), 5],
])('an error has its line in the file as it was saved', async (content, line) => {
  expect((await check(content)).errors).toMatchObject([{ key: `${P}root.etl.state`, line }]);
});

test("a value in Ambari's text keeps its leading space, its backslashes and its equals signs", async () => {
  const own = keys({ 'root.acl_submit_applications': ' ops', 'root.acl_administer_queue': ' ', 'yarn.x': 'a\\.b=c' });
  const { properties } = await loadConfiguration(saved(text({ ...QUEUES, ...own })));
  expect(Object.fromEntries(properties)).toMatchObject(own);
});

describe('what is laid over other files', () => {
  const some = keys({ 'resource-calculator': DOMINANT, 'root.default.maximum-capacity': '100' });

  test.each([[[emr(some)]], [snippet(some)], [[emr({}, 'spark')]]])(
    'needs no queues, and claims no acceptance',
    async (content) => {
      const report = await check(content);
      expect([report.errors, percentages(report)['root.default']]).toEqual([[], [100, 100]]);
      expect(brief(report.unchecked)).toEqual([expect.stringContaining("Hadoop's defaults stand in")]);
    },
  );

  test('leaves the default queue its 100% unless it says otherwise', async () => {
    const added = keys({ 'root.queues': 'default,etl', 'root.etl.capacity': '100' });
    expect(brief((await check([emr(added)])).errors)).toEqual([expect.stringContaining('200')]);
  });

  test('is judged file by file', async () => {
    const site = { 'yarn.scheduler.minimum-allocation-mb': '512' };
    const { warnings } = await check([emr(site)]);
    expect(brief(warnings)).toEqual([expect.stringContaining('it belongs in yarn-site.xml')]);
    const { cluster } = await loadConfiguration(saved([emr(site, 'yarn-site')]));
    expect(cluster.scheduler.minimumAllocation.memory).toBe(512);
  });

  test("passes over a blueprint's placeholders, and names what a group of hosts overrides", async () => {
    const site = {
      'yarn.resourcemanager.address': '%HOSTGROUP::host_group_1%:8050',
      'yarn.scheduler.maximum-allocation-mb': '{{most}}',
    };
    const group = { configurations: [{ 'yarn-site': { 'yarn.nodemanager.resource.memory-mb': '1' } }] };
    const { errors, unchecked } = await check({ configurations: [{ 'yarn-site': site }], host_groups: [group] });
    expect(errors).toEqual([]);
    expect(brief(unchecked).join()).toMatch(/filled in from a template.*yarn-site.xml of a group of hosts/);
  });
});

describe('Cloudera Manager', () => {
  test("has a role's valve win over the service's, and both over a named setting", async () => {
    const most = (megabytes) => snippet({ 'yarn.scheduler.maximum-allocation-mb': megabytes });
    const settings = {
      resourcemanager_config_safety_valve: most(3072),
      yarn_service_config_safety_valve: most(2048),
      yarn_scheduler_maximum_allocation_mb: '1024',
      yarn_scheduler_maximum_allocation_vcores: '3',
    };
    const { cluster } = await loadConfiguration(saved(cloudera(settings)));
    expect(cluster.scheduler.maximumAllocation).toEqual({ memory: 3072, vcores: 3 });
  });

  test("may have the Fair Scheduler's file in a valve", async () => {
    const report = await check(
      cloudera({
        yarn_resourcemanager_scheduler_class: FAIR_SCHEDULER,
        resourcemanager_fair_scheduler_configuration: allocations('<queue name="etl"/>'),
      }),
    );
    expect([report.scheduler, report.queues.map(({ path }) => path)]).toEqual([
      'fair',
      expect.arrayContaining(['root.etl']),
    ]);
  });
});

test.each([
  [
    'two versions',
    { items: [ambari(QUEUES), ambari(keys({ 'root.queues': 'a' }))] },
    /:15: there is another capacity-scheduler.xml at line 6/,
  ],
  [
    'dynamic resource pools',
    cloudera({ yarn_fs_scheduled_allocations: '{}' }),
    /give the fair-scheduler.xml that it writes/,
  ],
  ['a list for a value', [emr(keys({ 'root.queues': ['a'] }))], /root.queues: a value must be text/],
  [
    'a malformed valve',
    cloudera({ [QUEUE_VALVE]: '<property></name>' }),
    /saved:5: resourcemanager_cap\w+:1: malformed XML/,
  ],
  ['a comma too many', '[{"Classification": "spark",}]', /no comma may follow the last item/],
  ['a pasted file', `\`\`\`\n${text(QUEUES)}\n\`\`\``, /lines of Markdown; delete them/],
  [
    "a queue's state in the scheduler's answer",
    { schedulerInfo: { queueName: 'root', state: 'Running.' } },
    /state must be one of RUNNING/,
  ],
  ['text that is cut short', `${text(QUEUES)}\nyarn.sched`, /:4: "yarn.sched" is cut short/],
  ['JSON that is cut short', JSON.stringify([emr(QUEUES)]).slice(0, -9), /:1: malformed JSON: the file is cut short/],
  ['a valve that is cut short', snippet(QUEUES).slice(0, -9), /the file is cut short/],
])('%s gets one message', async (_, content, message) => {
  await expect(check(content)).rejects.toThrow(message);
});

test.each([text(QUEUES), snippet(QUEUES), JSON.stringify([emr(QUEUES)])])(
  "these forms are refused in a directory, where Hadoop's own files are",
  async (content) => {
    const directory = directoryOf({ 'capacity-scheduler.xml': content });
    await expect(checkConfiguration(directory)).rejects.toThrow(/this is not XML|malformed XML/);
  },
);

test("a manager's answer is not completed by the site files that happen to lie beside it", async () => {
  const directory = directoryOf({ 'emr.json': JSON.stringify([emr(QUEUES)]), 'capacity-scheduler.xml': xml(QUEUES) });
  const { warnings } = await loadConfiguration(`${directory}/emr.json`);
  expect(warnings).toEqual([expect.stringContaining('the settings that EMR makes itself')]);
});
