// Seeded jobs for five queues. They arrive faster than the cluster can run them, so that most have to wait.
import { randomInt, randomLcg, randomLogNormal, randomUniform } from 'd3-random';

const GB = 1024;

/** The cluster, how many times over each queue's `jobs` are drawn, and the time within which they arrive. */
export const FULL = { nodes: 32, nodeMemory: 8 * GB, share: 1, arrivalMs: 180_000 };

/**
 * Each queue's jobs come in bursts of `burst` jobs, from any of its users. A wave is the range of its task count, its
 * tasks' median seconds, their memory and their priority.
 */
const QUEUES = {
  // Maps, and then larger reduces.
  etl: {
    jobs: 60,
    users: 2,
    burst: 10,
    waves: () => [
      [[6, 20], 10, GB, 20],
      [[1, 4], 10, 2 * GB, 10],
    ],
  },
  // A few large executors that stay for long.
  science: { jobs: 40, users: 4, burst: 4, waves: (draw) => [[[2, 6], 35, draw(2, 3) * GB, 1]] },
  // Rounds of like tasks, which neither size nor priority tells apart.
  reports: { jobs: 60, users: 3, burst: 15, waves: (draw) => Array(draw(2, 3)).fill([[3, 10], 7, GB, 1]) },
  adhoc: { jobs: 100, users: 8, burst: 1, waves: (draw) => [[[1, 10], 8, draw(1, 2) * GB, 1]] },
  ingest: { jobs: 60, users: 1, burst: 6, waves: () => [[[4, 12], 12, GB, 1]] },
};

export function workloadOf(seed, { nodes, nodeMemory, share, arrivalMs } = FULL) {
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

  const jobs = Object.entries(QUEUES).flatMap(([queue, { jobs: count, users, burst, waves }]) => {
    const bursts = Math.ceil((count * share) / burst);
    // Each burst falls somewhere in its own part of the time.
    const starts = Array.from({ length: bursts }, (_, index) => ((index + within()) * arrivalMs) / bursts);
    return Array.from({ length: count * share }, (_, index) => ({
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
  const warmUp = { ...jobs[0], startUpMs: 500, waves: [{ memory: GB, priority: 1, pauseMs: 0, taskMs: [100] }] };
  return { nodes, nodeMemory, jobs: [warmUp, ...jobs] };
}
