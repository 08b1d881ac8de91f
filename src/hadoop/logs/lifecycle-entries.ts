// What a log says about the seven machines, and about the daemon that runs them.
import { SUMMARY_START } from './application-summary.ts';
import { type InvalidEvent, InvalidEventReader } from './invalid-events.ts';
import type { Line, ParserFactory, Place } from './scan.ts';
import { ATTEMPT_ID, CONTAINER_ID, parseTransition, TRANSITION_HINT, type Transition } from './transitions.ts';

export interface DownloadFailure extends Line {
  readonly type: 'download-failed';
  readonly url: string;
  readonly cause: string;
}

/** The ResourceManager could not get a node to start an attempt's ApplicationMaster. */
export interface LaunchFailure extends Line {
  readonly type: 'launch-failed';
  readonly id: string;
  readonly cause: string;
}

/** A node reported the end of a container that the scheduler no longer has. */
export interface LateCompletion extends Line {
  readonly type: 'late-completion';
  readonly id: string;
}

/** `restart`: the daemon started or stopped. `tick`: it wrote something at this time. */
export interface Moment extends Place {
  readonly type: 'restart' | 'tick';
  readonly text?: string;
}

export type LifecycleEntry = Transition | InvalidEvent | DownloadFailure | LaunchFailure | LateCompletion | Moment;

const LATE_COMPLETION = new RegExp(`(${CONTAINER_ID}) completed with event FINISHED`);
const LAUNCH_FAILURE = new RegExp(`Error launching (${ATTEMPT_ID})\\. Got exception: (.*)`);

const FAILURE_WORDS = /\} failed|FAILED \{|Failed to download r/;
const REQUEST = /\{ ([^{\s].*?), -?\d+, (?:FILE|ARCHIVE|PATTERN), .*? \}(.*)/;
const BEFORE_CAUSE = /^(?: failed(?: for \S+ )?:|,pending,.*?\}|,)/;

export const RESTART = /STARTUP_MSG: Starting|SHUTDOWN_MSG: Shutting|RECEIVED SIGNAL \d|Transitioning to standby state/;
export const RESTART_HINTS = ['G: S', 'VED SI', 'by sta'];

const HINTS = [TRANSITION_HINT, /(?:lid|his|ith) event(?: |: \w+ at)/g, '{ ', 'Got ex', ...RESTART_HINTS];

function parseRarity(line: Line): LifecycleEntry | undefined {
  const { text } = line;
  const id = LATE_COMPLETION.exec(text)?.[1];
  if (id) return { type: 'late-completion', id, ...line };
  const [, attempt, cause = ''] = LAUNCH_FAILURE.exec(text) ?? [];
  if (attempt) return { type: 'launch-failed', id: attempt, cause: cause.trim(), ...line };
  const [, url, rest = ''] = (FAILURE_WORDS.test(text) && REQUEST.exec(text)) || [];
  if (url) return { type: 'download-failed', url, cause: rest.replace(BEFORE_CAUSE, '').trim(), ...line };
  return RESTART.test(text) ? { type: 'restart', ...line } : undefined;
}

export const lifecycleParser: ParserFactory<LifecycleEntry> = (emit) => {
  const invalidEvents = new InvalidEventReader(emit);
  return {
    hints: HINTS,
    get wantsNextLine() {
      return invalidEvents.isOpen;
    },
    parse(text, place) {
      if (text.includes(SUMMARY_START)) return;
      const transition = parseTransition(text, place);
      if (transition) invalidEvents.closeBefore(transition);
      else invalidEvents.read({ ...place, text });
      const entry = transition ?? parseRarity({ ...place, text });
      if (entry) emit(entry);
    },
    tick: (place) => emit({ type: 'tick', ...place }),
    end: () => invalidEvents.close(),
  };
};
