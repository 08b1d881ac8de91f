// Finds the few lines that matter in a log. Only those are cut out and parsed, whatever the layout around them.
import TinyQueue from 'tinyqueue';
import { InputError } from '../../records/errors.ts';
import { detached, type OnBytes, readText, tidied } from '../text-stream.ts';
import { LogClock } from './clock.ts';
import { Unwrapper } from './wrappers.ts';

export const MAX_LOG_FILES = 2000;
const MAX_LINE_LENGTH = 16 * 2 ** 20;
/** No message that we read needs more, and patterns stay quick on lines of any length. */
const PARSED_LENGTH = 4096;
/** Shared among the files. Asking for one chunk at a time takes a tenth of a scan. */
const CHUNKS_READ_AHEAD = 12;

export interface Place {
  readonly file: string;
  readonly line: number;
  /** The line's time, or that of the nearest line above with one; 0 if there is none. */
  readonly at: number;
}

export interface Line extends Place {
  /** Whoever keeps many lines may blank it. */
  text: string;
}

/** Turns one file's lines into entries, which it hands to the `emit` that it was made with. */
export interface LineParser {
  /**
   * A line is parsed if one of these is in it. Each costs a pass over the log. The quickest are a few characters that
   * begin with a rare one, then short patterns (with the `g` flag); one pattern with many branches is ten times slower.
   */
  readonly hints: readonly (string | RegExp)[];
  /** While true, every line is wanted: the parser is inside a record of several lines. */
  readonly wantsNextLine?: boolean;
  /** How much of a line it is given, if it needs more than most. */
  readonly parsedLength?: number;
  parse(text: string, place: Place): void;
  /** Called for the first and the last line of each minute. */
  tick?(place: Place): void;
  end?(): void;
}

export type ParserFactory<Entry> = (emit: (entry: Entry) => void) => LineParser;

export interface LogFile {
  readonly file: string;
  lines: number;
  blankLines: number;
  /** Whether any line had a time. */
  timed: boolean;
}

/** A position inside the next match, or the end of the text. */
function find(hint: string | RegExp, text: string, from: number): number {
  if (typeof hint === 'string') {
    const position = text.indexOf(hint, from);
    return position < 0 ? text.length : position;
  }
  hint.lastIndex = from;
  return hint.test(text) ? hint.lastIndex - 1 : text.length;
}

class FileScanner<Entry extends Place> {
  readonly summary: LogFile;
  entries: Entry[] = [];
  position = 0;
  readonly #pieces: AsyncGenerator<string>;
  readonly #parser: LineParser;
  readonly #clock = new LogClock();
  readonly #unwrapper = new Unwrapper();
  #unfinishedLine = '';
  #minute = 0;
  #ended = false;

  constructor(file: string, parser: ParserFactory<Entry>, onBytes: OnBytes | undefined, chunksPerRead: number) {
    this.summary = { file, lines: 0, blankLines: 0, timed: false };
    this.#pieces = readText(file, onBytes, false, chunksPerRead);
    this.#parser = parser((entry) => this.entries.push(entry));
  }

  get nextTime(): number {
    return this.entries[this.position]?.at ?? Number.POSITIVE_INFINITY;
  }

  /** Reads on until there are entries, and says whether there are. */
  async refill(): Promise<boolean> {
    this.entries = [];
    this.position = 0;
    while (this.entries.length === 0 && !this.#ended) {
      const piece = await this.#pieces.next();
      if (piece.done) this.#finish();
      else this.#take(tidied(piece.value));
    }
    return this.entries.length > 0;
  }

  async close(): Promise<void> {
    await this.#pieces.return(undefined);
  }

  #take(piece: string): void {
    const firstEnd = piece.indexOf('\n') + 1;
    if (this.#unwrapper.isWrapped(piece)) {
      // Log4Json ends its records with nothing at all.
      const lines = (this.#unfinishedLine + piece).split(/\n|(?<=\})(?=\{"name":)/);
      this.#unfinishedLine = lines.pop() ?? '';
      this.summary.blankLines += lines.filter((line) => line.trim() === '').length;
      for (const text of this.#unwrapper.plain(lines)) {
        this.summary.lines++;
        this.#scan(`${text}\n`, 0, 0);
      }
    } else if (firstEnd > 0) {
      const lastEnd = piece.lastIndexOf('\n') + 1;
      this.#scan(this.#unfinishedLine + piece.slice(0, firstEnd), 0);
      this.#scan(piece.slice(0, lastEnd), firstEnd);
      this.#unfinishedLine = piece.slice(lastEnd);
    } else this.#unfinishedLine += piece;
    if (this.#unfinishedLine.length <= MAX_LINE_LENGTH) return;
    const { file, lines } = this.summary;
    throw new InputError(`${file}:${lines + 1}: a line may be at most ${MAX_LINE_LENGTH / 2 ** 20} MB long`);
  }

  #finish(): void {
    this.#ended = true;
    if (this.#unfinishedLine) this.#take('\n');
    this.#parser.end?.();
    if (this.summary.timed) this.#parser.tick?.(this.#place(this.#clock.time));
  }

  /** The lines that were wrapped in one line of the file share its number, and so have a `step` of 0. */
  #scan(text: string, from: number, step = 1): void {
    const parser = this.#parser;
    const { parsedLength = PARSED_LENGTH } = parser;
    const found = parser.hints.map((hint) => find(hint, text, from));
    let nextHint = Math.min(...found);
    for (let start = from; start < text.length; ) {
      const end = text.indexOf('\n', start);
      const previousTime = this.#clock.time;
      this.summary.lines += step;
      if (this.#clock.read(text, start, end)) this.#noteMinute(previousTime);
      else if (step > 0 && text.slice(start, end).trim() === '') this.summary.blankLines++;
      if (nextHint < end || parser.wantsNextLine) {
        parser.parse(detached(text.slice(start, Math.min(end, start + parsedLength))), this.#place(this.#clock.time));
        nextHint = text.length;
        parser.hints.forEach((hint, index) => {
          if ((found[index] as number) < end) found[index] = find(hint, text, end);
          nextHint = Math.min(nextHint, found[index] as number);
        });
      }
      start = end + 1;
    }
  }

  #noteMinute(previousTime: number): void {
    const minute = Math.floor(this.#clock.time / 60_000);
    if (minute === this.#minute) return;
    this.#minute = minute;
    if (this.summary.timed) this.#parser.tick?.(this.#place(previousTime));
    this.summary.timed = true;
    this.#parser.tick?.(this.#place(this.#clock.time));
  }

  #place(at: number): Place {
    return { file: this.summary.file, line: this.summary.lines, at };
  }
}

interface Waiting<Entry extends Place> {
  readonly scanner: FileScanner<Entry>;
  readonly at: number;
  readonly turn: number;
}

/** Several logs as one stream in order of time. Each file keeps its own order, even where its clock goes back. */
export class LogScan<Entry extends Place> implements AsyncIterable<Entry[]> {
  readonly files: readonly LogFile[];
  readonly #scanners: FileScanner<Entry>[];

  constructor(files: readonly string[], parser: ParserFactory<Entry>, onBytes?: OnBytes) {
    if (files.length > MAX_LOG_FILES) throw new InputError(`At most ${MAX_LOG_FILES} logs can be read at once.`);
    const chunksPerRead = Math.ceil(CHUNKS_READ_AHEAD / files.length);
    this.#scanners = files.map((file) => new FileScanner(file, parser, onBytes, chunksPerRead));
    this.files = this.#scanners.map(({ summary }) => summary);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Entry[]> {
    try {
      // Files that tie go in the order in which they began to wait.
      const waiting = new TinyQueue<Waiting<Entry>>([], (a, b) => a.at - b.at || a.turn - b.turn);
      let turn = 0;
      const wait = (scanner: FileScanner<Entry>): void => waiting.push({ scanner, at: scanner.nextTime, turn: turn++ });
      for (const scanner of this.#scanners) if (await scanner.refill()) wait(scanner);
      let batch: Entry[] = [];
      for (let scanner = waiting.pop()?.scanner; scanner; scanner = waiting.pop()?.scanner) {
        const until = waiting.peek()?.at ?? Number.MAX_VALUE;
        while (scanner.nextTime <= until) batch.push(scanner.entries[scanner.position++] as Entry);
        if (scanner.position === scanner.entries.length) {
          yield batch;
          batch = [];
          if (!(await scanner.refill())) continue;
        }
        wait(scanner);
      }
    } finally {
      await Promise.all(this.#scanners.map((scanner) => scanner.close()));
    }
  }
}
