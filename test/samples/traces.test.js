import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readPaths, simulated } from '../simulate/fixtures.js';

const SAMPLES = '../shared/samples';
const NODE_FILES = { 'sls-nodes.json': 19, 'rest-nodes-labels.json': 3 };
const WORKLOADS = {
  'traces/sls-two-jobs.json': { apps: 2, containers: 5 },
  'traces/rumen-2jobs-teragen.json': { apps: 2, containers: 192 },
  'traces/synth-generic.json': { apps: 10 },
  'traces/synth-mapreduce.json': { apps: 10 },
  'traces/rest-apps.json': { apps: 1 },
  'traces/dynoyarn-workload.json': { apps: 2, containers: 5 },
  'logs/rm-2.6.5-mapreduce.log': { apps: 12, containers: 57 },
};

test.each(Object.entries(WORKLOADS))('%s runs, with or without idle heartbeats', async (name, { apps, ...rest }) => {
  const result = await simulated([`${SAMPLES}/${name}`], { nodes: undefined });
  expect(result).toMatchObject({ apps: { submitted: apps, finished: apps }, ...rest });
  const everyHeartbeat = { nodes: undefined, everyHeartbeat: true, onStep: undefined };
  expect(await simulated([`${SAMPLES}/${name}`], everyHeartbeat)).toEqual(result);
});

test.each(Object.entries(NODE_FILES))('%s describes a cluster', async (name, nodes) => {
  const result = await simulated([`${SAMPLES}/traces/sls-two-jobs.json`], { nodes: `${SAMPLES}/traces/${name}` });
  expect(result).toMatchObject({ cluster: { nodes }, apps: { finished: 2 } });
});

const SWIM = 'swim-fb2009.tsv';
test(`${SWIM} has a day of jobs`, async () => {
  const { jobs } = await readPaths(`${SAMPLES}/traces/${SWIM}`);
  expect([jobs.length, Math.round(jobs.at(-1).submitMs / 3_600_000)]).toEqual([5894, 24]);
});

const others = readdirSync(`${SAMPLES}/traces`).filter(
  (name) => !(name === SWIM || name in NODE_FILES || `traces/${name}` in WORKLOADS),
);
test.each(others)('%s is refused with what we do read', async (name) => {
  await expect(simulated([`${SAMPLES}/traces/${name}`])).rejects.toThrow(/SLS, Rumen or SYNTH/);
});
