import type { Line } from './scan.ts';
import { APPLICATION_ID, ATTEMPT_ID, CONTAINER_ID, type Machine, type Transition } from './transitions.ts';

/** Hadoop's report that a machine had no transition for an event. An excerpt may lack any of the parts. */
export interface InvalidEvent extends Line {
  readonly type: 'invalid-event';
  line: number;
  machine?: Machine;
  id?: string;
  state?: string;
  event?: string;
}

const COMPLAINT = 'handle this event at current state';

/** How many lines after the last part of a report may still belong to it, not counting its stack trace. */
const REACH = 4;

const EXCEPTION = /(?:^\s*|InvalidStateTransiti?onException: )Invalid event: (\w+) at (\w+)/;
const CONTAINER_DETAILS = /Current: \[(\w+)\], eventType: \[(\w+)\]/;
const AFTERWORD = /Invalid event (\w+) on (container|Node) +(\S+)(?: oldState (\w+))?/;
const ANY_ID = new RegExp(`${CONTAINER_ID}|${ATTEMPT_ID}|${APPLICATION_ID}`);
/** rsyslog writes a tab as `#011`. */
const STACK_FRAME = /^(?:\s*|#011)at \S+\(/;

const CLASSES: Readonly<Record<string, Machine>> = {
  RMApp: 'app',
  RMAppAttempt: 'app-attempt',
  RMContainer: 'rm-container',
  RMNode: 'rm-node',
  Application: 'application',
  Container: 'container',
  LocalizedResource: 'localized-resource',
};
const CLASS_NAME = new RegExp(String.raw`\b(${Object.keys(CLASSES).join('|')})(?:Impl)?(?:\.handle\(|[:\]]| [-(])`);
const machineNamedIn = (text: string): Machine | undefined => CLASSES[CLASS_NAME.exec(text)?.[1] ?? ''];

/** Puts together a report from its lines: a complaint, an exception, its stack, and sometimes a line with the id. */
export class InvalidEventReader {
  readonly #emit: (entry: InvalidEvent) => void;
  #open: InvalidEvent | undefined;
  #hasException = false;
  #linesLeft = 0;

  constructor(emit: (entry: InvalidEvent) => void) {
    this.#emit = emit;
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  read(line: Line): void {
    const { text } = line;
    if (text.includes(COMPLAINT)) this.#readComplaint(line);
    else if (text.includes('Invalid event')) this.#readDetails(line);
    else if (this.#open) this.#readFollowing(this.#open, text);
  }

  /** Call it before the next transition is passed on, which would otherwise join the history of this report. */
  closeBefore({ id, from, to }: Transition): void {
    if (this.#open && to === 'null' && from === this.#open.state) this.#open.id ??= id;
    this.close();
  }

  close(): void {
    if (this.#open) this.#emit(this.#open);
    this.#open = undefined;
  }

  #begin(line: Line): InvalidEvent {
    this.close();
    this.#hasException = false;
    this.#linesLeft = REACH;
    this.#open = { type: 'invalid-event', ...line };
    return this.#open;
  }

  #readComplaint(line: Line): void {
    const { text } = line;
    const [, state, event] = CONTAINER_DETAILS.exec(text) ?? [];
    const machine = machineNamedIn(text.slice(0, text.indexOf(COMPLAINT)));
    Object.assign(this.#begin(line), { machine, id: ANY_ID.exec(text)?.[0], state, event });
    // Some layouts put the exception on the same line.
    this.#readDetails(line);
  }

  #readDetails(line: Line): void {
    const { text } = line;
    const exception = EXCEPTION.exec(text);
    if (exception) {
      const report = this.#open && !this.#hasException ? this.#open : this.#begin(line);
      Object.assign(report, { line: line.line, text, event: exception[1], state: exception[2] });
      this.#hasException = true;
      return;
    }
    const [, event, kind, id, state] = AFTERWORD.exec(text) ?? [];
    if (!event) return;
    const report = this.#open && (this.#open.event ?? event) === event ? this.#open : this.#begin(line);
    Object.assign(report, { machine: kind === 'Node' ? 'rm-node' : 'rm-container', id, event });
    report.state ??= state;
    this.close();
  }

  #readFollowing(report: InvalidEvent, text: string): void {
    if (STACK_FRAME.test(text)) report.machine ??= machineNamedIn(text);
    else if (text.trim() !== '' && --this.#linesLeft === 0) this.close();
  }
}
