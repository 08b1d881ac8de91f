// Holds the readers of job histories to what the job that wrote one really asked of the cluster.
import { expect } from 'vitest';
import { Trace } from '../../dist/hadoop/traces/trace.js';

/** A size that no job here has, so that a reader which falls back on it is found out. */
const UNKNOWN = { memory: 50_000, vcores: 50 };
const granted = ({ memory, vcores }) => `${Math.ceil(memory / 1024) * 1024} MB, ${vcores}`;

export async function jobsIn(path) {
  const settings = { container: UNKNOWN, master: UNKNOWN, resourceTypes: [], heartbeatMs: 1000 };
  const jobs = [];
  for await (const job of (await Trace.open([path], undefined, settings)).readJobs()) jobs.push(job);
  return jobs;
}

/** `path` holds the history of `application`, which is as the REST API gives it. */
export async function expectWorkloadOf({ id, name, user, queue }, path, cluster, taskCount) {
  const jobs = await jobsIn(path);
  expect(jobs).toMatchObject([{ id, name, user, queue: expect.toBeOneOf([queue, queue.replace('root.', '')]) }]);
  const [{ master, stages }] = jobs;
  const tasks = stages.flatMap((stage) => stage.tasks);
  const containers = (await cluster.rest(`/yarnlet/v1/apps/${id}/containers`)).container;
  const [first, ...others] = containers
    .toSorted((a, b) => a.containerId.localeCompare(b.containerId))
    .map(({ allocatedMB, allocatedVCores }) => granted({ memory: allocatedMB, vcores: allocatedVCores }));
  expect(granted(master)).toBe(first);
  // A master may be granted more containers than it uses, so they are not counted here.
  expect(new Set(tasks.map(({ resource }) => granted(resource)))).toEqual(new Set(others));
  expect(tasks).toHaveLength(taskCount);
  const longest = Math.max(...containers.map(({ elapsedTime }) => elapsedTime));
  for (const { durationMs } of tasks) expect(durationMs).toSatisfy((ms) => ms > 0 && ms < longest);
  return jobs;
}
