// Seeded jobs for five queues. They arrive faster than the cluster can run them, so that most have to wait.
import { randomInt, randomLcg, randomLogNormal, randomUniform } from 'd3-random';

const GB = 1024;

const CLUSTER = { nodes: 48, nodeMemory: 8 * GB };
const ARRIVAL_MS = 150_000;

/**
 * Each queue's jobs come from any of its users, in bursts of `burst` jobs, `during` a part of the time. A wave is the
 * range of its task count, its tasks' median seconds, their memory and their priority.
 */
const QUEUES = {
  // Large executors that stay for long. They come first and borrow the whole cluster, which preemption can undo.
  science: { jobs: 64, users: 4, burst: 16, during: [0, 0.1], waves: (draw) => [[[2, 5], 40, draw(2, 3) * GB, 1]] },
  // Maps, and then larger reduces.
  etl: {
    jobs: 120,
    users: 2,
    burst: 10,
    during: [0.15, 1],
    waves: () => [
      [[6, 20], 10, GB, 20],
      [[1, 4], 10, 2 * GB, 10],
    ],
  },
  // Rounds of like tasks, which neither size nor priority tells apart.
  reports: {
    jobs: 90,
    users: 3,
    burst: 15,
    during: [0.15, 1],
    waves: (draw) => Array(draw(2, 3)).fill([[3, 10], 7, GB, 1]),
  },
  adhoc: { jobs: 150, users: 8, burst: 1, during: [0.15, 1], waves: (draw) => [[[1, 10], 8, draw(1, 2) * GB, 1]] },
  ingest: { jobs: 90, users: 1, burst: 6, during: [0.15, 1], waves: () => [[[4, 12], 12, GB, 1]] },
};

/** The job that runs alone before the others, so that none of them waits for classes to load. */
export const warmUpFor = (job) => ({
  ...job,
  startUpMs: 500,
  waves: [{ memory: GB, priority: 1, pauseMs: 0, taskMs: [100] }],
});

export function workloadOf(seed) {
  const source = randomLcg(seed);
  const draw = (least, most) => randomInt.source(source)(least, most + 1)();
  const within = randomUniform.source(source)();
  const spread = randomLogNormal.source(source)(0, 0.35);

  const waveOf = ([[least, most], seconds, memory, priority], index) => ({
    memory,
    priority,
    pauseMs: index === 0 ? 0 : draw(0, 2000),
    taskMs: Array.from({ length: draw(least, most) }, () => Math.round(1000 * seconds * spread())),
  });

  const jobs = Object.entries(QUEUES).flatMap(([queue, { jobs: count, users, burst, during, waves }]) => {
    const bursts = Math.ceil(count / burst);
    // Each burst falls somewhere in its own part of the time.
    const [from, until] = during.map((part) => part * ARRIVAL_MS);
    const starts = Array.from({ length: bursts }, (_, index) => from + ((index + within()) * (until - from)) / bursts);
    return Array.from({ length: count }, (_, index) => ({
      queue,
      user: `${queue}${draw(1, users)}`,
      atMs: Math.round(starts[Math.floor(index / burst)]) + draw(0, 3000),
      masterMemory: queue === 'science' ? 2 * GB : GB,
      startUpMs: draw(500, 2500),
      exitMs: draw(100, 600),
      waves: waves(draw).map(waveOf),
    }));
  });
  jobs.sort((a, b) => a.atMs - b.atMs);
  return { ...CLUSTER, jobs: [warmUpFor(jobs[0]), ...jobs] };
}
