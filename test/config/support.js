import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { configurationXml } from '../../src/hadoop/config/load.ts';

export const P = 'yarn.scheduler.capacity.';
export const FAIR_SCHEDULER = 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler';
export const DOMINANT = 'org.apache.hadoop.yarn.util.resource.DominantResourceCalculator';

/** Keys in short: those that do not begin with `yarn.` are the scheduler's. */
export const keys = (record) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key.startsWith('yarn.') ? key : P + key, value]));

export const TWO_QUEUES = { 'root.queues': 'a,b', 'root.a.capacity': 70, 'root.b.capacity': 30 };

/** The first property is on line 3, and each has a line of its own. */
export const xml = (record) => configurationXml(Object.entries(keys(record)));

/** Hadoop's `${name}`. */
export const variable = (name) => `$\{${name}}`;

/** Writes the files into a directory that lasts as long as the test. */
export function directoryOf(files) {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-config-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

export const fileOf = (content, name = 'queues.xml') => join(directoryOf({ [name]: content }), name);

/** Findings as `key: message`, with the scheduler's prefix left out. */
export const brief = (findings) => findings.map(({ key, message }) => `${key}: ${message}`.replaceAll(P, ''));

export const percentages = ({ queues }) =>
  Object.fromEntries(queues.map((queue) => [queue.path, [queue.absoluteCapacity, queue.absoluteMaximumCapacity]]));

/** The first element is on line 2, and each has a line of its own. */
export const allocations = (...elements) => ['<allocations>', ...elements, '</allocations>\n'].join('\n');

export const fairDirectory = (elements, site = {}) =>
  directoryOf({
    'yarn-site.xml': xml({ 'yarn.resourcemanager.scheduler.class': FAIR_SCHEDULER, ...site }),
    'fair-scheduler.xml': allocations(...elements),
  });
