// What `yarnlet explore` does alike for a scenario and for a machine.
import type { ExploreOptions, Verdict } from '../explorer/result.ts';
import { counted } from '../records/counted.ts';
import { Progress } from './progress.ts';
import type { WatchOptions } from './watch.ts';

export interface SearchFlags extends WatchOptions, Omit<ExploreOptions, 'onProgress'> {
  readonly fault?: string;
  readonly random?: boolean;
  readonly save?: string;
  readonly everyOrder?: boolean;
  readonly reduce?: boolean;
  readonly allSteps?: boolean;
  readonly test?: string;
}

/** A search's options, with a progress bar that `done` takes away. The flags count before a module's `own` options. */
export function searching(flags: SearchFlags, own: ExploreOptions = {}): { options: ExploreOptions; done(): void } {
  const { walks = own.walks, seed = own.seed, maxStates = own.maxStates, maxSeconds = own.maxSeconds } = flags;
  const progress = new Progress();
  const onProgress: ExploreOptions['onProgress'] = ({ states, depth, fraction }) =>
    progress.show(`${counted(states, walks ? 'step' : 'state')}, depth ${depth}`, fraction);
  return { options: { walks, seed, maxStates, maxSeconds, onProgress }, done: () => progress.clear() };
}

export function setExitCode(verdict: Verdict): void {
  if (!['proved', 'narrowed', 'sampled'].includes(verdict)) process.exitCode = 1;
}
