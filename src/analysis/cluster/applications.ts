// A snapshot's applications, each with what it holds and asks for, and with what the answers do not tell of it.

import { DIAGNOSTICS, type OpenSnapshot } from '../../hadoop/answers/snapshot.ts';
import { ANY_NUMBER, flagIn, type ListedQueue, labelIn, listIn, resourceIn } from '../../hadoop/answers/values.ts';
import type { Fields } from '../../hadoop/traces/fields.ts';
import { APP_STATES } from '../../records/application.ts';
import { ANY_HOST, type Ask } from '../../records/ask.ts';
import type { ReportedApplication } from '../../records/cluster-state.ts';
import { type ApplicationId, byAge, isApplicationId, type NodeId } from '../../records/ids.ts';
import { NO_LABEL } from '../../records/queue-config.ts';
import type { Resource } from '../../records/resource.ts';
import { parseConstraint } from './constraint.ts';

export interface ListedApplication {
  readonly id: ApplicationId;
  readonly name: string;
  readonly user: string;
  readonly queue: string;
  readonly state: string;
}

/** One that is in the scheduler. */
export interface LiveApplication
  extends ListedApplication,
    Pick<ReportedApplication, 'priority' | 'stage' | 'asksForMaster' | 'asks' | 'blacklist' | 'reserved'> {
  readonly isManaged: boolean;
  /** Whether the user who asked may not view it. */
  readonly isHidden: boolean;
  /** Absent where only its queue's total is known. */
  master: Resource | undefined;
  readonly masterLabel: string;
  readonly masterNode: NodeId | undefined;
  /** By label, without reservations. Absent where only its queue's total is known. */
  used: ReadonlyMap<string, Resource> | undefined;
  readonly containers: number;
  /** Whether the Fair Scheduler says that `maxAMShare` holds it. */
  readonly isOverMasterLimit: boolean;
  readonly lacks: string[];
}

const LACKS = {
  hidden: 'its asks are shown only to its owner, and to those who may view it or administer its queue',
  blacklist: 'its blacklist was not asked for, so none is assumed; name it to `yarnlet why --connect` for that',
  namespace: "whose containers its placement constraint counts is not told, so everyone's do",
  reserved: 'which nodes it has reserved is not told, so they are taken to be the emptiest that it does not fit on',
  masterBlacklist: (nodes: string) => `Hadoop keeps its master off ${nodes}, which yarnlet does not take into account`,
  constraint: (text: string) =>
    `its placement constraint, ${text}, is of a kind that yarnlet does not have, and is left out`,
};

const NOTHING = new Map<string, never>();

/** Hadoop writes `<DEFAULT_PARTITION>` or `<Not set>` for none. */
function labelAt(owner: Fields, key: string): string | undefined {
  const label = owner.optionalText(key);
  return label?.startsWith('<') ? undefined : label;
}

function askOf(request: Fields, customTypes: readonly string[], lacks: string[]): Ask {
  const ask = {
    priority: request.whole('priority', ANY_NUMBER),
    allocationRequestId: request.optionalWhole('allocationRequestId', ANY_NUMBER) ?? 0,
    location: request.optionalText('resourceName') ?? ANY_HOST,
    resource: resourceIn(request, 'capability', customTypes) ?? request.fail('capability', 'is missing'),
    count: request.whole('numContainers'),
    relaxLocality: flagIn(request, 'relaxLocality') ?? true,
    label: request.has('nodeLabelExpression') ? (labelAt(request, 'nodeLabelExpression') ?? NO_LABEL) : undefined,
  };
  if (request.has('resourceName')) return ask;
  const text = request.optionalText('placementConstraint');
  const constraint = text === undefined ? undefined : parseConstraint(text);
  if (text) lacks.push(constraint ? LACKS.namespace : LACKS.constraint(text));
  return { ...ask, relaxLocality: true, placement: { tags: request.texts('allocationTags'), constraint } };
}

/** The CapacityScheduler tells anyone what an application holds. The Fair Scheduler tells only those who may view it. */
function holdingsOf(app: Fields, customTypes: readonly string[], isHidden: boolean) {
  if (!app.has('resourceInfo')) {
    const amount = (key: string): number => Math.max(0, app.optionalNumber(key, ANY_NUMBER) ?? 0);
    const used = { memory: amount('allocatedMB'), vcores: amount('allocatedVCores') };
    const reserved = amount('reservedMB');
    return {
      used:
        isHidden && app.choice('state', APP_STATES) === 'RUNNING'
          ? undefined
          : new Map(used.memory > 0 ? [[NO_LABEL, used]] : []),
      reserved: reserved > 0 ? new Map([[NO_LABEL, reserved]]) : NOTHING,
    };
  }
  const [used, reserved] = [new Map<string, Resource>(), new Map<string, number>()];
  let master: { resource: Resource; label: string } | undefined;
  let isPending = false;
  for (const usage of listIn(app, 'resourceInfo', 'resourceUsagesByPartition')) {
    const label = labelIn(usage);
    const some = (key: string): Resource | undefined => {
      const amounts = resourceIn(usage, key, customTypes);
      return amounts?.memory ? amounts : undefined;
    };
    const [held, set, ofMaster] = [some('used'), some('reserved'), some('amUsed')];
    if (held) used.set(label, held);
    if (set) reserved.set(label, set.memory);
    if (ofMaster) master = { resource: ofMaster, label };
    isPending ||= isHidden && some('pending') !== undefined;
  }
  return { used, reserved, master, isPending };
}

/** Only the diagnostics tell how far the limits have let an application come. */
function stageOf(diagnostics: string, leaf: Fields, isFair: boolean): LiveApplication['stage'] {
  if (isFair) return DIAGNOSTICS.held.test(diagnostics) ? 'held' : diagnostics ? 'active' : undefined;
  if (DIAGNOSTICS.active.test(diagnostics)) return 'active';
  if (DIAGNOSTICS.inactive.test(diagnostics)) return 'inactive';
  // Of one that `max-parallel-apps` holds they say nothing, and its queue counts it as neither active nor pending.
  const count = (key: string): number => leaf.optionalWhole(key) ?? 0;
  return count('numApplications') > count('numActiveApplications') + count('numPendingApplications')
    ? 'held'
    : undefined;
}

function readLive(app: Fields, listed: ListedApplication, leaf: ListedQueue, snapshot: OpenSnapshot): LiveApplication {
  const { customTypes, isFair } = snapshot.scheduler;
  const lacks: string[] = [];
  const isHidden = !app.optionalNumber('startedTime', ANY_NUMBER);
  const isManaged = !flagIn(app, 'unmanagedApplication');
  const diagnostics = app.optionalText('diagnostics') ?? '';
  const { used, reserved, master, isPending = true } = holdingsOf(app, customTypes, isHidden);
  const holdsNothing = used?.size === 0;
  const asksForMaster = isManaged && holdsNothing && listed.state === 'ACCEPTED';
  let asks = app.objects('resourceRequests').map((request) => askOf(request, customTypes, lacks));
  const masterLabel = master?.label ?? labelAt(app, 'amNodeLabelExpression') ?? NO_LABEL;
  let masterSize = master?.resource;
  if (asksForMaster) {
    const [, memory, vcores] = DIAGNOSTICS.masterSize.exec(diagnostics) ?? [];
    masterSize ??= asks[0]?.resource ?? (memory ? { memory: Number(memory), vcores: Number(vcores) } : undefined);
    // Where the ask is hidden, all that is not known of it is whether it names hosts.
    if (asks.length === 0 && masterSize) {
      const row = { priority: 0, allocationRequestId: 0, location: ANY_HOST, count: 1, relaxLocality: true };
      asks = [{ ...row, resource: masterSize, label: masterLabel }];
    }
  }
  if (isHidden && asks.length === 0 && isPending) lacks.push(LACKS.hidden);
  if (reserved.size > 0) lacks.push(LACKS.reserved);

  const attempts = snapshot.fields.has('attempts') ? snapshot.fields.object('attempts') : undefined;
  const attempt = attempts?.has(listed.id) ? attempts.object(listed.id) : undefined;
  const barred = attempt?.optionalText('nodesBlacklistedBySystem');
  if (barred && asksForMaster) lacks.push(LACKS.masterBlacklist(barred));
  if (!attempt && !asksForMaster && asks.some(({ count }) => count > 0)) lacks.push(LACKS.blacklist);
  const { id, name, user, queue, state } = listed;
  // Spread into so many fields, these would take as long as all the rest.
  return {
    id,
    name,
    user,
    queue,
    state,
    priority: app.optionalWhole('priority', ANY_NUMBER) ?? 0,
    stage: holdsNothing && (asksForMaster || !isManaged) ? stageOf(diagnostics, leaf.fields, isFair) : 'active',
    asksForMaster,
    asks,
    blacklist: attempt?.optionalText('blacklistedNodes')?.split(/,\s*/) ?? [],
    reserved,
    isManaged,
    isHidden,
    master: masterSize,
    masterLabel,
    masterNode: app.optionalText('masterNodeId'),
    used,
    containers: Math.max(0, app.optionalWhole('runningContainers', ANY_NUMBER) ?? 0),
    isOverMasterLimit: DIAGNOSTICS.masterLimit.test(diagnostics),
    lacks,
  };
}

/** Oldest first. `unplaced` are under way in a queue that the scheduler's answer does not have. */
export function readApplications(snapshot: OpenSnapshot) {
  const leaves = snapshot.scheduler.queues.filter(({ children }) => children.length === 0);
  // Before Hadoop 3.3, an application's queue is named by its last part.
  const byName = new Map([
    ...leaves.map((leaf) => [leaf.name, leaf] as const),
    ...leaves.map((leaf) => [leaf.path, leaf] as const),
  ]);
  const listed = new Map<ApplicationId, ListedApplication>();
  const live: LiveApplication[] = [];
  const unplaced: ApplicationId[] = [];
  for (const app of snapshot.fields.object('apps').objects('app')) {
    const [id, queue, state] = [app.text('id'), app.optionalText('queue') ?? '', app.choice('state', APP_STATES)];
    if (!isApplicationId(id)) app.fail('id', "is not an application's id");
    if (listed.has(id)) app.fail('id', 'is that of an earlier application');
    const leaf = byName.get(queue);
    const facts = {
      id,
      name: app.optionalText('name') ?? '',
      user: app.text('user'),
      queue: leaf?.path ?? queue,
      state,
    };
    listed.set(id, facts);
    if (state !== 'ACCEPTED' && state !== 'RUNNING') continue;
    if (leaf) live.push(readLive(app, facts, leaf, snapshot));
    else unplaced.push(id);
  }
  return { listed, live: live.sort((a, b) => byAge(a.id, b.id)), unplaced };
}
