// What a log says about the seven machines, and about the daemon that runs them.
import { INVALID_EVENT_MARKERS, type InvalidEvent, InvalidEventReader } from './invalid-events.ts';
import type { ParserFactory, Place } from './scan.ts';
import { APPLICATION_ID, CONTAINER_ID, parseTransition, TRANSITION_MARKERS, type Transition } from './transitions.ts';

export interface DownloadFailure extends Place {
  readonly type: 'download-failed';
  readonly url: string;
  readonly cause: string;
}

/** `late-completion`: a node reported the end of a container that the scheduler no longer has. */
export interface Mention extends Place {
  readonly type: 'late-completion' | 'app-summary';
  readonly id: string;
}

/** `restart`: the daemon started or stopped. `tick`: it wrote something at this time. */
export interface Moment extends Place {
  readonly type: 'restart' | 'tick';
}

export type LifecycleEntry = Transition | InvalidEvent | DownloadFailure | Mention | Moment;

type Reader = (text: string, place: Place) => LifecycleEntry | undefined;

const mention =
  (type: Mention['type'], pattern: RegExp): Reader =>
  (text, place) => {
    const id = pattern.exec(text)?.[1];
    return id === undefined ? undefined : { type, id, ...place };
  };

const REQUEST = /\{ ([^{\s].*?), -?\d+, (?:FILE|ARCHIVE|PATTERN), .*? \}(.*)/;
const FAILURE_WORDS = /\} failed|FAILED \{|Failed to download r/;
const BEFORE_CAUSE = /^(?: failed(?: for \S+ )?:|,pending,.*?\}|,)/;

const downloadFailure: Reader = (text, place) => {
  const [, url, rest = ''] = (FAILURE_WORDS.test(text) && REQUEST.exec(text)) || [];
  if (url === undefined) return undefined;
  return { type: 'download-failed', url, cause: rest.replace(BEFORE_CAUSE, '').trim(), ...place };
};

const restart: Reader = (_, place) => ({ type: 'restart', ...place });

const READERS = new Map<string, Reader>([
  ['completed with event FINISHED', mention('late-completion', new RegExp(`(${CONTAINER_ID}) completed with`))],
  // This also keeps an application's name and diagnostics, which follow, from being read as log lines.
  ['appId=application_', mention('app-summary', new RegExp(`appId=(${APPLICATION_ID}),name=`))],
  [' } failed', downloadFailure],
  ['DEBUG: FAILED { ', downloadFailure],
  ['Failed to download r', downloadFailure],
  ['STARTUP_MSG: Starting', restart],
  ['SHUTDOWN_MSG: Shutting', restart],
  ['RECEIVED SIGNAL ', restart],
  ['Transitioning to standby', restart],
]);

/** A pattern for `LineParser.markers`. */
export const anyOf = (markers: readonly string[]): RegExp =>
  new RegExp(markers.map((marker) => marker.replace(/[^\w ]/g, '\\$&')).join('|'), 'g');

const MARKERS = anyOf([...TRANSITION_MARKERS, ...INVALID_EVENT_MARKERS, ...READERS.keys()]);

export const lifecycleParser: ParserFactory<LifecycleEntry> = (emit) => {
  const invalidEvents = new InvalidEventReader(emit);
  return {
    markers: MARKERS,
    get wantsNextLine() {
      return invalidEvents.isOpen;
    },
    parse(text, marker, place) {
      invalidEvents.read(text, marker, place);
      const isTransition = TRANSITION_MARKERS.includes(marker);
      const entry = isTransition ? parseTransition(text, marker, place) : READERS.get(marker)?.(text, place);
      if (entry) emit(entry);
    },
    tick: (place) => emit({ type: 'tick', ...place }),
    end: () => invalidEvents.close(),
  };
};
