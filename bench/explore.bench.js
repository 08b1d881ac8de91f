// The whole cluster in every order is searched until it has 5 million states. All that the search then holds, on and off
// the heap, is divided by that number.
import { explore, scenarios } from '../dist/api/testing.js';
import { report } from './measure.js';

const STATES = 5_000_000;

function bytesHeld() {
  // The second collection is for array buffers, which the first only starts to free.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const before = bytesHeld();
let bytesEach;
explore(scenarios['cluster-failed-download'], {
  maxStates: STATES * 1.01,
  reduce: false,
  onProgress({ states }) {
    if (states >= STATES) bytesEach ??= (bytesHeld() - before) / states;
  },
});
report({
  name: 'explore: memory at 5 million states',
  peer: 'a budget of 200 bytes',
  ours: bytesEach,
  theirs: 200,
  unit: 'bytes per state',
  target: 1,
});
