import type { Container } from './container.ts';
import type { ContainerId } from './ids.ts';
import type { Resource } from './resource.ts';

export type UpdateType = 'INCREASE_RESOURCE' | 'DECREASE_RESOURCE';

/** A container's size. Its version rises with each change, from 0. */
export interface ContainerUpdate {
  readonly id: ContainerId;
  readonly resource: Resource;
  readonly version: number;
}

/** `resource` is the size wanted, and `version` the one that the ApplicationMaster last saw. */
export interface UpdateRequest extends ContainerUpdate {
  readonly type: UpdateType;
}

/** The ApplicationMaster must take an increase to the node. The ResourceManager tells the node of a decrease. */
export interface UpdatedContainer {
  readonly type: UpdateType;
  readonly container: Container;
}

export interface UpdateError {
  readonly reason:
    | 'INVALID_CONTAINER_ID'
    | 'INCORRECT_CONTAINER_VERSION_ERROR'
    | 'UPDATE_OUTSTANDING_ERROR'
    | 'RESOURCE_OUTSIDE_ALLOWED_RANGE';
  readonly request: UpdateRequest;
  /** The container's own, if there is such a container. */
  readonly version?: number;
}
