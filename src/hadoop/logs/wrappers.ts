// Logs as journald, Docker, Kubernetes, log shippers and JSON layouts keep them, turned back into Hadoop's plain lines.

const LEVEL = '(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\\b';
const CLOCK_TIME = String.raw`\d\d:\d\d:\d\d`;
const STAMP = String.raw`(?:[A-Za-z]{3} +\d\d? |\d{4}-\d\d-\d\d[T ])${CLOCK_TIME}(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`;
const SYSLOG_SENDER = String.raw`(?:[A-Z]{3,5} )?(?!\W*${LEVEL})\S+ (?!${LEVEL})[^\s:]+: ?`;
/** What journald and syslog, a container runtime, or `docker logs --timestamps` puts before each line. */
const PREFIX = new RegExp(
  String.raw`^(?:[A-Za-z]{3} (?=\d{4}))?(${STAMP}) (?:(?<=\.\d{6,9}Z )(?:std(?:out|err) [FP] )?|std(?:out|err) [FP] |${SYSLOG_SENDER})`,
);
const OWN_TIME = new RegExp(String.raw`^\W?(?:${LEVEL}.{0,60}?|[\d/ T-]{0,11}|\d\d? \w{3} \d{4} )${CLOCK_TIME}`);
const JSON_START = /^\s*\{\s*"/;
/** A shipper may wrap Docker's record of a line in a JSON layout. */
const MOST_WRAPPERS = 4;
/** How much of a piece is looked at to tell whether its lines are wrapped. */
const SAMPLE_LENGTH = 4096;

// Each list has the names that Log4Json, Log4j 2, Logstash, Elastic, Fluent, Docker and `journalctl -o json` use.
const MESSAGES = ['message', 'msg', 'log', 'MESSAGE', 'textPayload'];
/** Log4Json's `date` is local time, as a plain line's is, and so comes before its `time`. */
const TIMES = ['date', 'time', '@timestamp', 'timestamp', 'ts', 'timeMillis', 'instant', '__REALTIME_TIMESTAMP'];
const LEVELS = ['level', 'log.level', 'severity'];
const LOGGERS = ['loggerName', 'logger_name', 'logger', 'log.logger', 'name'];
const STACKS = ['stack', 'stack_trace', 'error.stack_trace', 'exception', 'thrown'];

type JsonRecord = Readonly<Record<string, unknown>>;

const textIn = (record: JsonRecord, names: readonly string[]): string | undefined =>
  names.map((name) => record[name]).find((value) => typeof value === 'string');

/** Whether a JSON object with these keys is a record of a log. */
export const isLogRecord = (keys: readonly string[]): boolean => MESSAGES.some((name) => keys.includes(name));

function stampOf(time: unknown): string | undefined {
  const { epochSecond, nanoOfSecond = 0 } = Object(time);
  let ms = Number(epochSecond === undefined ? time : epochSecond * 1000 + nanoOfSecond / 1e6);
  if (!(ms > 0 && ms < 1e20)) return typeof time === 'string' ? time : undefined;
  // Any time since 1973 shows by its size whether it counts seconds, milliseconds, microseconds or nanoseconds.
  if (ms < 1e11) ms *= 1000;
  while (ms >= 1e14) ms /= 1000;
  return new Date(Math.round(ms)).toISOString();
}

function stackOf(thrown: unknown): string {
  if (typeof thrown === 'string') return thrown;
  if (Array.isArray(thrown)) return thrown.filter((frame) => typeof frame === 'string').join('\n');
  const fields: JsonRecord = Object(thrown);
  const [name, message] = [textIn(fields, ['name', 'class']), textIn(fields, ['message', 'msg'])];
  return textIn(fields, ['stacktrace']) ?? (name && message ? `${name}: ${message}` : '');
}

function recordIn(line: string): JsonRecord | undefined {
  try {
    // Log4j 2 can put a comma after each record.
    return JSON_START.test(line) ? JSON.parse(line.slice(0, line.lastIndexOf('}') + 1)) : undefined;
  } catch {
    // The last line of a log that is still being written is often incomplete.
    return undefined;
  }
}

interface Unwrapped {
  readonly text: string;
  /** When the innermost wrapper that has a time got the line. */
  readonly stamp?: string;
}

function unwrapOnce(line: string): Unwrapped | undefined {
  const prefix = PREFIX.exec(line);
  if (prefix) return { stamp: prefix[1], text: line.slice(prefix[0].length) };
  const record = recordIn(line);
  const message = record && textIn(record, MESSAGES)?.trimEnd();
  if (!record || message === undefined) return undefined;
  const stamp = stampOf(record[TIMES.find((name) => record[name]) ?? '']);
  const stack = stackOf(record[STACKS.find((name) => record[name]) ?? '']);
  const text = stack ? `${message}\n${stack}` : message;
  const [level, logger] = [textIn(record, LEVELS), textIn(record, LOGGERS)];
  if (!stamp || !level || OWN_TIME.test(message) || JSON_START.test(message)) return { stamp, text };
  return { text: `${stamp} ${level.toUpperCase()} ${logger ? `${logger}: ` : ''}${text}` };
}

function unwrap(line: string): Unwrapped {
  let found: Unwrapped = { text: line };
  for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
    const inner = unwrapOnce(found.text);
    if (!inner) break;
    found = { text: inner.text, stamp: inner.stamp ?? found.stamp };
  }
  return found;
}

/** Takes the wrappers off one file's lines. */
export class Unwrapper {
  #isWrapped = false;
  #hasOwnTimes = false;

  /** Whether the file has shown a wrapped line so far. Plain logs are scanned much faster whole than line by line. */
  isWrapped(piece: string): boolean {
    const isWrappedLine = (line: string): boolean => JSON_START.test(line) || PREFIX.test(line);
    this.#isWrapped ||= piece.slice(0, SAMPLE_LENGTH).split('\n').some(isWrappedLine);
    return this.#isWrapped;
  }

  /**
   * The plain text of each line, which may be several lines. A wrapper's time is coarser or later than the line's own,
   * and often of another zone, so it is used only in a log whose lines have none.
   */
  plain(lines: readonly string[]): string[] {
    const unwrapped = lines.map(unwrap);
    this.#hasOwnTimes ||= unwrapped.some(({ text, stamp }) => stamp && OWN_TIME.test(text));
    return unwrapped.map(({ text, stamp }) => (stamp && !this.#hasOwnTimes ? `${stamp} ${text}` : text));
  }
}
