// `check` against a whole ResourceManager. YARNLET_SITE_CASES=1000 runs more seeds than CI does, from YARNLET_SITE_SEED.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkConfiguration } from '../src/analysis/check.ts';
import { configurationXml } from '../src/hadoop/config/load.ts';
import { seededCase } from './check/compare.js';
import { CANNOT_START, FEATURES, SiteComparison } from './check/compare-sites.js';
import { FAIR_SCHEDULER } from './differential/fair/configurations.js';

const CASES = Number(process.env.YARNLET_SITE_CASES ?? 30);
const FIRST_SEED = Number(process.env.YARNLET_SITE_SEED ?? 0);
const SEEDS = Array.from({ length: CASES }, (_, index) => FIRST_SEED + index);
const RM = 'yarn.resourcemanager.';

let scratch;
let comparison;
beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'yarnlet-sites-'));
  comparison = await SiteComparison.start(scratch);
});
afterAll(async () => {
  await comparison?.stop();
  await rm(scratch, { recursive: true });
});

async function expectAgreement(seeds, compare) {
  const results = [];
  for (const seed of seeds) results.push({ seed, ...(await compare(seed)) });
  const counts = {};
  for (const { outcome } of results) counts[outcome] = (counts[outcome] ?? 0) + 1;
  console.log(counts);
  expect(results.filter(({ outcome }) => outcome === 'missed' || outcome === 'false error')).toEqual([]);
  // Agreement means little unless each verdict is common.
  expect(Math.min(counts.refused, counts.accepted)).toBeGreaterThan(seeds.length / 10);
}

test.each([
  ['plain', { [`${RM}scheduler.class`]: 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSheduler' }],
  ['plain', { [`${RM}hostname`]: '127.0.0.1:8032', [`${RM}address`]: undefined }],
  ['plain', { [`${RM}scheduler.class`]: FAIR_SCHEDULER, [`${RM}scheduler.monitor.enable`]: 'true' }],
  ['plain', { [`${RM}ha.enabled`]: 'true' }],
  ['manual', { [`${RM}hostname.rm2`]: '127.0.0.1_1' }],
  ['history', { 'yarn.timeline-service.hostname': '127.0.0.1_1' }],
  ['filters', { 'hadoop.http.authentication.type': 'true' }],
  ['profiles', {}, { 'resource-profiles.json': '{"small": {"memory-mb": 1024, "vcores": 1}}' }],
  ['profiles', {}, { 'resource-profiles.json': '{"default": {"memory-mb": 1024, "vcores": 1, "gpu": 1}}' }],
  [
    'acls',
    {},
    { 'hadoop-policy.xml': configurationXml([['security.resourcetracker.protocol.hosts', '127.0.0.1/33']]) },
  ],
  ['plain', {}, { 'dynamic-resources.xml': '<configuration>' }],
  ['plain', {}, { 'hdfs-site.xml': '<configuration>' }],
])('both refuse a %s site with %j %j', async (feature, changes, files) => {
  expect(await comparison.compare(feature, changes, files)).toMatchObject({ outcome: 'refused' });
});

test.each(CANNOT_START)('check does not accept the %s site, which cannot start here', async (feature) => {
  const { errors, unchecked } = await checkConfiguration((await comparison.write(feature)).directory);
  expect((await comparison.unchanged(feature)).refused).toBe('init');
  expect([...errors, ...unchecked].map(({ key }) => key).join()).toMatch(/authentication|provider|api-service/);
});

test("Hadoop's own defaults have no error", async () => {
  expect((await checkConfiguration(comparison.defaults)).errors).toEqual([]);
});

test.each(FEATURES)('the %s site starts with nonsense in every key of which check says nothing', async (feature) => {
  const changes = await comparison.changesThatPass(feature, 'two words');
  expect(Object.keys(changes).length).toBeGreaterThan(300);
  const { outcome, reason, error } = await comparison.compare(feature, changes);
  expect({ outcome, reason, error }).toEqual({ outcome: 'accepted' });
});

test('seeded mistakes in the site keys', { timeout: CASES * 10_000 }, () =>
  expectAgreement(SEEDS, (seed) => comparison.compareSeed(seed)),
);

test('seeded mistakes in the queues', { timeout: CASES * 10_000 }, () =>
  expectAgreement(SEEDS.slice(0, CASES / 2), (seed) => {
    const { site, scheduler } = seededCase(seed, []).start;
    return comparison.compare('plain', site, { 'capacity-scheduler.xml': configurationXml(Object.entries(scheduler)) });
  }),
);
