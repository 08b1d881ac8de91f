import { compare } from './compare.js';
import { recordEager } from './eager-scripts.js';
import { withHadoop } from './hadoop.js';
import { recordRestarts } from './restart-scripts.js';
import { record } from './scripts.js';

const add = (counts, name, count) => Object.assign(counts, { [name]: (counts[name] ?? 0) + count });

/** Plays each case, `{ seed, queues?, name?, eager?, restarts? }`, on both sides. `onResult` hears of each as it ends. */
export function survey(cases, onResult = () => {}) {
  return withHadoop(async (play) => {
    const summary = { scripts: 0, agreed: 0, steps: 0, allowed: {}, differedOnPurpose: {}, unexplained: [] };
    for (const { seed, queues, name, eager, restarts } of cases) {
      const recording = await (eager ? recordEager : restarts ? recordRestarts : record)(seed, queues);
      const { allowed, difference } = compare(recording, await play(recording.script));
      summary.scripts++;
      summary.steps += difference?.index ?? recording.steps.length;
      for (const [cause, count] of Object.entries(allowed)) add(summary.allowed, cause, count);
      if (!difference) summary.agreed++;
      else if (difference.cause) add(summary.differedOnPurpose, difference.cause, 1);
      else summary.unexplained.push({ name, seed, step: difference.index, found: difference.found });
      onResult(seed, recording, difference);
    }
    return summary;
  });
}

/** Plays each case on a Hadoop in which nothing is adjusted, and counts the kind of value that first differs. */
export function surveyUnadjusted(cases, onResult = () => {}) {
  return withHadoop(async (play) => {
    const summary = { scripts: 0, agreed: 0, agreedButForHeadroom: 0, steps: 0, agreedSteps: 0, firstDifferedIn: {} };
    for (const { seed } of cases) {
      const recording = await record(seed);
      const hadoop = await play({ ...recording.script, unadjusted: true });
      const { difference } = compare(recording, hadoop);
      summary.scripts++;
      summary.steps += recording.steps.length;
      summary.agreedSteps += difference?.index ?? recording.steps.length;
      if (difference) add(summary.firstDifferedIn, difference.found[0].path.replace(/ \S+ /, ' '), 1);
      else summary.agreed++;
      if (!compare(recording, hadoop, 'reply headroom').difference) summary.agreedButForHeadroom++;
      onResult(seed, recording, difference);
    }
    return summary;
  });
}

export const seeds = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => ({ seed: first + index }));
