import type { Place } from './scan.ts';

/** The seven machines, by the names of our charts. */
export type Machine =
  'app' | 'app-attempt' | 'rm-container' | 'rm-node' | 'application' | 'container' | 'localized-resource';

export interface Transition extends Place {
  readonly type: 'transition';
  readonly machine: Machine;
  readonly id: string;
  readonly from: string;
  /** `null` where old NodeManagers log an invalid event as a transition. */
  readonly to: string;
  /** Only applications and attempts log it, and only since Hadoop 2.8. */
  readonly event: string | undefined;
}

export const APPLICATION_ID = String.raw`application_\d+_\d+`;
export const ATTEMPT_ID = String.raw`appattempt_\d+_\d+_\d+`;
export const CONTAINER_ID = String.raw`container_(?:e\d+_)?\d+_\d+_\d+_\d+`;
export const TRANSITION_MARKERS = ['State change from ', 'ransitioned from '];

const STATES = /([A-Z_]+) to ([A-Z_]+|null)(?: on event ?= ?([A-Z_]+))?/y;

/** Each is matched backwards from the marker, so the length of the layout before it costs nothing. */
const endingAtMarker = (pattern: string): RegExp => new RegExp(`(?<=${pattern})`, 'y');
const SUBJECTS: readonly (readonly [Machine, RegExp])[] = [
  ['rm-container', endingAtMarker(`(${CONTAINER_ID}) Container T`)],
  ['container', endingAtMarker(`Container (${CONTAINER_ID}) t`)],
  ['app-attempt', endingAtMarker(`(${ATTEMPT_ID}) `)],
  ['app', endingAtMarker(`(${APPLICATION_ID}) `)],
  ['application', endingAtMarker(`Application (${APPLICATION_ID}) t`)],
  ['rm-node', endingAtMarker(String.raw`([^\s"]+:-?\d+) Node T`)],
  ['localized-resource', endingAtMarker(String.raw`\bResource (\S.*) t`)],
];

/** A resource's name without its local path and size, which only some of its lines give. */
const urlOf = (resource: string): string => resource.replace(/\(->.*| size : -?\d+$/, '');

export function parseTransition(text: string, marker: string, { file, line, at }: Place): Transition | undefined {
  const position = text.indexOf(marker);
  STATES.lastIndex = position + marker.length;
  const states = position < 0 ? null : STATES.exec(text);
  if (!states) return undefined;
  for (const [machine, subject] of SUBJECTS) {
    subject.lastIndex = position;
    const name = subject.exec(text)?.[1];
    if (name === undefined) continue;
    const id = machine === 'localized-resource' ? urlOf(name) : name;
    const [, from = '', to = '', event] = states;
    return { type: 'transition', file, line, at, machine, id, from, to, event };
  }
  return undefined;
}
