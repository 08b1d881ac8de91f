import type { Ask } from '../../../records/ask.ts';
import type { Resource } from '../../../records/resource.ts';
import { exception, present } from '../exceptions.ts';
import type { Read, Written } from '../proto.ts';
import type * as wire from '../schema/records.ts';

/** Peers send these two both in fields of their own and among the named amounts. */
const BUILT_IN_UNITS = new Map(Object.entries({ 'memory-mb': 'Mi', vcores: '' }));

export function resourceFromWire(resource: Read<typeof wire.Resource> | undefined): Resource {
  const { memory = 0, vcores = 0, amounts } = present(resource, 'resource');
  const custom = amounts
    .filter(({ name, value }) => value && !BUILT_IN_UNITS.has(name))
    .map(({ name, value = 0 }) => [name, value] as const);
  return custom.length > 0 ? { memory, vcores, custom: Object.fromEntries(custom) } : { memory, vcores };
}

export const resourceToWire = ({ memory, vcores, custom = {} }: Resource): Written<typeof wire.Resource> => ({
  memory,
  vcores,
  amounts: Object.entries(custom).map(([name, value]) => ({ name, value })),
});

export const resourceTypesToWire = (custom: readonly string[]): Written<typeof wire.ResourceType>[] =>
  [...BUILT_IN_UNITS.keys(), ...custom].map((name) => ({
    name,
    units: BUILT_IN_UNITS.get(name) ?? '',
    type: 'COUNTABLE',
  }));

export function askFromWire(request: Read<typeof wire.ResourceRequest>): Ask {
  const { count = 0, relaxLocality = true, allocationRequestId = -1, label } = request;
  // A grant is matched to its request by this number, so one that came back rounded would never be used.
  if (!Number.isSafeInteger(allocationRequestId)) {
    throw exception('InvalidResourceRequestException', 'An allocation request id must be below 2^53.');
  }
  return {
    priority: request.priority?.priority ?? 0,
    allocationRequestId,
    location: present(request.location, 'resource name'),
    resource: resourceFromWire(request.resource),
    count,
    relaxLocality,
    ...(label !== undefined && { label }),
  };
}
