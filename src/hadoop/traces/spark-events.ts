// Spark's event logs: an event on each line, in one file or rolled over several.
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../records/errors.ts';
import { type OnBytes, readLines, type TextLine } from '../text-stream.ts';
import type { Fields } from './fields.ts';
import { parseDocument } from './json-documents.ts';

/** `events_2_application_1_0001.zstd`. The history server merges the parts up to one into a `.compact` file. */
const PART = /^events_(\d+)_([^.]+).*?(\.compact)?$/;
const TYPE = /^\{\s*"Event"\s*:\s*"([^"]*)"/;

/** Spark writes the type first. */
export const eventTypeOf = (text: string): string | undefined => TYPE.exec(text)?.[1];

/** The same for all the files of one event log. */
export function eventLogOf(file: string): string {
  const application = PART.exec(basename(file))?.[2];
  return application === undefined ? file : join(dirname(file), application);
}

function inOrder(files: readonly string[]): string[] {
  const parts = files
    .map((file) => {
      const [, number = '1', , compact] = PART.exec(basename(file)) ?? [];
      return { file, number: Number(number), isCompact: compact !== undefined };
    })
    .sort((a, b) => a.number - b.number || Number(a.isCompact) - Number(b.isCompact));
  const needed = parts.slice(
    Math.max(
      0,
      parts.findLastIndex(({ isCompact }) => isCompact),
    ),
  );
  const first = needed[0]?.isCompact ? needed[0].number : 1;
  for (const [index, { file, number }] of needed.entries()) {
    if (number > first + index)
      throw new InputError(`${file}: part ${first + index} of this rolled event log is missing`);
    if (number < first + index) throw new InputError(`${file}: part ${number} of this rolled event log is given twice`);
  }
  return needed.map(({ file }) => file);
}

/** Spark marks a log that it is still writing in its name, but does not mark the last part of a rolled one. */
const mayBeGrowing = (file: string): boolean => /\.inprogress(\.gz)?$/.test(file) || PART.test(basename(file));

export interface SparkEvent {
  readonly type: string;
  readonly text: string;
  /** Most of a log is tasks' metrics and queries' plans, which are never parsed. */
  parse(): Fields;
}

function eventOn({ text, line }: TextLine, file: string): SparkEvent {
  const parse = (): Fields => parseDocument(text, file, line);
  return { type: eventTypeOf(text) ?? parse().text('Event'), text, parse };
}

export async function* sparkEvents(files: readonly string[], onBytes?: OnBytes): AsyncGenerator<SparkEvent> {
  const parts = inOrder(files);
  for (const file of parts) {
    const isGrowing = file === parts.at(-1) && mayBeGrowing(file);
    let last: TextLine | undefined;
    for await (const line of readLines(file, onBytes, isGrowing)) {
      if (last && !last.text.endsWith('}'))
        throw new InputError(`${file}:${last.line}: this is no whole event; a Spark event log has one on each line`);
      if (last) yield eventOn(last, file);
      last = line;
    }
    if (!last) continue;
    if (isJson(last.text)) yield eventOn(last, file);
    else if (!isGrowing) {
      const cure = 'To read it as far as it goes, add .inprogress to its name';
      throw new InputError(
        `${file}:${last.line}: the last event is cut short or malformed${file === parts.at(-1) ? `. ${cure}` : ''}`,
      );
    }
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
