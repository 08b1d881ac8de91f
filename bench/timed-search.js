// One side of explore.bench.js, `ours` or `theirs`. It prints the states that it found and the CPU time of each.
import { fromTransition } from 'xstate';
import { getAdjacencyMap } from 'xstate/graph';
import { clusterScenario, explore } from '../dist/api/testing.js';
import { needing, start } from '../dist/faults/workloads.js';
import { plainModel } from './plain-model.js';

const scenario = clusterScenario({
  name: 'three-containers',
  nodes: [3],
  resourceManager: false,
  clients: { AM: [1, 2, 3].map((number) => start(number, needing('job.jar'))) },
  budgets: { failedDownloads: 1 },
});

const SEARCHES = {
  ours: () => explore(scenario, { reduce: false }).states,
  theirs() {
    const { initial, moves, after } = plainModel(scenario);
    const logic = fromTransition((state, { move }) => after(state, move), initial);
    const events = ({ context }) => moves(context).map((move) => ({ type: 'MOVE', move }));
    const serializeState = ({ context }) => JSON.stringify(context);
    return Object.keys(getAdjacencyMap(logic, { events, serializeState })).length;
  },
};

const before = process.cpuUsage();
const states = SEARCHES[process.argv[2]]();
const { user, system } = process.cpuUsage(before);
console.log(JSON.stringify({ states, microsecondsEach: (user + system) / states }));
