// Reads one path in a process of its own, and prints what it found and what that cost: node read-alone.js READER PATH
import { checkConfiguration } from '../dist/analysis/check.js';
import { replayLogs } from '../dist/analysis/replay/replay.js';
import { Trace } from '../dist/hadoop/traces/trace.js';

const GB = { memory: 1024, vcores: 1 };

const READERS = {
  /** Both of the passes that a simulation makes. It counts containers beside the ApplicationMasters. */
  async workload(path) {
    const trace = await Trace.open([path], undefined, {
      container: GB,
      master: GB,
      resourceTypes: [],
      heartbeatMs: 1000,
    });
    let containers = 0;
    for await (const { stages } of trace.readJobs())
      for (const { tasks } of stages) for (const { count } of tasks) containers += count;
    return containers;
  },
  log: async (path) => (await replayLogs([path])).transitions,
  configuration: async (path) => (await checkConfiguration(path)).queues.length - 1,
};

const before = process.cpuUsage();
const found = await READERS[process.argv[2]](process.argv[3]);
const { user, system } = process.cpuUsage(before);
console.log(JSON.stringify({ found, ms: (user + system) / 1000, peak: process.resourceUsage().maxRSS / 1024 }));
