import { type Effect, open } from '../runtime/effects.ts';
import type { Completion, Container } from './container.ts';
import type { ContainerUpdate } from './container-update.ts';
import type { AppRecord } from './resource-manager-messages.ts';

/** What a daemon tells the host for its history, as Hadoop's daemons tell a timeline server. */
export type TimelineEvent =
  | { readonly type: 'CONTAINER_STARTED'; readonly container: Container; readonly user: string }
  | { readonly type: 'CONTAINER_UPDATED'; readonly update: ContainerUpdate }
  /** From the ResourceManager, whose account of a container that it ended is better than the node's. */
  | { readonly type: 'CONTAINER_FINISHED'; readonly completion: Completion }
  | { readonly type: 'CONTAINER_DONE'; readonly completion: Completion }
  | { readonly type: 'APP_COMPLETED'; readonly record: AppRecord };

/** It has no answer, and only a daemon whose input has `timeline` set makes it. */
export interface TimelineRequest {
  readonly port: 'timeline';
  readonly event: TimelineEvent;
}

export const publish = (event: TimelineEvent): Effect => open('timeline', { port: 'timeline', event });

declare module '../runtime/effects.ts' {
  interface RequestByPort {
    readonly timeline: TimelineRequest;
  }
}
