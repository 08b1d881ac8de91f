// An allocation file as a tree of elements, and the ways in which Hadoop reads a value from one.
import type { Finding } from '../../../records/finding.ts';
import { quoted, unreadable } from '../definition.ts';
import { parseJavaFloat } from '../properties.ts';
import { strictParser } from '../xml.ts';

const MAX_NESTING = 128;
const INT_LIMIT = 2 ** 31;

export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly line: number;
  readonly children: Element[];
  /** Hadoop reads only the text with which an element begins. */
  text?: string;
  /** Set once anything but that text has come. */
  hasMore?: boolean;
}

/** `doctypeLine` is set if it declares one, which Hadoop refuses. */
export function parseElements(text: string, file: string): { root: Element; doctypeLine?: number } {
  const parser = strictParser(text, file);
  const top: Element = { name: '', attributes: {}, line: 0, children: [] };
  const open = [top];
  let doctypeLine: number | undefined;
  const current = (): Element => open.at(-1) ?? top;
  parser.on('doctype', () => {
    doctypeLine = parser.line;
  });
  parser.on('text', (more) => {
    if (!current().hasMore) current().text = (current().text ?? '') + more;
  });
  parser.on('cdata', (more) => {
    if (!current().hasMore) current().text ??= more;
    current().hasMore = true;
  });
  parser.on('opentag', ({ name, attributes }) => {
    const element: Element = { name, attributes: attributes as Element['attributes'], line: parser.line, children: [] };
    current().hasMore = true;
    current().children.push(element);
    if (open.push(element) > MAX_NESTING)
      throw unreadable(file, parser.line, `elements are nested more than ${MAX_NESTING} deep`);
  });
  parser.on('closetag', () => open.pop());
  parser.write(text).close();
  return { root: top.children[0] ?? top, doctypeLine };
}

/** Where a file's findings go. */
export interface Findings {
  readonly file: string;
  readonly errors: Finding[];
  readonly warnings: Finding[];
  readonly notHonoured: Finding[];
}

/** One element, under the key by which findings name it. A getter gives `undefined` for a value that is wrong, and notes why. */
export class Setting {
  constructor(
    readonly findings: Findings,
    readonly element: Element,
    readonly key: string,
  ) {}

  error(message: string): undefined {
    this.#note(this.findings.errors, message);
  }

  warn(message: string): undefined {
    this.#note(this.findings.warnings, message);
  }

  notHonoured(message: string): undefined {
    this.#note(this.findings.notHonoured, message);
  }

  /** Untrimmed. */
  text(): string | undefined {
    return (
      this.element.text ??
      this.error(`<${this.element.name}> is empty, on which Hadoop fails; give it a value or remove it`)
    );
  }

  parse<Value>(expected: string, read: (text: string) => Value | undefined): Value | undefined {
    const text = this.text()?.trim();
    return text === undefined ? undefined : (read(text) ?? this.error(`${quoted(text)} is not ${expected}`));
  }

  integer(limit = INT_LIMIT): number | undefined {
    const fits = (value: number) => (value >= -limit && value < limit ? value : undefined);
    return this.parse('a whole number', (text) => (/^[+-]?\d+$/.test(text) ? fits(Number(text)) : undefined));
  }

  float(): number | undefined {
    const value = this.parse('a number', parseJavaFloat);
    return value === undefined ? undefined : Math.fround(value);
  }

  /** Hadoop takes the nearest of these bounds for a value beyond them. */
  fraction(least: number): number | undefined {
    const value = this.float();
    if (value === undefined || (value <= 1 && value >= least)) return value;
    const taken = value > 1 ? 1 : least;
    this.warn(`this is a fraction, so Hadoop takes ${this.element.text?.trim()} as ${taken}`);
    return taken;
  }

  milliseconds(): number | undefined {
    const seconds = this.integer(2 ** 63);
    return seconds === undefined ? undefined : Math.min(Math.max(0, seconds * 1000), Number.MAX_SAFE_INTEGER);
  }

  #note(into: Finding[], message: string): void {
    into.push({ key: this.key, message, file: this.findings.file, line: this.element.line });
  }
}
