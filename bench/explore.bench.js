// Speed: the explorer and xstate/graph search the same scenario, three containers that share a file on one node, and
// must count the same states. The explorer starts cold, five times, and checks every invariant. xstate/graph runs once,
// checks none, gets the plain model, and only builds its adjacency map, the least that any of its path functions does.
// Memory: the whole cluster in every order is searched until it has 5 million states. All that the search then holds,
// on and off the heap, is divided by that number.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { explore, scenarios } from '../dist/api/testing.js';
import { report, summarize } from './measure.js';

const SEARCH = fileURLToPath(new URL('timed-search.js', import.meta.url));
const MEMORY_STATES = 5_000_000;

const inFreshProcess = (side) => JSON.parse(execFileSync(process.execPath, [SEARCH, side]));

function speed() {
  const theirs = inFreshProcess('theirs');
  const rounds = Array.from({ length: 5 }, () => {
    const ours = inFreshProcess('ours');
    assert.equal(ours.states, theirs.states, 'the two searches found different states');
    return { ours: ours.microsecondsEach, theirs: theirs.microsecondsEach };
  });
  report({
    name: `explore: search ${theirs.states} states`,
    peer: 'xstate/graph',
    ...summarize(rounds),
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
  explore(scenarios['cluster-failed-download'], {
    maxStates: MEMORY_STATES * 1.01,
    reduce: false,
    onProgress({ states }) {
      if (states >= MEMORY_STATES) bytesEach ??= (bytesHeld() - before) / states;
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
}

speed();
memory();
