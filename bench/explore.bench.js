// Speed: the explorer and xstate/graph search the same scenario, three containers that share a file on one node, and
// must count the same states. The explorer starts cold and checks every invariant. xstate/graph checks none, gets the
// plain model, and only builds its adjacency map, which is the least that any of its path functions does.
// Memory: the whole cluster in every order is searched until it has 5 million states. All that the search then holds,
// on and off the heap, is divided by that number.
import { fromTransition } from 'xstate';
import { getAdjacencyMap } from 'xstate/graph';
import { clusterScenario, explore, scenarios } from '../dist/api/testing.js';
import { needing, start } from '../dist/faults/workloads.js';
import { report } from './measure.js';
import { plainModel } from './plain-model.js';

const MEMORY_STATES = 5_000_000;

function timed(search) {
  const before = process.cpuUsage();
  const states = search();
  const { user, system } = process.cpuUsage(before);
  return { states, microsecondsEach: (user + system) / states };
}

function speed() {
  const scenario = clusterScenario({
    name: 'three-containers',
    nodes: [3],
    resourceManager: false,
    clients: { AM: [1, 2, 3].map((number) => start(number, needing('job.jar'))) },
    budgets: { failedDownloads: 1 },
  });
  const ours = timed(() => explore(scenario).states);
  const theirs = timed(() => {
    const { initial, moves, after } = plainModel(scenario);
    const logic = fromTransition((state, { move }) => after(state, move), initial);
    const events = ({ context }) => moves(context).map((move) => ({ type: 'MOVE', move }));
    return Object.keys(getAdjacencyMap(logic, { events, serializeState: ({ context }) => JSON.stringify(context) }))
      .length;
  });
  if (ours.states !== theirs.states)
    throw new Error(`The explorer found ${ours.states} states, the peer ${theirs.states}.`);
  report({
    name: `explore: search ${ours.states} states`,
    peer: 'xstate/graph',
    ours: ours.microsecondsEach,
    theirs: theirs.microsecondsEach,
    unit: 'µs of CPU per state',
    target: 100,
  });
}

function bytesHeld() {
  // The second collection is for array buffers, which the first only starts to free.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function memory() {
  const before = bytesHeld();
  let bytesEach;
  explore(
    { ...scenarios['cluster-failed-download'], prompt: undefined },
    {
      maxStates: MEMORY_STATES * 1.01,
      onProgress({ states }) {
        if (states >= MEMORY_STATES) bytesEach ??= (bytesHeld() - before) / states;
      },
    },
  );
  report({
    name: 'explore: memory at 5 million states',
    peer: 'a budget of 200 bytes',
    ours: bytesEach,
    theirs: 200,
    unit: 'bytes per state',
    target: 1,
  });
}

speed();
memory();
