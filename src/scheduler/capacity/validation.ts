import type { Ask } from '../../records/ask.ts';
import { queueKey } from '../../records/finding.ts';
import { canAccess } from '../../records/queue-config.ts';
import type { Resource } from '../../records/resource.ts';
import * as common from '../common/validation.ts';
import type { CSApp, CSQueue, CSState } from './state.ts';

export const sizeRefusal = (state: CSState, leaf: CSQueue, wanted: Resource, largest?: Resource): string | undefined =>
  common.sizeRefusal(state, leaf, wanted, (setting) => queueKey(leaf.config.path, setting), largest);

export function labelRefusal({ config }: CSQueue, label: string): string | undefined {
  if (label.includes('&&')) return `The node label expression "${label}" names more than one label.`;
  if (canAccess(config, label)) return undefined;
  const key = queueKey(config.path, 'accessible-node-labels');
  return `${config.path} may not use nodes labelled "${label}"; add the label to ${key}.`;
}

export const asksRefusal = (state: CSState, app: CSApp, asks: readonly Ask[]): string | undefined =>
  common.asksRefusal(
    state,
    app,
    asks,
    (resource, label, largest) => sizeRefusal(state, app.queue, resource, largest) ?? labelRefusal(app.queue, label),
  );
