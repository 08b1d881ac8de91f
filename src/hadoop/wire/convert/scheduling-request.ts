import { ANY_HOST, type Ask } from '../../../records/ask.ts';
import type { PlacementConstraint } from '../../../records/placement.ts';
import { NO_LABEL } from '../../../records/queue-config.ts';
import { exception, present, unsupported } from '../exceptions.ts';
import type { Read } from '../proto.ts';
import type { SchedulingRequest, TagConstraintEntry, WireConstraint } from '../schema/scheduling-request.ts';
import { askFromWire, type ResourceUnits } from './resources.ts';

const NODE_PARTITION = 'yarn_node_partition/';
const NAMESPACE = /^(self|not-self|all|app-id\/application_\d+_\d+|app-tag\/[^/]+)$/;
const UNBOUNDED = 2 ** 31 - 1;
/** Each part of a constraint is tried on each node. */
const MOST_PARTS = 100;
const MOST_TAGS = 100;

const invalid = (why: string) => exception('InvalidResourceRequestException', why);

const allOf = (constraints: PlacementConstraint[]): PlacementConstraint =>
  constraints.length === 1 && constraints[0] ? constraints[0] : { kind: 'and', constraints };

function tagsFromWire(tags: readonly string[]): string[] {
  if (tags.length > MOST_TAGS) throw invalid(`A request may name at most ${MOST_TAGS} allocation tags at a time.`);
  return [...new Set(tags)].sort();
}

function singleFromWire(single: NonNullable<WireConstraint['single']>): PlacementConstraint[] {
  const { scope, targets, minCardinality = 0, maxCardinality = 0 } = single;
  return targets.map(({ type, key, values }) => {
    if (type === 'SELF') throw unsupported('a constraint whose target is SELF');
    if (type === 'NODE_ATTRIBUTE') {
      if (key !== NODE_PARTITION) throw unsupported('node attributes');
      if (values.length > 1) throw invalid('A constraint may name only one node partition.');
      return { kind: 'label', label: values[0] ?? NO_LABEL };
    }
    const namespace = key || 'self';
    if (!NAMESPACE.test(namespace)) throw invalid(`${namespace} is not a namespace of allocation tags.`);
    if (scope !== 'node' && scope !== 'rack')
      throw invalid(`A constraint's scope is node or rack, and ${scope} is not.`);
    const most = maxCardinality < UNBOUNDED && { maxCardinality };
    return { kind: 'tags', scope, tags: tagsFromWire(values), namespace, minCardinality, ...most };
  });
}

function constraintFromWire(root: WireConstraint): PlacementConstraint {
  let parts = 0;
  return (function convert({ single, composite }: WireConstraint): PlacementConstraint {
    parts += single?.targets.length || 1;
    if (parts > MOST_PARTS) throw invalid(`A placement constraint may have at most ${MOST_PARTS} parts.`);
    if (!composite) return allOf(single ? singleFromWire(single) : []);
    if (composite.type === 'DELAYED_OR') throw unsupported('delayed-or constraints');
    return { kind: composite.type === 'AND' ? 'and' : 'or', constraints: composite.children.map(convert) };
  })(root);
}

/** What an ApplicationMaster registers with. Hadoop too passes over an entry that has not exactly one tag. */
export const tagConstraintsFromWire = (entries: readonly Read<typeof TagConstraintEntry>[]) =>
  new Map(
    entries.flatMap(({ tags: [tag, another], constraint }) =>
      tag !== undefined && another === undefined && constraint ? [[tag, constraintFromWire(constraint)] as const] : [],
    ),
  );

export function schedulingRequestFromWire(
  request: Read<typeof SchedulingRequest>,
  registered: ReadonlyMap<string, PlacementConstraint> | undefined,
  units: ResourceUnits,
): Ask {
  const { allocationRequestId = 0, priority, execution, sizing, constraint: own } = request;
  if (execution?.type === 'OPPORTUNISTIC') throw invalid('Only GUARANTEED execution type is supported.');
  const tags = tagsFromWire(request.tags);
  const ofTag = tags.length === 1 ? registered?.get(tags[0] as string) : undefined;
  const constraints = [own && constraintFromWire(own), ofTag].filter((each) => each !== undefined);
  // As in Hadoop, only a constraint that stands alone chooses the partition.
  const label = own?.single && singleFromWire(own.single).find((part) => part.kind === 'label')?.label;
  return {
    ...askFromWire({ allocationRequestId, priority, label, location: ANY_HOST, ...present(sizing, 'sizing') }, units),
    placement: { tags, ...(constraints.length > 0 && { constraint: allOf(constraints) }) },
  };
}
