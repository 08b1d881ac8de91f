// Against Hadoop's CapacityScheduler, by the method of scheduler-race.js, with four assignments a heartbeat. Hadoop
// places on heartbeats, the fastest of its modes: with 1,000 nodes and 10 queues on two cores a container took 31 µs,
// against 34 with asynchronous threads and over 400 with multi-node placement. The first argument names another of
// MODES, and the second picks rows by name. Asynchronous threads fill nodes whose turn has not come, so they do the same
// work only in the rows of 1,000 nodes.
import { MULTI_NODE, PREFIX } from '../interop/differential/configurations.js';
import { raceSchedulers, SLOTS } from './scheduler-race.js';

const ASYNCHRONOUS = {
  [`${PREFIX}schedule-asynchronously.enable`]: 'true',
  [`${PREFIX}schedule-asynchronously.scheduling-interval-ms`]: '0',
};
const ON_A_TIMER = { ...MULTI_NODE, [`${PREFIX}multi-node-sorting.policy.usage.sorting-interval.ms`]: '1000' };
const MODES = {
  heartbeat: { [`${PREFIX}schedule-asynchronously.enable`]: 'false' },
  asynchronous: ASYNCHRONOUS,
  'multi-node': { ...ON_A_TIMER, [`${PREFIX}schedule-asynchronously.enable`]: 'false' },
  'asynchronous-multi-node': { ...ASYNCHRONOUS, ...ON_A_TIMER },
};
const [mode = 'heartbeat', onlyRowsWith = ''] = process.argv.slice(2);
const isAsynchronous = mode.startsWith('asynchronous');

function propertiesOf({ queues, calculator }) {
  const names = Array.from({ length: queues }, (_, index) => `q${index}`);
  return {
    [`${PREFIX}resource-calculator`]: `org.apache.hadoop.yarn.util.resource.${calculator}ResourceCalculator`,
    [`${PREFIX}per-node-heartbeat.maximum-offswitch-assignments`]: String(SLOTS),
    [`${PREFIX}root.queues`]: names.join(','),
    [`${PREFIX}user-limit-factor`]: '-1',
    ...Object.fromEntries(names.map((name) => [`${PREFIX}root.${name}.capacity`, '1w'])),
  };
}

for (const nodes of [1000, 10_000]) {
  for (const queues of [10, 500]) {
    for (const calculator of ['Default', 'Dominant']) {
      const name = `allocate and release a container: ${nodes} nodes, ${queues} queues, ${calculator.toLowerCase()}`;
      const workload = {
        nodes,
        queues,
        properties: propertiesOf({ queues, calculator }),
        mode: MODES[mode],
        isAsynchronous,
      };
      if (name.includes(onlyRowsWith)) await raceSchedulers({ name, peer: 'CapacityScheduler', target: 5 }, workload);
    }
  }
}
