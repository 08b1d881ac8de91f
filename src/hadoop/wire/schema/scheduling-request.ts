// A request for containers that goes by allocation tags, and not by hosts and racks.
import { enumeration, int32, int64, type Kind, message, type Read, string } from '../proto.ts';
import { ExecutionTypeRequest, Priority, Resource } from './records.ts';

const SingleConstraint = message('SingleConstraint', {
  scope: [1, string, 'required'],
  targets: [
    2,
    message('ConstraintTarget', {
      type: [1, enumeration('TargetType', { NODE_ATTRIBUTE: 1, ALLOCATION_TAG: 2, SELF: 3 }), 'required'],
      key: [2, string],
      values: [3, string, 'repeated'],
    }),
    'repeated',
  ],
  minCardinality: [3, int32],
  maxCardinality: [4, int32],
});

export interface WireConstraint {
  readonly single?: Read<typeof SingleConstraint>;
  readonly composite?: { readonly type: 'AND' | 'OR' | 'DELAYED_OR'; readonly children: readonly WireConstraint[] };
}

/** It holds itself, which no type can be inferred from. */
export const PlacementConstraintProto: Kind<WireConstraint> = { name: 'PlacementConstraint' };
message(PlacementConstraintProto.name, {
  single: [1, SingleConstraint],
  composite: [
    2,
    message('CompositeConstraint', {
      type: [1, enumeration('CompositeType', { AND: 1, OR: 2, DELAYED_OR: 3 }), 'required'],
      children: [2, PlacementConstraintProto, 'repeated'],
    }),
  ],
});

/** It binds every request of the application that has this tag and no other. */
export const TagConstraintEntry = message('TagConstraintEntry', {
  tags: [1, string, 'repeated'],
  constraint: [2, PlacementConstraintProto],
});

export const SchedulingRequest = message('SchedulingRequest', {
  allocationRequestId: [1, int64],
  priority: [2, Priority],
  execution: [3, ExecutionTypeRequest],
  tags: [4, string, 'repeated'],
  sizing: [5, message('ResourceSizing', { count: [1, int32], resource: [2, Resource] })],
  constraint: [6, PlacementConstraintProto],
});
