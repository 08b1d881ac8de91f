import { type ApplicationId, type AttemptId, attemptOfContainer, type NodeId } from '../../records/ids.ts';
import type { Message } from '../../runtime/effects.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { MONITOR, type Sighting } from '../../runtime/monitor.ts';
import { type SystemView, serviceAt } from '../../runtime/view.ts';
import { type History, noteBreach } from './history.ts';

/** Reads messages of one type that arrive at some addresses. */
export interface Watcher {
  readonly type: string;
  readonly at: RegExp;
  see(history: History, message: Message, sighting: Sighting, now: number): void;
}

type Readers<Seen extends Message> = {
  readonly [Type in Seen['type']]?: (
    history: History,
    message: Seen & { type: Type },
    sighting: Sighting,
    now: number,
  ) => void;
};

export const watch = <Seen extends Message>(at: RegExp, readers: Readers<Seen>): Watcher[] =>
  Object.entries(readers).map(([type, see]) => ({ type, at, see: see as Watcher['see'] }));

/** The places where the protocols can be watched. A pattern's group is the id of the node, application or attempt. */
export const AT = {
  anywhere: /^/,
  outside: /^(?!(rm|nm|rm-launcher)\/)/,
  store: /^rm-store$/,
  apps: /^rm\/apps$/,
  app: /^rm\/apps\/(\w+)$/,
  attempt: /^rm\/apps\/\w+\/(\w+)$/,
  amService: /^rm\/am-service$/,
  scheduler: /^rm\/scheduler$/,
  nodes: /^rm\/nodes$/,
  rmNode: /^rm\/nodes\/([^/]+)$/,
  node: /^nm\/([^/]+)$/,
  statusUpdater: /^nm\/([^/]+)\/status-updater$/,
  launcher: /^nm\/([^/]+)\/launcher$/,
  localizer: /^nm\/([^/]+)\/localizer$/,
  tracker: /^nm\/([^/]+)\/tracker$/,
  application: /^nm\/([^/]+)\/application_\w+$/,
  /** An AMRM client is its master's child, or else the whole of an unmanaged master. */
  amrmClient: /^((rm\/apps\/\w+\/\w+\/master|rm-launcher\/\w+)(\/amrm)?|nm\/[^/]+\/launcher\/\w+\/amrm)$/,
};

export const isInCluster = (address: string): boolean => !AT.outside.test(address);

export const idAt = (place: RegExp, address: string): string => place.exec(address)?.[1] ?? '';

export const nodeAt = (address: string): NodeId => address.split('/')[1] ?? '';

/** Undefined unless the address is an AMRM client's. */
export function attemptOfClient(address: string): AttemptId | undefined {
  const [id] = (AT.amrmClient.test(address) && /(appattempt|container)_\w+/.exec(address)) || [];
  return id?.startsWith('container') ? attemptOfContainer(id) : id;
}

export const historyIn = (view: SystemView): History | undefined => serviceAt<History>(view, MONITOR);

export interface AlwaysClause {
  readonly invariant: Invariant;
  breach(history: History, applicationId: ApplicationId, detail: string): void;
}

/** A promise that one message or port request can break. The watcher that sees it broken says so. */
export const always = (name: string, says: string): AlwaysClause => ({
  invariant: {
    name,
    says,
    holds: 'always',
    reads: [MONITOR],
    check: (view) => historyIn(view)?.breaches.flatMap((each) => (each.invariant === name ? each.detail : [])) ?? [],
  },
  breach: (history, applicationId, detail) => noteBreach(history, applicationId, name, detail),
});

/** What the open port requests show of a system at rest. */
export interface Rest {
  /** Whether the actor at this address has a timer set, and so goes on calling. */
  isCalling(address: string): boolean;
  /** Whether the node heartbeats, to a ResourceManager that is there. */
  isHeard(node: NodeId): boolean;
  /** Whether the node waits for a download or a directory. */
  isBusy(node: NodeId): boolean;
}

/** A promise that something happens in the end. */
export const eventually = (
  name: string,
  says: string,
  check: (history: History, rest: Rest) => Iterable<string>,
): Invariant => ({
  name,
  says,
  holds: 'settled',
  reads: [MONITOR, 'requests'],
  check(view) {
    const history = historyIn(view);
    if (!history) return [];
    const owners = (...ports: string[]) =>
      view.requests().flatMap(({ owner, request }) => (ports.includes(request.port) ? owner : []));
    const [calling, busy] = [new Set(owners('timer')), new Set(owners('download', 'directory', 'delete').map(nodeAt))];
    return check(history, {
      isCalling: (address) => calling.has(address),
      isHeard: (node) => !history.resourceManagerDown && calling.has(`nm/${node}/status-updater`),
      isBusy: (node) => busy.has(node),
    });
  },
});

/** One part of the specification. */
export interface Section {
  readonly watchers: readonly Watcher[];
  readonly invariants: readonly Invariant[];
}
