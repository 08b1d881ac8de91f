// A placement constraint, from the text in which a ResourceManager's answers give it.
import type { PlacementConstraint } from '../../records/placement.ts';

const COMPOSITE = /^(and|or)\((.*)\)$/;
const ON_TAGS = /^(?:(in|notin),(node|rack),([^=()]+)|cardinality,(node|rack),([^=()]+),(\d+),(\d+))$/;
const MAX_LENGTH = 2000;

/** At the colons that no bracket encloses. */
function partsOf(text: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number('(['.includes(character)) - Number(')]'.includes(character));
    if (character === ':' && depth === 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts;
}

function joined(kind: 'and' | 'or', parts: readonly string[]): PlacementConstraint | undefined {
  const constraints = parts.flatMap((part) => parseConstraint(part) ?? []);
  return constraints.length === parts.length ? { kind, constraints } : undefined;
}

/** Undefined for one on node attributes. The text does not say whose containers count, so everyone's do. */
export function parseConstraint(text: string): PlacementConstraint | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const parts = partsOf(text);
  if (parts.length > 1) return joined('and', parts);
  const [, kind, inside = ''] = COMPOSITE.exec(text) ?? [];
  if (kind) return joined(kind as 'and' | 'or', partsOf(inside));
  const [matched, operator, scope, tags, countedScope, countedTags = '', least, most] = ON_TAGS.exec(text) ?? [];
  if (!matched) return undefined;
  const bounds = operator
    ? { [operator === 'in' ? 'minCardinality' : 'maxCardinality']: Number(operator === 'in') }
    : { minCardinality: Number(least), maxCardinality: Number(most) };
  const place = (scope ?? countedScope) as 'node' | 'rack';
  return { kind: 'tags', scope: place, tags: (tags ?? countedTags).split(','), namespace: 'all', ...bounds };
}
