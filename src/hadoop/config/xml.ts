import { SaxesParser } from 'saxes';
import { type Definition, lineAt, MAX_BYTES, unreadable } from './definition.ts';

/** An `<xi:include>`. */
export interface Include {
  readonly href: string;
  readonly line: number;
  fallback?: Item[];
}

export type Item = Definition | Include;

const MAX_NESTING = 64;
const HARMLESS_ELEMENTS = new Set(['description', 'source', 'tag']);
const ENTITY_DECLARATION = /<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)'|SYSTEM|PUBLIC)/g;

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The parser takes all up to the next semicolon as an entity's name, and so complains far from the cause. */
function strayAmpersand(text: string): number | undefined {
  for (const match of text.matchAll(/<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|&(?![\w#.:-]+;)/gs)) {
    if (match[0] === '&') return match.index;
  }
  return undefined;
}

/** Entities that stand for plain text work. One that names a file or other entities is refused where it is used. */
function declareEntities(parser: SaxesParser, doctype: string): void {
  let budget = MAX_BYTES;
  for (const [, name = '', doubleQuoted, singleQuoted] of doctype.matchAll(ENTITY_DECLARATION)) {
    const text = doubleQuoted ?? singleQuoted;
    const expand = (): string | undefined => {
      if (text === undefined) parser.fail(`&${name}; is an external entity, which is never fetched; use <xi:include>`);
      else if (/[&<]/.test(text)) parser.fail(`&${name}; holds markup or other entities, which are not expanded`);
      budget -= text?.length ?? 0;
      if (budget < 0) parser.fail(`entities expand to more than ${MAX_BYTES / 2 ** 20} MB`);
      return text;
    };
    Object.defineProperty(parser.ENTITIES, name, { get: expand, configurable: true });
  }
}

/** It throws for XML that is malformed, with the key at which it is if there is one. */
export function strictParser(
  text: string,
  file: string,
  currentKey?: () => string | undefined,
  fragment = false,
): SaxesParser {
  const parser = new SaxesParser({ fragment });
  parser.on('error', (failure) => {
    const stray = strayAmpersand(text.slice(0, parser.position));
    if (stray) throw unreadable(file, lineAt(text, stray), 'malformed XML: write & as &amp;', currentKey?.());
    const cause = failure.message.replace(/^\d+:\d+: |\.$/g, '');
    const isCut = /^(unclosed tag|unexpected end)/.test(cause);
    throw unreadable(
      file,
      parser.line,
      `malformed XML: ${isCut ? `the file is cut short (${cause})` : cause}`,
      currentKey?.(),
    );
  });
  return parser;
}

/** The name of the first element, if one begins within this much of the text. */
export function firstElementOf(text: string, within = 2 ** 16): string | undefined {
  // JSON may hold XML in a string.
  if (!/^\s*</.test(text)) return undefined;
  const parser = new SaxesParser();
  const names: string[] = [];
  parser.on('error', () => {});
  parser.on('opentagstart', ({ name }) => names.push(name));
  parser.write(text.slice(0, within));
  return names[0];
}

/** Like Hadoop, this goes by element names alone, wherever they stand. */
export function parseXml(text: string, file: string, fragment = false): Item[] {
  const items: Item[] = [];
  const lists = [items];
  let depth = 0;
  let content = '';
  let property: { -readonly [Field in keyof Definition]: Definition[Field] } | undefined;

  const parser = strictParser(text, file, () => property?.key, fragment);
  parser.on('doctype', (doctype) => declareEntities(parser, doctype));
  const collect = (more: string): void => {
    content += more;
  };
  parser.on('text', collect);
  parser.on('cdata', collect);

  parser.on('opentag', ({ name, attributes }) => {
    const element = localName(name);
    const { line } = parser;
    if (depth === 0 && element !== 'configuration' && element !== 'property') {
      throw unreadable(file, line, `this is not a Hadoop configuration: it begins with <${name}>, not <configuration>`);
    }
    if (++depth > MAX_NESTING) throw unreadable(file, line, `elements are nested more than ${MAX_NESTING} deep`);
    content = '';
    if (element === 'property') {
      if (property?.key)
        lists.at(-1)?.push({ ...property, value: '', warning: 'another <property> begins inside this one' });
      const { name: key = '', value = '', final } = attributes;
      property = { key, value, final: final === 'true', file, line };
    } else if (element === 'include') {
      lists.at(-1)?.push({ href: attributes.href ?? '', line });
    } else if (element === 'fallback') {
      const include = lists.at(-1)?.at(-1);
      const fallback: Item[] = [];
      if (include && 'href' in include) include.fallback = fallback;
      lists.push(fallback);
    } else if (element === 'name' && property) {
      if (property.key) property.warning = `it shares its <property> with ${property.key}, which is lost`;
      property.line = line;
    }
  });

  parser.on('closetag', ({ name }) => {
    const element = localName(name);
    depth--;
    if (element === 'fallback') lists.pop();
    else if (!property) {
      if (element !== 'name') return;
      const warning = 'it is not inside a <property>';
      lists.at(-1)?.push({ key: content.trim(), value: '', file, line: parser.line, warning });
    } else if (element === 'name') property.key = content.trim();
    else if (element === 'value') property.value = content || property.value;
    else if (element === 'final') property.final = content === 'true';
    else if (element === 'property') {
      lists.at(-1)?.push(property);
      property = undefined;
    } else if (!HARMLESS_ELEMENTS.has(element) && !(property.key && property.value)) {
      property.warning ??= `it has <${name}> where <name> or <value> belongs`;
    }
  });

  parser.write(text).close();
  return items;
}

/** A safety valve of Cloudera Manager's, which may be properties with no `<configuration>` around them. */
export function parseSnippet(text: string, file: string): Definition[] {
  // A declaration is taken only at the very start of a whole document.
  const items = parseXml(text.replace(/^(\s*)<\?xml [^>]*>/, '$1'), file, true);
  return items.map((item) => {
    if ('href' in item) throw unreadable(file, item.line, 'an <xi:include> needs a whole <configuration> file');
    return item;
  });
}
