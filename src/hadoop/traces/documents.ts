// A REST answer is JSON or XML, as its client asked. Both come out as the same objects.
import { SaxesParser } from 'saxes';
import { InputError } from '../../records/errors.ts';
import { detached, type OnBytes, readText } from '../text-stream.ts';
import { Fields } from './fields.ts';
import { jsonDocuments } from './json-documents.ts';

const HEAD_LENGTH = 4096;
const MAX_DEPTH = 100;
/** A browser says this above the tree, and so it is copied with it. */
const BEFORE_XML = /^\s*(?:This XML file does not appear[^<]*)?(?=<)/;

/** How a file begins, after any spaces. */
export async function headOf(file: string): Promise<string> {
  let head = '';
  for await (const text of readText(file, undefined, true)) {
    head = (head + text).trimStart();
    if (head.length >= HEAD_LENGTH) break;
  }
  return head.slice(0, HEAD_LENGTH);
}

export const isXml = (head: string): boolean => BEFORE_XML.test(head);

interface Element {
  readonly line: number;
  text: string;
  children?: Record<string, unknown>;
}

function adopt(parent: Element, name: string, value: unknown): void {
  const children: Record<string, unknown> = parent.children ?? Object.create(null);
  parent.children = children;
  const earlier = children[name];
  if (Array.isArray(earlier)) earlier.push(value);
  else children[name] = earlier === undefined ? value : [earlier, value];
}

/** An answer may list any number of applications, so each `<app>` is a document of its own. */
async function* xmlDocuments(file: string, onBytes?: OnBytes): AsyncGenerator<Fields> {
  const parser = new SaxesParser();
  const open: Element[] = [];
  const documents: Fields[] = [];
  let [hasBegun, hasEnded] = [false, false];
  const fail = (problem: string): never => {
    throw new InputError(`${file}:${parser.line}: ${problem}`);
  };
  parser.on('error', ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, '');
    fail(hasEnded ? `the file is cut short: ${cause}` : `malformed XML: ${cause}`);
  });
  parser.on('opentag', () => {
    if (open.push({ line: parser.line, text: '' }) > MAX_DEPTH)
      fail(`elements may be nested at most ${MAX_DEPTH} deep`);
  });
  const collect = (text: string): void => {
    const element = open.at(-1);
    if (element && !element.children) element.text += text;
  };
  parser.on('text', collect);
  parser.on('cdata', collect);
  parser.on('closetag', (tag) => {
    const { line, text, children } = open.pop() as Element;
    const [name, parent] = [tag.name.slice(tag.name.indexOf(':') + 1), open.at(-1)];
    const value = children ?? (detached(text.trim()) || null);
    if (!parent || (name === 'app' && open.length === 1))
      documents.push(new Fields({ [name]: value }, `${file}:${line}`));
    else if (value !== null) adopt(parent, name, value);
  });
  for await (const text of readText(file, onBytes)) {
    parser.write(hasBegun ? text : text.replace(BEFORE_XML, ''));
    hasBegun = true;
    yield* documents.splice(0);
  }
  hasEnded = true;
  parser.close();
}

export async function* documentsIn(file: string, onBytes?: OnBytes): AsyncGenerator<Fields> {
  yield* (isXml(await headOf(file)) ? xmlDocuments : jsonDocuments)(file, onBytes);
}
