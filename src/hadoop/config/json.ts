import { bisectLeft } from 'd3-array';
import { type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { type Definition, unreadable } from './definition.ts';

/** A whole deployment that Cloudera Manager exports is about twelve deep. */
const MAX_NESTING = 64;

/** A file of JSON, whose values know their lines. */
export class JsonFile {
  readonly file: string;
  readonly root: Node;
  readonly #lineEnds: number[];

  constructor(text: string, file: string) {
    let depth = 0;
    const begin = (_offset: number, _length: number, line: number): void => {
      if (++depth > MAX_NESTING) throw unreadable(file, line + 1, `JSON is nested more than ${MAX_NESTING} deep`);
    };
    const end = (): void => void depth--;
    visit(text, {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onError(code, offset, length, line) {
        const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        const isAtBracket = /[\]}]/.test(text.charAt(offset));
        const isCut = depth > 0 && offset + length >= text.trimEnd().length && !isAtBracket;
        const hasLastComma = text.slice(0, offset).trimEnd().endsWith(',') && isAtBracket;
        const problem = hasLastComma ? 'no comma may follow the last item' : cause.toLowerCase();
        throw unreadable(file, line + 1, `malformed JSON: ${isCut ? 'the file is cut short' : problem}`);
      },
    });
    this.file = file;
    this.root = parseTree(text) as Node;
    this.#lineEnds = Array.from(text.matchAll(/\r\n?|\n/g), ({ index }) => index);
  }

  placeOf({ offset }: Node): { file: string; line: number } {
    return { file: this.file, line: bisectLeft(this.#lineEnds, offset) + 1 };
  }
}

/** An object's fields in their order, repeated ones too. Anything else has none. */
export const entriesOf = (node: Node | undefined): [string, Node][] =>
  node?.type === 'object'
    ? (node.children ?? []).map(({ children = [] }) => [children[0]?.value, children[1] as Node])
    : [];

/** The field with one of these names, in any letter case. */
export const fieldOf = (node: Node | undefined, ...names: string[]): Node | undefined =>
  entriesOf(node).find(([name]) => names.includes(name.toLowerCase()))?.[1];

export const textOf = (node: Node | undefined): string => String(node?.value ?? '');

/**
 * Reads the JSON of `/ws/v1/cluster/scheduler-conf`, whose `property` holds `{name, value}`,
 * or of `/conf?format=json`, whose `properties` holds `{key, value, isFinal}`. Undefined for any other.
 */
export function propertyList(json: JsonFile): Definition[] | undefined {
  const list = fieldOf(json.root, 'property', 'properties');
  if (!list) return undefined;
  const items = list.type === 'array' ? (list.children ?? []) : list.type === 'null' ? [] : [list];
  const isProperty = (item: Node): boolean =>
    item.type === 'object' && (item.children?.length === 0 || fieldOf(item, 'name', 'key', 'value') !== undefined);
  if (!items.every(isProperty)) return undefined;
  return items.map((item) => ({
    key: textOf(fieldOf(item, 'name', 'key')).trim(),
    value: textOf(fieldOf(item, 'value')),
    final: textOf(fieldOf(item, 'isfinal')) === 'true',
    ...json.placeOf(item),
  }));
}
