// A snapshot's nodes.

import { ANY_NUMBER, listIn, resourceIn } from '../../hadoop/answers/values.ts';
import type { Fields } from '../../hadoop/traces/fields.ts';
import { DEFAULT_RACK } from '../../records/ask.ts';
import type { ReportedNode } from '../../records/cluster-state.ts';
import type { NodeId } from '../../records/ids.ts';
import { NODE_STATES } from '../../records/node.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import { NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';

export interface Nodes {
  readonly inService: readonly ReportedNode[];
  /** Each with its state and health report. */
  readonly absent: ReadonlyMap<NodeId, string>;
  /** The size that most nodes of each label have, whether or not they are in service. */
  readonly usualSizes: ReadonlyMap<string, Resource>;
}

function amountsOf(
  node: Fields,
  [whole, memory, vcores]: readonly [string, string, string],
  custom: readonly string[],
) {
  return (
    (custom.length > 0 && resourceIn(node, whole, custom)) || {
      memory: node.optionalNumber(memory, ANY_NUMBER) ?? 0,
      vcores: node.optionalNumber(vcores, ANY_NUMBER) ?? 0,
    }
  );
}

const USED = ['usedResource', 'usedMemoryMB', 'usedVirtualCores'] as const;
const FREE = ['availableResource', 'availMemoryMB', 'availableVirtualCores'] as const;

function tagsOf(node: Fields): Map<string, number> | undefined {
  const tags = listIn(node, 'allocationTags', 'allocationTagInfo');
  return tags.length > 0
    ? new Map(tags.map((tag) => [tag.text('allocationTag'), tag.whole('allocationsCount')]))
    : undefined;
}

/** The Fair Scheduler does not go by labels. */
export function readNodes(snapshot: Fields, customTypes: readonly string[], hasLabels: boolean): Nodes {
  const inService = new Map<NodeId, ReportedNode>();
  const absent = new Map<NodeId, string>();
  const sizes = new Map<string, { label: string; capacity: Resource; count: number }>();
  for (const node of snapshot.object('nodes').objects('node')) {
    const [id, state] = [node.text('id'), node.choice('state', NODE_STATES)];
    const label = (hasLabels && node.texts('nodeLabels')[0]) || NO_LABEL;
    const free = amountsOf(node, FREE, customTypes);
    let capacity = plus(amountsOf(node, USED, customTypes), free);
    if (state === 'RUNNING' || state === 'DECOMMISSIONING') {
      const [host, rack] = [node.optionalText('nodeHostName') ?? id, node.optionalText('rack') ?? DEFAULT_RACK];
      const info = { id, host, rack, capacity, label };
      inService.set(id, { info, free, draining: state !== 'RUNNING', tags: tagsOf(node) });
    } else {
      absent.set(id, [state, node.optionalText('healthReport')].filter(Boolean).join(': '));
      capacity = resourceIn(node, 'totalResource', customTypes) ?? NO_RESOURCE;
    }
    const key = `${label} ${capacity.memory} ${capacity.vcores}`;
    const size = sizes.get(key) ?? { label, capacity, count: 0 };
    if (size.count++ === 0 && capacity.memory > 0) sizes.set(key, size);
  }
  const commonestLast = [...sizes.values()].sort((a, b) => a.count - b.count || a.capacity.memory - b.capacity.memory);
  const usualSizes = new Map(commonestLast.map(({ label, capacity }) => [label, capacity]));
  return { inService: [...inService.values()], absent, usualSizes };
}
