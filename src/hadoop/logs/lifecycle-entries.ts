// What a log says about the seven machines, and about the daemon that runs them.
import { type InvalidEvent, InvalidEventReader } from './invalid-events.ts';
import type { ParserFactory, Place } from './scan.ts';
import { CONTAINER_ID, parseTransition, TRANSITION_HINT, type Transition } from './transitions.ts';

export interface DownloadFailure extends Place {
  readonly type: 'download-failed';
  readonly url: string;
  readonly cause: string;
}

/** A node reported the end of a container that the scheduler no longer has. */
export interface LateCompletion extends Place {
  readonly type: 'late-completion';
  readonly id: string;
}

/** `restart`: the daemon started or stopped. `tick`: it wrote something at this time. */
export interface Moment extends Place {
  readonly type: 'restart' | 'tick';
}

export type LifecycleEntry = Transition | InvalidEvent | DownloadFailure | LateCompletion | Moment;

/** An application's summary goes on with its name and diagnostics, which may quote any line at all. */
export const SUMMARY_START = 'appId=application_';

const LATE_COMPLETION = new RegExp(`(${CONTAINER_ID}) completed with event FINISHED`);

const FAILURE_WORDS = /\} failed|FAILED \{|Failed to download r/;
const REQUEST = /\{ ([^{\s].*?), -?\d+, (?:FILE|ARCHIVE|PATTERN), .*? \}(.*)/;
const BEFORE_CAUSE = /^(?: failed(?: for \S+ )?:|,pending,.*?\}|,)/;

export const RESTART = /STARTUP_MSG: Starting|SHUTDOWN_MSG: Shutting|RECEIVED SIGNAL \d|Transitioning to standby state/;
export const RESTART_HINTS = ['G: S', 'VED SI', 'by sta'];

const HINTS = [TRANSITION_HINT, /(?:lid|his|ith) event(?: |: \w+ at)/g, '{ ', ...RESTART_HINTS];

function parseRarity(text: string, place: Place): LifecycleEntry | undefined {
  const id = LATE_COMPLETION.exec(text)?.[1];
  if (id) return { type: 'late-completion', id, ...place };
  const [, url, rest = ''] = (FAILURE_WORDS.test(text) && REQUEST.exec(text)) || [];
  if (url) return { type: 'download-failed', url, cause: rest.replace(BEFORE_CAUSE, '').trim(), ...place };
  return RESTART.test(text) ? { type: 'restart', ...place } : undefined;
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
      else invalidEvents.read(text, place);
      const entry = transition ?? parseRarity(text, place);
      if (entry) emit(entry);
    },
    tick: (place) => emit({ type: 'tick', ...place }),
    end: () => invalidEvents.close(),
  };
};
