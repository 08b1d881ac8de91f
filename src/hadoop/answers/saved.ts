// A saved scheduler's answer, or a snapshot, given where a configuration is wanted.
import { type Element, parseElements } from '../config/fair/elements.ts';
import { Fields } from '../traces/fields.ts';
import { readSchedulerAnswer, sourcesOfAnswer } from './scheduler.ts';
import { openSnapshot, parseAnswer } from './snapshot.ts';

/** What Hadoop would have written as JSON. A list is an element that repeats. */
function asJson({ children, attributes, text }: Element): unknown {
  if (children.length === 0) return text?.trim() || !text?.includes('\n') ? text : undefined;
  const fields = new Map<string, unknown[]>([['type', [attributes['xsi:type']]]]);
  for (const child of children)
    if (!fields.get(child.name)?.push(asJson(child))) fields.set(child.name, [asJson(child)]);
  return Object.fromEntries(Array.from(fields, ([name, values]) => [name, values.length > 1 ? values : values[0]]));
}

export function readSavedAnswer(text: string, file: string) {
  const isXml = text.trimStart().startsWith('<');
  const document = isXml ? { scheduler: asJson(parseElements(text, file).root) } : parseAnswer(text, file);
  const answer = new Fields(document, file);
  if (answer.has('yarnletSnapshot')) return sourcesOfAnswer(openSnapshot(document, file).scheduler, file);
  const info = (answer.has('scheduler') ? answer.object('scheduler') : answer).object('schedulerInfo');
  return sourcesOfAnswer(readSchedulerAnswer(info), file);
}
