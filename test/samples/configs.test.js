import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { loadConfiguration } from '../../src/hadoop/config/load.ts';
import { brief, directoryOf, fileOf, percentages } from '../config/support.js';

const DIRECTORY = '../shared/samples/configs';
const FAIR = 'fair-nested-drf.xml';
const textOf = (name) => readFileSync(`${DIRECTORY}/${name}`, 'utf8');
const STOCK = { count: 2, some: { 'root.default': [100, 100] } };

/** Each verdict is Hadoop 3.4's own: interop/ asks it about the queue files, and about mistakes like the template's. */
const EXPECTED = {
  'cs-absolute-gpu.xml': {
    count: 3,
    some: { 'root.dev': [50, 100] },
    warnings: [
      /"gpu" is not listed/,
      /"gpu" is not listed/,
      /user-limit-factor: duplicate key: this "2.0" wins/,
      /gpu=1/,
      /gpu=2/,
    ],
  },
  'cs-acls-stopped.xml': {
    count: 5,
    some: { 'root.Applications.Quality': [50, 50], 'root.default': [0, 0] },
    errors: [/^root\.Applications\.ordering-policy: fifo is not for a parent/],
  },
  'cs-deep-hyphenated.xml': {
    count: 13,
    some: { 'root.acme.acme-signals.acme-signals-large': [2.38, 100] },
    warnings: [
      /acme-signals\.maximum-applications: .*only on a leaf/,
      /acme-mlmodels-small will reject every application/,
    ],
  },
  'cs-duplicate-keys-crlf.xml': {
    count: 4,
    some: { 'root.default': [10, 100], 'root.highPriority': [70, 100] },
    warnings: [
      /acl_administer_queues/,
      /no queue root\.unfunded/,
      /acl_administer_jobs/,
      /acl_submit_jobs/,
      /this "10" wins/,
    ],
  },
  'cs-fs2cs-generated.xml': { count: 9, some: { 'root.users.bob': [20.0004, 100], 'root.users2.eric': [10, 100] } },
  'cs-hdp22-label-minus-one.xml': {
    ...STOCK,
    errors: [/^root\.accessible-node-labels\.default\.capacity: .*"-1"/],
    warnings: [/begins with root/, /ignores "-1"/, /acl_administer_jobs/],
  },
  'cs-labels-gpu-drf.xml': { count: 3, some: { 'root.gpu4': [50, 100] } },
  'cs-mixed-weights-doc-example.xml': {
    count: 4,
    some: { 'root.production': [70, 90], 'root.development': [20, 50], 'root.auto-parent': [10, 100] },
    errors: [/^root\.production\.ordering-policy: priority-utilization is not for a leaf/],
    warnings: [
      ...Array(5).fill(/no queue root\.flexible-parent/),
      /shadows/,
      /root\.gpu-queue/,
      /root\.gpu-queue/,
      /root\.resource-queue/,
    ],
  },
  'cs-nested-fruit.xml': { count: 6, some: { 'root.fruit.bananas': [10, 25], 'root.fruit.oranges': [10, 30] } },
  'cs-user-mappings.xml': { ...STOCK, warnings: [/u:user1:default never applies/, /u:root:default never applies/] },
  // A template. As it stands, its placeholders are no host names to Java, and `true` is no kind of authentication.
  'yarn-site-ha-vars-crlf.xml': {
    ...STOCK,
    errors: [
      ...Array(4).fill(/\.rm\d: .*_REPLACE.* no _ in a host name/),
      /^hadoop\.http\.authentication\.type: "true"/,
      /^yarn\.timeline-service\.hostname: .*_REPLACE/,
    ],
    warnings: [/Fair Scheduler/, /Fair Scheduler/, /system-metrics-publisher.*duplicate/],
  },
  'yarn-site-test-cluster.xml': { ...STOCK, warnings: [/Fair Scheduler/, /Fair Scheduler/] },
};

const FORMS = {
  'as it is': (text) => text,
  'with LF': (text) => text.replaceAll('\r\n', '\n'),
  'with CRLF': (text) => text.replace(/\r?\n/g, '\r\n'),
  'with a BOM': (text) => `\ufeff${text}`,
  'with blank lines and tabs': (text) => text.replace(/(?=<(property|name|value)>)/g, '\n\n\t'),
  'with padded names': (text) => text.replace(/<name>([^<]*)/g, '<name>\n  $1\n'),
  'with padded numbers': (text) => text.replace(/<value>([\d.]+)</g, '<value> $1 <'),
};

test('every sample has an expectation', () => {
  expect(readdirSync(DIRECTORY).sort()).toEqual([...Object.keys(EXPECTED), FAIR].sort());
});

describe.each(Object.entries(FORMS))('%s', (_form, rewrite) => {
  test.each(Object.entries(EXPECTED))('%s', async (name, { count, some, errors = [], warnings = [] }) => {
    const report = await checkConfiguration(fileOf(rewrite(textOf(name)), name));
    const unpadded = (findings) => brief(findings).map((line) => line.replace(/" ([\d.]+) "/g, '"$1"'));
    expect(report.queues).toHaveLength(count);
    expect(percentages(report)).toMatchObject(some);
    expect(unpadded(report.errors)).toEqual(errors.map((pattern) => expect.stringMatching(pattern)));
    expect(unpadded(report.warnings)).toEqual(warnings.map((pattern) => expect.stringMatching(pattern)));
    for (const finding of [...report.errors, ...report.warnings]) expect(finding.line).toBeGreaterThan(0);
  });

  test(FAIR, async () => {
    const report = await checkConfiguration(fileOf(rewrite(textOf(FAIR))));
    expect(percentages(report)).toEqual(percentages(await checkConfiguration(`${DIRECTORY}/${FAIR}`)));
    expect(brief(report.errors)).toEqual([expect.stringContaining('can never be reached')]);
  });
});

test('the spaces in ACLs tell users from groups', async () => {
  const { queues } = await checkConfiguration(`${DIRECTORY}/cs-acls-stopped.xml`);
  expect(queues[2]).toMatchObject({ administerAcl: 'dev1,dev2 ', submitAcl: 'dev1,dev2 development' });
});

test('each label goes to its queue', async () => {
  const { queues } = await checkConfiguration(`${DIRECTORY}/cs-labels-gpu-drf.xml`);
  expect(queues[1]).toMatchObject({ defaultLabel: 'nvidia2080', labels: { nvidia2080: { absoluteCapacity: 100 } } });
});

test('the template has no error once it is filled in', async () => {
  const filled = textOf('yarn-site-ha-vars-crlf.xml')
    .replace(/\w+_REPLACE/g, (placeholder) => placeholder.replaceAll('_', '-'))
    .replace(/(authentication\.type<\/name>\s*<value>)true/, '$1simple');
  const { errors, unchecked } = await checkConfiguration(fileOf(filled));
  expect(errors).toEqual([]);
  expect(unchecked.map(({ key }) => key)).toContain('hadoop.zk.address');
});

test('a site file and its queues load together', async () => {
  const files = {
    'yarn-site.xml': textOf('yarn-site-ha-vars-crlf.xml'),
    'capacity-scheduler.xml': textOf('cs-nested-fruit.xml'),
  };
  const { cluster, properties, warnings } = await loadConfiguration(directoryOf(files));
  expect(cluster).toMatchObject({ node: { capacity: { memory: 204_800, vcores: 40 } }, amMaxAttempts: 3 });
  expect(cluster.scheduler.root.children[1].children[0].maximumAllocation).toEqual({ memory: 32_768, vcores: 30 });
  expect(properties.get('yarn.resourcemanager.webapp.address.rm2')).toBe('YARN_RESOURCE_MANAGER_HOSTS2_REPLACE:8088');
  expect(warnings.join('\n')).toMatch(/not honoured .*yarn\.resourcemanager\.ha\.enabled/);
});
