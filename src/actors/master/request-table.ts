import { ANY_HOST, type Ask, type ContainerRequest, DEFAULT_RACK, type Topology } from '../../records/ask.ts';
import type { Container } from '../../records/container.ts';
import { toCanonical } from '../../runtime/canonical.ts';

export interface OutstandingRequest {
  readonly request: ContainerRequest;
  /** How many containers it still wants. */
  remaining: number;
}

/** A row's name and all that it says apart from its count. */
export type Row = Omit<Ask, 'count'>;

interface Place {
  count: number;
  /** Oldest first. */
  readonly requests: Set<OutstandingRequest>;
}

type GroupId = Pick<ContainerRequest, 'priority' | 'allocationRequestId'>;

const groupKey = ({ priority = 0, allocationRequestId = 0 }: GroupId): string => `${priority} ${allocationRequestId}`;

export const rowKey = (group: GroupId, location: string): string => `${groupKey(group)} ${location}`;

const ANYWHERE = [ANY_HOST];

const names = ({ hosts, racks }: ContainerRequest, location: string): boolean =>
  Boolean(hosts?.includes(location) || racks?.includes(location));

const termsOf = ({ resource, relaxLocality = true, label, placement }: ContainerRequest): string =>
  JSON.stringify([
    resource.memory,
    resource.vcores,
    Object.entries(resource.custom ?? {}).sort(),
    relaxLocality,
    label,
    toCanonical(placement),
  ]);

/** The unsatisfied requests, and the counts per host, rack and `*` that follow from them. */
export class RequestTable {
  /** Oldest first. */
  readonly requests = new Map<string, OutstandingRequest>();
  readonly topology: Topology;
  /** By priority and id, and then by location. */
  readonly #places = new Map<string, Map<string, Place>>();

  constructor(topology: Topology) {
    this.topology = topology;
  }

  rackOf(host: string): string {
    return Object.hasOwn(this.topology, host) ? (this.topology[host] as string) : DEFAULT_RACK;
  }

  /** Every row that counts this request: its hosts, its racks, its hosts' racks and `*`. */
  rowsOf(request: ContainerRequest): Row[] {
    const { priority = 0, allocationRequestId = 0, resource, label, relaxLocality = true } = request;
    const named = relaxLocality ? undefined : new Set([...(request.hosts ?? []), ...(request.racks ?? [])]);
    return this.#locationsOf(request).map((location) => ({
      priority,
      allocationRequestId,
      location,
      resource,
      label,
      relaxLocality: !named || named.has(location),
    }));
  }

  /** The row as it stands now. */
  ask(row: Row): Ask {
    const place = this.#places.get(groupKey(row))?.get(row.location);
    const [oldest] = place?.requests ?? [];
    if (!place || !oldest) return { ...row, count: 0 };
    const { resource, label, placement, relaxLocality: relaxed = true } = oldest.request;
    // Among strict requests, a rack is open if any one of them names it.
    const isNamed = ({ request }: OutstandingRequest) => names(request, row.location);
    const relaxLocality = relaxed || (row.location !== ANY_HOST && [...place.requests].some(isNamed));
    return { ...row, resource, label, relaxLocality, count: place.count, ...(placement && { placement }) };
  }

  /** Why the request cannot be added. The scheduler keeps one size, label and strictness per priority and id. */
  clash(request: ContainerRequest): string | undefined {
    const { id, count = 1, relaxLocality = true, hosts = [], racks = [] } = request;
    if (this.requests.has(id)) return `A request named ${id} is open already.`;
    if (!Number.isSafeInteger(count) || count < 1) return `Request ${id} must be for one container or more.`;
    if (!relaxLocality && hosts.length + racks.length === 0)
      return `Request ${id} is strict, and names no host or rack.`;
    if (request.placement && hosts.length + racks.length > 0)
      return `Request ${id} has a placement, so it can name no host or rack.`;
    const [other] = this.#places.get(groupKey(request))?.get(ANY_HOST)?.requests ?? [];
    if (!other || termsOf(other.request) === termsOf(request)) return undefined;
    return (
      `Request ${id} differs from ${other.request.id} in size, label, placement or relaxLocality, ` +
      'so it needs a priority or an allocationRequestId of its own.'
    );
  }

  add(request: ContainerRequest, remaining = request.count ?? 1): void {
    const open = { request, remaining };
    this.requests.set(request.id, open);
    const key = groupKey(request);
    const places = this.#places.get(key) ?? new Map<string, Place>();
    this.#places.set(key, places);
    for (const location of this.#locationsOf(request)) {
      const place = places.get(location) ?? { count: 0, requests: new Set() };
      places.set(location, place);
      place.count += remaining;
      place.requests.add(open);
    }
  }

  /** Takes containers off a request, and so off its rows on every host and rack. */
  retire(open: OutstandingRequest, containers: number): void {
    open.remaining -= containers;
    if (open.remaining === 0) this.requests.delete(open.request.id);
    const key = groupKey(open.request);
    const places = this.#places.get(key) as Map<string, Place>;
    for (const location of this.#locationsOf(open.request)) {
      const place = places.get(location) as Place;
      place.count -= containers;
      if (open.remaining === 0) place.requests.delete(open);
      if (place.count === 0) places.delete(location);
    }
    if (places.size === 0) this.#places.delete(key);
  }

  /** The request that a grant satisfies: the oldest for its host, else for its rack, else for anywhere. */
  match(container: Container): OutstandingRequest | undefined {
    const places = this.#places.get(groupKey(container));
    if (!places) return undefined;
    // Every request has a row for `*`, so with one row none names a host or a rack.
    const rack = places.size > 1 ? this.rackOf(container.host) : DEFAULT_RACK;
    for (const location of [container.host, rack, ANY_HOST]) {
      for (const open of places.get(location)?.requests ?? []) {
        const { resource, relaxLocality = true, racks } = open.request;
        // Sizes are rounded up, so a smaller grant was made for a request that has since been removed.
        if (container.resource.memory < resource.memory) return undefined;
        if (relaxLocality || location === container.host || racks?.includes(rack)) return open;
      }
    }
    return undefined;
  }

  #locationsOf({ hosts = [], racks = [] }: ContainerRequest): readonly string[] {
    if (hosts.length + racks.length === 0) return ANYWHERE;
    return [...new Set([...hosts, ...racks, ...hosts.map((host) => this.rackOf(host)), ANY_HOST])];
  }
}
