// Whether a node meets a SchedulingRequest's placement constraint.

import type { PlacementConstraint, TagConstraint } from '../../records/placement.ts';
import type { App, Node } from './model.ts';

function isInNamespace(namespace: string, own: App, other: App): boolean {
  const { id, tags } = other.submission;
  if (namespace === 'self' || namespace === 'not-self') return (other === own) === (namespace === 'self');
  return namespace === 'all' || namespace === `app-id/${id}` || !!tags?.some((tag) => namespace === `app-tag/${tag}`);
}

function hasCardinality(constraint: TagConstraint, app: App, node: Node): boolean {
  const { scope, tags, namespace = 'self', minCardinality = 0, maxCardinality = Infinity } = constraint;
  const counted = scope === 'node' ? node.tags : node.rack.tags;
  const found = counted.cardinalities(tags, (other) => isInNamespace(namespace, app, other));
  return (found.length > 0 ? found : [0]).every((count) => count >= minCardinality && count <= maxCardinality);
}

export function satisfies(constraint: PlacementConstraint | undefined, app: App, node: Node): boolean {
  switch (constraint?.kind) {
    case undefined:
      return true;
    case 'tags':
      return hasCardinality(constraint, app, node);
    case 'label':
      return node.partition.label === constraint.label;
    case 'node':
      return node.info.id === constraint.nodeId;
    case 'and':
      return constraint.constraints.every((each) => satisfies(each, app, node));
    case 'or':
      return constraint.constraints.some((each) => satisfies(each, app, node));
  }
}

export function describeConstraint(constraint: PlacementConstraint): string {
  if (constraint.kind === 'label') return `the label "${constraint.label}"`;
  if (constraint.kind === 'node') return `the name ${constraint.nodeId}`;
  if (constraint.kind !== 'tags')
    return `(${constraint.constraints.map(describeConstraint).join(` ${constraint.kind} `)})`;
  const { scope, tags, namespace = 'self', minCardinality = 0, maxCardinality } = constraint;
  const range = maxCardinality === undefined ? `${minCardinality} or more` : `${minCardinality} to ${maxCardinality}`;
  const tagged = `tagged ${tags.join(', ') || 'in any way'}${namespace === 'self' ? '' : ` of ${namespace}`}`;
  return `${maxCardinality === 0 ? 'no' : range} containers ${tagged} on its ${scope}`;
}
