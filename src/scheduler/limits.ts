import { NO_LABEL, partitionOf } from '../records/queue-config.ts';
import { combine, minus, NO_RESOURCE, plus, type Resource } from '../records/resource.ts';
import { atLeastZero, float, smallerOfEach, times } from './arithmetic.ts';
import { usageOf } from './books.ts';
import { accountOf, measure, measuredAccount } from './queues.ts';
import type { Account, App, Queue, SchedulerState, User } from './state.ts';

/** The most that a queue may use just now. */
export interface QueueLimit {
  readonly amount: Resource;
  /** The account whose maximum this comes from: the queue's own, or one above. Root's is the whole partition. */
  readonly setBy: Account;
  /** A queue ahead in line whose next container does not fit, and for which room is being kept. */
  readonly keptFor?: Account | undefined;
}

export const rootLimit = (root: Account): QueueLimit => ({ amount: root.partition.total, setBy: root });

/** A child may have what it has and what is left of its parent's limit, up to its own maximum. */
export function childLimit({ math, total }: SchedulerState, child: Account, ofParent: QueueLimit): QueueLimit {
  const left = minus(ofParent.amount, child.parent?.used ?? NO_RESOURCE);
  const amount = math.roundDown(plus(left, child.used));
  const { maximum } = child.capacity;
  if (math.compare(maximum, amount, total) < 0) return { amount: maximum, setBy: child };
  return { amount, setBy: ofParent.setBy, keptFor: ofParent.keptFor };
}

export const queueLimit = (state: SchedulerState, account: Account): QueueLimit =>
  account.parent ? childLimit(state, account, queueLimit(state, account.parent)) : rootLimit(account);

/** Whether a queue is under its limit, or would be without reservations that could be traded. */
export function isUnderLimit(state: SchedulerState, account: Account, limit: QueueLimit, tradable: Resource): boolean {
  const { math, total, config } = state;
  if (math.compare(account.used, limit.amount, total) < 0) return true;
  return config.reservationsContinueLooking && math.compare(minus(account.used, tradable), limit.amount, total) < 0;
}

/** Limits are compared by their dominant type alone, so each other type is checked before a container is made. */
export function firstOverMaximum({ math }: SchedulerState, leaf: Account, more: Resource): Account | undefined {
  if (math.calculator === 'default') return undefined;
  for (let account: Account | undefined = leaf; account; account = account.parent) {
    if (!math.fits(plus(account.used, more), account.capacity.maximum)) return account;
  }
  return undefined;
}

export function overdrawnAccounts(state: SchedulerState): Account[] {
  if (state.claims.size === 0) return [];
  for (const partition of state.partitions.values()) measure(state, partition);
  const accounts = [...state.queues.values()].flatMap((queue) => [...queue.accounts.values()]);
  return accounts.filter(({ used, capacity }) => !state.math.fits(used, capacity.maximum));
}

/** Call it after a change that may have lowered a maximum. */
export function noteOverdraft(state: SchedulerState): void {
  state.overdrawn = overdrawnAccounts(state).length > 0;
}

/** What each user of a leaf may hold. One who is not yet above it may still take one more container. */
export interface UserLimit {
  /** For a user of weight 1. */
  readonly amount: Resource;
  readonly setBy: 'user-limit-factor' | 'minimum-user-limit-percent' | 'maximum-capacity';
}

/** With several resource types, each user counts for their dominant share of the whole partition. */
function consumed({ math }: SchedulerState, account: Account): Resource {
  if (math.calculator === 'default') return math.roundUp(account.used);
  const { total } = account.partition;
  let shares = 0;
  for (const { used } of account.usage.values()) shares += float(math.share(used, total));
  return math.roundUp(math.scale(total, float(shares)));
}

const dividedUp = (resource: Resource, parts: number): Resource =>
  combine(resource, NO_RESOURCE, (amount) => (parts ? Math.ceil(float(amount / parts)) : 0));

export function userLimit(state: SchedulerState, account: Account): UserLimit {
  const { math } = state;
  const { queue, capacity } = account;
  const { total } = account.partition;
  const { userLimitFactor, minimumUserLimitPercent } = queue.config;
  const guaranteed = math.greater(capacity.guaranteed, math.step, total);
  const inUse = consumed(state, account);
  const current = math.compare(inUse, guaranteed, total) < 0 ? guaranteed : plus(inUse, math.step);
  const equalPart = dividedUp(plus(account.usedByCompetitors, math.step), queue.competingWeight);
  const leastPart =
    minimumUserLimitPercent === 100 ? current : dividedUp(times(current, float(minimumUserLimitPercent)), 100);
  const part = math.greater(equalPart, leastPart, total);
  const unbounded = userLimitFactor === -1 || !math.isSome(capacity.guaranteed);
  const most = unbounded ? math.roundDown(capacity.maximum) : times(guaranteed, float(userLimitFactor));
  if (math.compare(part, most, total) < 0) return { amount: math.roundUp(part), setBy: 'minimum-user-limit-percent' };
  return { amount: math.roundUp(most), setBy: unbounded ? 'maximum-capacity' : 'user-limit-factor' };
}

export const limitFor = ({ math }: SchedulerState, { amount }: UserLimit, { weight }: User): Resource =>
  weight === 1 ? amount : math.roundDown(times(amount, float(weight)));

const amShareOf = ({ queue, partition }: Account): number => float(partitionOf(queue.config, partition.label).amShare);

/** What ApplicationMasters may hold of a leaf. On unlabelled nodes it grows with what the leaf could borrow. */
export function masterLimit(state: SchedulerState, account: Account): Resource {
  const { math } = state;
  const { guaranteed } = account.capacity;
  const reach = account.partition.label === NO_LABEL ? math.roundDown(queueLimit(state, account).amount) : NO_RESOURCE;
  return math.roundUp(math.scale(math.fits(guaranteed, reach) ? reach : guaranteed, amShareOf(account)));
}

/** The users among whom a leaf's AM limit is divided: those who compete, and those who have yet to start. */
export function usersSharingMasters(queue: Queue): number {
  if (queue.config.minimumUserLimitPercent >= 100) return 1;
  const starting = [...queue.users.values()].filter((user) => user.inactiveApps > 0 && user.activeApps === 0);
  return Math.max(1, queue.competingUsers + starting.length);
}

/** What one user's ApplicationMasters may hold, before the leaf's own AM limit is applied. */
export function userMasterLimit({ math }: SchedulerState, account: Account, user: User, users: number): Resource {
  const { minimumUserLimitPercent, userLimitFactor } = account.queue.config;
  const part = Math.min(1, float(float(Math.max(minimumUserLimitPercent / 100, 1 / users)) * float(user.weight)));
  const share = amShareOf(account);
  const factor = userLimitFactor === -1 ? share : float(float(share * part) * float(userLimitFactor));
  return math.roundUp(math.scale(account.capacity.guaranteed, factor));
}

/** What a user could still take of a leaf before reaching the user limit. */
export const userHeadroom = (state: SchedulerState, account: Account, user: User): Resource =>
  atLeastZero(minus(limitFor(state, userLimit(state, account), user), usageOf(account, user).used));

export const defaultLabelOf = ({ submission, queue }: Pick<App, 'submission' | 'queue'>): string =>
  submission.label ?? queue.config.defaultLabel;

/** What an application could still get on the partitions where it asks, as its AM is told. */
export function headroomOf(state: SchedulerState, app: App): Resource {
  const { math } = state;
  const asked = [...(app.attempt?.askingIn.keys() ?? [])].map(({ partition }) => partition.label);
  let headroom = NO_RESOURCE;
  for (const label of asked.length > 0 ? asked : [defaultLabelOf(app)]) {
    const account = measuredAccount(state, app.queue, label);
    const { total } = account.partition;
    const limit = label === NO_LABEL ? queueLimit(state, account).amount : account.capacity.maximum;
    const inQueue = atLeastZero(minus(limit, account.used));
    const allowed = math.roundDown(smallerOfEach(userHeadroom(state, account, app.user), inQueue));
    const unused = minus(total, accountOf(state.root, account.partition).used);
    headroom = plus(headroom, atLeastZero(math.lesser(unused, allowed, total)));
  }
  return headroom;
}
