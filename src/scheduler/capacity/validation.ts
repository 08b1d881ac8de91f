import { ANY_HOST, type Ask } from '../../records/ask.ts';
import { queueKey } from '../../records/finding.ts';
import { canAccess } from '../../records/queue-config.ts';
import type { Resource } from '../../records/resource.ts';
import { configuredMaximum, defaultLabelOf, maximumAllocationFor, maximumAllocationOf } from '../common/queues.ts';
import type { CSApp, CSQueue, CSState } from './state.ts';

const amountsOf = ({ memory, vcores, custom }: Resource): Record<string, number> => ({ ...custom, memory, vcores });

function wordsFor(type: string, path: string) {
  if (type !== 'memory' && type !== 'vcores') {
    const ofCluster = `yarn.resource-types.${type}.maximum-allocation`;
    const ofNode = `yarn.nodemanager.resource-type.${type}`;
    return { unit: type, ofCluster, ofQueue: queueKey(path, 'maximum-allocation'), ofNode };
  }
  const setting = type === 'memory' ? 'maximum-allocation-mb' : 'maximum-allocation-vcores';
  return {
    unit: type === 'memory' ? 'MB' : 'vcores',
    ofCluster: `yarn.scheduler.${setting}`,
    ofQueue: queueKey(path, setting),
    ofNode: `yarn.nodemanager.resource.${type === 'memory' ? 'memory-mb' : 'cpu-vcores'}`,
  };
}

/** Why no container of this size can be had in this leaf, if none can. */
export function sizeRefusal(
  state: CSState,
  leaf: CSQueue,
  wanted: Resource,
  largest = maximumAllocationOf(state, leaf),
): string | undefined {
  const most = amountsOf(largest);
  for (const [type, amount] of Object.entries(amountsOf(wanted))) {
    const allowed = most[type] ?? 0;
    if (Number.isSafeInteger(amount) && amount >= 0 && amount <= allowed) continue;
    const { path } = leaf.config;
    const { unit, ofCluster, ofQueue, ofNode } = wordsFor(type, path);
    const asked = `A container of ${amount} ${unit} was asked for`;
    if (!Number.isSafeInteger(amount) || amount < 0) return `${asked}, but sizes are whole numbers from zero up.`;
    const configured = amountsOf(configuredMaximum(state, leaf))[type];
    if (configured === undefined) return `${asked}, but yarn.resource-types does not list ${type}.`;
    if (amount <= configured)
      return `${asked}, but the largest node has ${allowed} ${unit}; ask for less or raise ${ofNode}.`;
    const key = configured < (amountsOf(state.config.maximumAllocation)[type] ?? Infinity) ? ofQueue : ofCluster;
    return `${asked}, but the maximum allocation in ${path} is ${configured} ${unit}; ask for less or raise ${key}.`;
  }
  return undefined;
}

export function labelRefusal({ config }: CSQueue, label: string): string | undefined {
  if (label.includes('&&')) return `The node label expression "${label}" names more than one label.`;
  if (canAccess(config, label)) return undefined;
  const key = queueKey(config.path, 'accessible-node-labels');
  return `${config.path} may not use nodes labelled "${label}"; add the label to ${key}.`;
}

/** Why an AM's rows cannot be accepted, if they cannot. Taking an ask back is always allowed. */
export function asksRefusal(state: CSState, app: CSApp, asks: readonly Ask[]): string | undefined {
  for (const { count, location, resource, label } of asks) {
    if (!Number.isSafeInteger(count) || count < 0) return `${count} containers were asked for.`;
    if (count === 0 || location !== ANY_HOST) continue;
    const refusal =
      sizeRefusal(state, app.queue, resource, maximumAllocationFor(state, app)) ??
      labelRefusal(app.queue, label ?? defaultLabelOf(app));
    if (refusal) return refusal;
  }
  return undefined;
}
