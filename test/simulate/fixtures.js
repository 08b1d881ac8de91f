import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { invariants } from '../../src/actors/invariants/index.ts';
import { Trace } from '../../src/hadoop/traces/trace.ts';
import { simulate } from '../../src/hosts/simulate/simulate.ts';
import { findBreaches } from '../../src/runtime/invariant.ts';
import { FAIR_SCHEDULER } from '../config/support.js';

export const dir = mkdtempSync(join(tmpdir(), 'yarnlet-simulate-'));
afterAll(() => rmSync(dir, { recursive: true }));

let files = 0;

/** Text is saved as it is, and a list as JSON objects one after another. */
export function save(content, name = `trace${files++}`) {
  const text = Array.isArray(content) ? content.map((item) => JSON.stringify(item, null, 1)).join('\n') : content;
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

export const GB = { memory: 1024, vcores: 1 };

/** What the readers make of these files and directories. */
export async function readPaths(...paths) {
  const settings = { container: GB, master: GB, resourceTypes: ['gpu'], heartbeatMs: 1000 };
  const trace = await Trace.open(paths, undefined, settings);
  const jobs = [];
  for await (const each of trace.readJobs()) jobs.push(each);
  return {
    jobs,
    nodes: [...trace.mentionedNodes.values(), ...trace.describedNodes.values()],
    said: [...trace.assumptions].join(),
  };
}

export const read = (...contents) => readPaths(...contents.map((content) => save(content)));

export const task = (seconds, more) => ({ 'container.duration.ms': seconds * 1000, ...more });
export const job = (id, seconds, tasks, more) => ({
  'job.id': id,
  'job.start.ms': seconds * 1000,
  'job.tasks': tasks,
  ...more,
});

/** Nodes of `gigabytes`, and queues by name, each with its capacity or with settings. AMs may take a whole queue. */
export function conf(gigabytes, queues = { default: 100 }, more = {}) {
  const settings = Object.entries(queues).flatMap(([name, terms]) =>
    Object.entries(typeof terms === 'number' ? { capacity: terms } : terms).map(([key, value]) => [
      `yarn.scheduler.capacity.root.${name}.${key}`,
      String(value),
    ]),
  );
  return {
    'yarn.nodemanager.resource.memory-mb': String(gigabytes * 1024),
    'yarn.scheduler.capacity.root.queues': Object.keys(queues).join(),
    'yarn.scheduler.capacity.maximum-am-resource-percent': '1',
    ...Object.fromEntries(settings),
    ...more,
  };
}

/** Nodes of `gigabytes`, and the Fair Scheduler with these elements in its allocation file. */
export const fairConf = (gigabytes, elements, more = {}) => ({
  'yarn.nodemanager.resource.memory-mb': String(gigabytes * 1024),
  'yarn.resourcemanager.scheduler.class': FAIR_SCHEDULER,
  'yarn.scheduler.fair.allocation.file': save(`<allocations>${elements}</allocations>`),
  ...more,
});

export const PREEMPTION = {
  'yarn.resourcemanager.scheduler.monitor.enable': 'true',
  'yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round': '1',
  'yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor': '1',
};

/** Simulates with the invariants checked at every step. `byId` has each application's own result. */
export async function simulated(traces, options) {
  const byId = {};
  const result = await simulate(typeof traces[0] === 'string' ? traces : [save(traces)], {
    nodes: 1,
    onApplication: (application) => (byId[application.id] = application),
    onStep(view) {
      const breaches = findBreaches(view, invariants, 'always');
      if (breaches.length > 0) expect(breaches).toEqual([]);
    },
    ...options,
  });
  return { ...result, byId };
}
