// Against Hadoop's FairScheduler, by the method of scheduler-race.js. One heartbeat fills a node, which is Hadoop's
// fastest setting; its continuous scheduling is deprecated. Its update thread runs as usual. An argument picks rows by name.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FAIR, FAIR_SCHEDULER } from '../interop/differential/fair/configurations.js';
import { raceSchedulers } from './scheduler-race.js';

const [onlyRowsWith = ''] = process.argv.slice(2);
const directory = await mkdtemp(join(tmpdir(), 'yarnlet-bench-'));
const file = join(directory, 'fair-scheduler.xml');
const properties = {
  'yarn.resourcemanager.scheduler.class': FAIR_SCHEDULER,
  [`${FAIR}allocation.file`]: file,
  [`${FAIR}assignmultiple`]: 'true',
  [`${FAIR}dynamic.max.assign`]: 'false',
};

try {
  for (const nodes of [1000, 10_000]) {
    for (const queues of [10, 500]) {
      const name = `allocate and release a container: ${nodes} nodes, ${queues} queues, Fair`;
      const elements = Array.from({ length: queues }, (_, index) => `<queue name="q${index}"/>`);
      await writeFile(file, `<allocations>${elements.join('')}</allocations>`);
      if (name.includes(onlyRowsWith))
        await raceSchedulers({ name, peer: 'FairScheduler', target: 3 }, { nodes, queues, properties });
    }
  }
} finally {
  await rm(directory, { recursive: true });
}
