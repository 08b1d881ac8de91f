import { compare } from './compare.js';
import { withHadoop } from './hadoop.js';
import { record } from './scripts.js';

/** Plays each case, `{ seed, queues?, name? }`, on both sides. `onResult` hears of each as it ends. */
export function survey(cases, onResult = () => {}) {
  return withHadoop(async (play) => {
    const summary = { scripts: 0, agreed: 0, steps: 0, allowed: {}, partedOnPurpose: {}, unexplained: [] };
    const add = (counts, name, count) => Object.assign(counts, { [name]: (counts[name] ?? 0) + count });
    for (const { seed, queues, name } of cases) {
      const recording = await record(seed, queues);
      const { allowed, parted } = compare(recording, await play(recording.script));
      summary.scripts++;
      summary.steps += parted?.index ?? recording.steps.length;
      for (const [difference, count] of Object.entries(allowed)) add(summary.allowed, difference, count);
      if (!parted) summary.agreed++;
      else if (parted.cause) add(summary.partedOnPurpose, parted.cause, 1);
      else summary.unexplained.push({ name, seed, step: parted.index, found: parted.found });
      onResult(seed, recording, parted);
    }
    return summary;
  });
}

export const seeds = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => ({ seed: first + index }));
