import type { Envelope } from '../../actors/runtime/bus.ts';
import type { SystemEvent } from '../../records/system-events.ts';
import { canonicalText } from './cells.ts';
import { nameOf, withShortIds } from './names.ts';
import { phraseFor } from './phrases.ts';
import { type ReplayedStep, replay, startReplay } from './replay.ts';
import { isShippedKind } from './rules.ts';
import type { Scenario } from './scenario.ts';
import type { Trace, TraceStep } from './trace.ts';

/** One step of a trace, in words. */
export interface StoryLine {
  /** Its place in the trace, from 1. */
  readonly number: number;
  readonly text: string;
  /** The changes of state that it caused. */
  readonly changes: readonly string[];
  /** What it put under way. */
  readonly sent: readonly string[];
  /** A routine step can be left out without losing the thread. */
  readonly routine: boolean;
}

/** The lifecycles whose every change of state belongs in the story. */
const LEADING_KINDS = new Set(['localized-resource', 'rm-container', 'rm-node', 'app-attempt', 'app']);

const isYarns = (address: string): boolean => /^(rm|nm)\//.test(address);

/** A user's message may share its type with one of YARN's, and have other fields. */
function phraseOf({ from, to, message }: Envelope): string {
  try {
    return isYarns(to) ? phraseFor(message, nameOf(from), nameOf(to)) : '';
  } catch {
    return '';
  }
}

function plainly({ from, to, message: { type, ...fields } }: Envelope): string {
  const content = isYarns(to) || Object.keys(fields).length === 0 ? '' : ` ${JSON.stringify(fields)}`;
  return `${nameOf(to)} gets ${type}${content} from ${nameOf(from)}`;
}

function sentenceFor(step: TraceStep): string {
  const { action, from, to, message } = step;
  if (action === 'fire') return `the timer for ${message.type} goes off at ${nameOf(to)}`;
  if (action === 'drop') return `${message.type} from ${nameOf(from)} to ${nameOf(to)} is lost`;
  return `${phraseOf(step) || plainly(step)}${action === 'duplicate' ? ', and will come again' : ''}`;
}

const stateName = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function changeIn(event: SystemEvent): string | [] {
  if (event.type === 'stopped' && event.kind === 'localized-resource') return `${nameOf(event.address)} is dropped`;
  if (event.type !== 'stepped' || event.before === undefined) return [];
  const [before, after] = [event.before, event.snapshot.value].map(stateName);
  return before === after ? [] : `${nameOf(event.address)}: ${before} → ${after}`;
}

function isNoteworthy(event: SystemEvent): boolean {
  if (!('kind' in event)) return false;
  if (event.type === 'stepped' && !isShippedKind(event.kind)) return true;
  return LEADING_KINDS.has(event.kind) && changeIn(event).length > 0;
}

function lineFor({ step, events, sent }: ReplayedStep, index: number): StoryLine {
  const isChoice = step.action !== 'deliver' && step.message.type !== 'APPLICATION_INITED';
  return {
    number: index + 1,
    text: withShortIds(sentenceFor(step)),
    changes: events.flatMap(changeIn).map(withShortIds),
    sent: sent.map((envelope) => withShortIds(phraseOf(envelope) || plainly(envelope))),
    routine: !isChoice && !phraseOf(step) && !events.some(isNoteworthy),
  };
}

/** Replays a trace on the real bus, and says what each step did. */
export function narrate(scenario: Scenario, trace: Trace): StoryLine[] {
  return replay(scenario, trace).steps.map(lineFor);
}

export interface Telling {
  readonly scenario: Scenario;
  readonly trace: Trace;
}

/** The actors' saved states after each step. */
function statesAlong({ scenario, trace }: Telling): string[] {
  const stepped = startReplay(scenario, () => {});
  return trace.map((step) => {
    stepped.take(step);
    return canonicalText(stepped.system.save().actors);
  });
}

/**
 * How many steps two runs share before one does something that the other does not. If they differ only in what
 * their actors remember, it is the steps before that begins.
 */
export function sharedSteps(a: Telling, b: Telling): number {
  const [linesOfA, linesOfB] = [a, b].map(({ scenario, trace }) => narrate(scenario, trace));
  const deeds = (line?: StoryLine): string => canonicalText([line?.text, line?.changes, line?.sent]);
  const visible = linesOfA?.findIndex((line, index) => deeds(line) !== deeds(linesOfB?.[index])) ?? -1;
  if (visible >= 0) return visible;
  const statesOfB = statesAlong(b);
  const hidden = statesAlong(a).findIndex((state, index) => state !== statesOfB[index]);
  return hidden >= 0 ? hidden : a.trace.length;
}
