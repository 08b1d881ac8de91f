import { ANY_HOST, type Ask } from '../../records/ask.ts';
import type { Resource } from '../../records/resource.ts';
import type { App, Queue } from './model.ts';
import { configuredMaximum, defaultLabelOf, maximumAllocationFor, maximumAllocationOf } from './queues.ts';
import type { SchedulerState } from './state.ts';

const amountsOf = ({ memory, vcores, custom }: Resource): Record<string, number> => ({ ...custom, memory, vcores });

function wordsFor(type: string, keyOfQueue: (setting: string) => string) {
  if (type !== 'memory' && type !== 'vcores') {
    const ofCluster = `yarn.resource-types.${type}.maximum-allocation`;
    const ofNode = `yarn.nodemanager.resource-type.${type}`;
    return { unit: type, ofCluster, ofQueue: keyOfQueue('maximum-allocation'), ofNode };
  }
  const setting = type === 'memory' ? 'maximum-allocation-mb' : 'maximum-allocation-vcores';
  return {
    unit: type === 'memory' ? 'MB' : 'vcores',
    ofCluster: `yarn.scheduler.${setting}`,
    ofQueue: keyOfQueue(setting),
    ofNode: `yarn.nodemanager.resource.${type === 'memory' ? 'memory-mb' : 'cpu-vcores'}`,
  };
}

/** Why no container of this size can be had in this leaf, if none can. `keyOfQueue` names the leaf's own limit. */
export function sizeRefusal(
  state: SchedulerState,
  leaf: Queue,
  wanted: Resource,
  keyOfQueue: (setting: string) => string,
  largest = maximumAllocationOf(state, leaf),
): string | undefined {
  const most = amountsOf(largest);
  for (const [type, amount] of Object.entries(amountsOf(wanted))) {
    const allowed = most[type] ?? 0;
    if (Number.isSafeInteger(amount) && amount >= 0 && amount <= allowed) continue;
    const { path } = leaf.config;
    const { unit, ofCluster, ofQueue, ofNode } = wordsFor(type, keyOfQueue);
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

/** Why an AM's rows cannot be accepted, if they cannot. Taking an ask back is always allowed. */
export function asksRefusal(
  state: SchedulerState,
  app: App,
  asks: readonly Ask[],
  refusalOf: (resource: Resource, label: string, largest: Resource) => string | undefined,
): string | undefined {
  for (const { count, location, resource, label } of asks) {
    if (!Number.isSafeInteger(count) || count < 0) return `${count} containers were asked for.`;
    if (count === 0 || location !== ANY_HOST) continue;
    const refusal = refusalOf(resource, label ?? defaultLabelOf(app), maximumAllocationFor(state, app));
    if (refusal) return refusal;
  }
  return undefined;
}
