import type { NodeId } from './ids.ts';

/** Bounds on how many containers with each of these tags a node, or its rack, has before one more is placed there. */
export interface TagConstraint {
  readonly kind: 'tags';
  readonly scope: 'node' | 'rack';
  /** None means whatever tags are there. */
  readonly tags: readonly string[];
  /** Whose containers count: `self`, which is the default, `not-self`, `all`, `app-id/ID` or `app-tag/TAG`. */
  readonly namespace?: string;
  /** 1 is affinity. */
  readonly minCardinality?: number;
  /** 0 is anti-affinity. */
  readonly maxCardinality?: number;
}

export type PlacementConstraint =
  | TagConstraint
  | { readonly kind: 'label'; readonly label: string }
  | { readonly kind: 'node'; readonly nodeId: NodeId }
  | { readonly kind: 'and' | 'or'; readonly constraints: readonly PlacementConstraint[] };

/** What makes an ask a SchedulingRequest. It goes by this, and not by hosts or racks. */
export interface Placement {
  /** The allocation tags that its containers get. */
  readonly tags: readonly string[];
  readonly constraint?: PlacementConstraint;
}
