// SLS and Rumen files are JSON objects one after another, which no JSON parser takes, and may be many gigabytes long.
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { InputError } from '../../records/errors.ts';
import { type OnBytes, readText } from '../text-stream.ts';
import { Fields } from './fields.ts';

const MAX_DOCUMENT_LENGTH = 400 * 2 ** 20;
const MAX_DEPTH = 100;
const TOO_DEEP = `objects and arrays may be nested at most ${MAX_DEPTH} deep`;
const [NEWLINE, QUOTE, BACKSLASH, OPEN, CLOSE, OPEN_ARRAY, CLOSE_ARRAY] = [...'\n"\\{}[]'].map((character) =>
  character.charCodeAt(0),
);

const lastField = (text: string): string | undefined => /"([^"\n]*)"\s*:[^:]*$/.exec(text.slice(-200))?.[1];

/** The lenient parser is slower, but it says where the fault is, and it takes the comments in SLS's documentation. */
export function parseDocument(text: string, file: string, line: number): Fields {
  try {
    return new Fields(JSON.parse(text), `${file}:${line}`);
  } catch {
    const errors: ParseError[] = [];
    let value: unknown;
    try {
      value = parse(text, errors, { allowTrailingComma: true });
    } catch (failure) {
      // Brackets in comments can hide the depth from the splitter.
      throw failure instanceof RangeError ? new InputError(`${file}:${line}: ${TOO_DEEP}`) : failure;
    }
    const [first] = errors;
    if (!first) return new Fields(value, `${file}:${line}`);
    const before = text.slice(0, first.offset);
    const field = lastField(before);
    const fault = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    const place = `${file}:${line + before.split('\n').length - 1}`;
    throw new InputError(`${place}: malformed JSON${field ? ` after "${field}"` : ''}: ${fault.toLowerCase()}`);
  }
}

/** Finds where each outermost object ends. */
class Splitter {
  readonly #file: string;
  #line = 1;
  #firstLine = 1;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #inComment = false;
  /** Around the objects, and inside the present one. */
  #openArrays = 0;
  #innerArrays = 0;
  #begun = '';

  constructor(file: string) {
    this.#file = file;
  }

  *take(text: string): Generator<Fields> {
    for (let start = this.#skipToObject(text, 0); start < text.length; ) {
      const end = this.#findEnd(text, start);
      this.#begun += text.slice(start, end);
      if (this.#begun.length > MAX_DOCUMENT_LENGTH)
        this.#fail(`one JSON object may be at most ${MAX_DOCUMENT_LENGTH / 2 ** 20} MB`);
      if (this.#depth > 0) return;
      yield parseDocument(this.#begun, this.#file, this.#firstLine);
      this.#begun = '';
      this.#innerArrays = 0;
      start = this.#skipToObject(text, end);
    }
  }

  end(): void {
    if (this.#depth === 0 && this.#openArrays === 0) return;
    const field = lastField(this.#begun);
    const inside = this.#depth > 0 ? `the object that begins on line ${this.#firstLine}` : 'an array';
    this.#fail(`the file is cut short inside ${inside}${field ? `, at "${field}"` : ''}`);
  }

  /** The objects may also stand in an array. */
  #skipToObject(text: string, from: number): number {
    if (this.#depth > 0) return from;
    for (let index = from; index < text.length; index++) {
      const character = text[index] as string;
      this.#firstLine = this.#line;
      this.#inComment = character !== '\n' && (this.#inComment || character === '/');
      if (this.#inComment) continue;
      if (character === '{') return index;
      if (character === '\n') this.#line++;
      else if (character === '[') this.#demandShallow(++this.#openArrays);
      else if (character === ']' && this.#openArrays > 0) this.#openArrays--;
      else if (!/[\s,]/.test(character)) this.#fail(`malformed JSON: expected "{" and found "${character}"`);
    }
    return text.length;
  }

  #findEnd(text: string, from: number): number {
    let [depth, inString, index] = [this.#depth, this.#inString, this.#escaped ? from + 1 : from];
    while (index < text.length) {
      const code = text.charCodeAt(index++);
      if (code === QUOTE) inString = !inString;
      else if (code === NEWLINE) {
        // No string spans lines, so a lost quote spoils only its own.
        inString = false;
        this.#line++;
      } else if (inString) index += code === BACKSLASH ? 1 : 0;
      else if (code === OPEN) this.#demandShallow(++depth + this.#innerArrays);
      else if (code === OPEN_ARRAY) this.#demandShallow(depth + ++this.#innerArrays);
      else if (code === CLOSE_ARRAY) this.#innerArrays--;
      else if (code === CLOSE && --depth === 0) break;
    }
    [this.#depth, this.#inString, this.#escaped] = [depth, inString, index > text.length];
    return index;
  }

  #demandShallow(depth: number): void {
    if (depth > MAX_DEPTH) this.#fail(TOO_DEEP);
  }

  #fail(message: string): never {
    throw new InputError(`${this.#file}:${this.#line}: ${message}`);
  }
}

export async function* jsonDocuments(file: string, onBytes?: OnBytes): AsyncGenerator<Fields> {
  const splitter = new Splitter(file);
  for await (const text of readText(file, onBytes)) yield* splitter.take(text);
  splitter.end();
}
