import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compare } from '../compare.js';
import { SOURCES, withHadoop } from '../hadoop.js';
import { hasGpus, recordFair } from './scripts.js';

const OWN_SOURCES = ['FairPlayer', 'FairAdjustments', 'SteppedFairScheduler'].map((name) =>
  fileURLToPath(new URL(`${name}.java`, import.meta.url)),
);

const add = (counts, name, count) => Object.assign(counts, { [name]: (counts[name] ?? 0) + count });

/** Plays each case, `{ seed, allocations? }`, on both sides. With `unadjusted`, nothing in Hadoop is brought back in line. */
export async function surveyFair(cases, { unadjusted = false, alter = (script) => script, onResult = () => {} } = {}) {
  const directory = await mkdtemp(join(tmpdir(), 'yarnlet-fair-'));
  const summary = {
    scripts: 0,
    agreed: 0,
    steps: 0,
    granted: 0,
    warned: 0,
    allowed: {},
    differedOnPurpose: {},
    unexplained: [],
  };
  async function playAll(some, play) {
    for (const { seed, allocations } of some) {
      const recording = await recordFair(seed, directory, allocations);
      const { allowed, difference } = compare(recording, await play({ ...alter(recording.script), unadjusted }));
      const replies = recording.seen.slice(0, difference?.index).map(({ reply }) => reply);
      summary.scripts++;
      summary.steps += replies.length;
      summary.granted += replies.flatMap(({ granted = [] }) => granted).length;
      const nodes = recording.seen.slice(0, difference?.index).flatMap((each) => Object.values(each.nodes));
      summary.warned += new Set(nodes.flatMap(({ warned }) => warned)).size;
      for (const [cause, count] of Object.entries(allowed)) add(summary.allowed, cause, count);
      if (!difference) summary.agreed++;
      else if (difference.cause) add(summary.differedOnPurpose, difference.cause, 1);
      else summary.unexplained.push({ seed, step: difference.index, found: difference.found });
      onResult(seed, recording, difference);
    }
  }
  try {
    // The FairScheduler keeps the number of resource types in static fields, so each number needs a JVM of its own.
    for (const gpus of [false, true]) {
      const some = cases.filter(({ seed }) => hasGpus(seed) === gpus);
      if (some.length > 0) await withHadoop((play) => playAll(some, play), 'FairPlayer', [...SOURCES, ...OWN_SOURCES]);
    }
  } finally {
    await rm(directory, { recursive: true });
  }
  return summary;
}
