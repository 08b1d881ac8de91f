// Carries an offer of space down the queue tree to the first ask that can use it. It books nothing.
import { minus, NO_RESOURCE, plus, type Resource } from '../records/resource.ts';
import { isContender, reservedOf, usageOf } from './books.ts';
import {
  childLimit,
  firstOverMaximum,
  isUnderLimit,
  limitFor,
  type QueueLimit,
  rootLimit,
  type UserLimit,
  userLimit,
} from './limits.ts';
import { matchNode, type Offer, type Proposal, type Terms } from './matching.ts';
import type { Obstacle } from './obstacles.ts';
import { accountOf, measure } from './queues.ts';
import { mayClaimAnother } from './starvation.ts';
import type { Account, App, AskTable, Attempt } from './state.ts';

/** A queue's next container is too large for its limit. What it has left is kept from the queues behind it. */
interface Blocked {
  readonly kind: 'blocked';
  readonly room: Resource;
  readonly account: Account;
}

type Answer = Proposal | Blocked | undefined;

/** A leaf's limits, as they stand during one offer. */
interface Leaf {
  readonly account: Account;
  readonly limit: QueueLimit;
  readonly headroom: Resource;
  readonly perUser: UserLimit;
}

export function propose(offer: Offer): Proposal | undefined {
  const { state, partition } = offer;
  const root = accountOf(state.root, partition);
  if (!isContender(root) || (partition.stalledAt === state.revision && !offer.witness)) return undefined;
  measure(state, partition);
  const answer = offerToQueue(offer, root, rootLimit(root));
  if (!offer.reachedNodes) partition.stalledAt = state.revision;
  return answer?.kind === 'blocked' ? undefined : answer;
}

const offerToQueue = (offer: Offer, account: Account, limit: QueueLimit): Answer =>
  account.askers.size > 0 ? offerToLeaf(offer, account, limit) : offerToParent(offer, account, limit);

function offerToParent(offer: Offer, account: Account, limit: QueueLimit): Answer {
  const { state } = offer;
  if (!isUnderLimit(state, account, limit, account.reserved)) {
    offer.witness?.(account, { kind: 'queue-limit', account, limit });
    return undefined;
  }
  let blocked: Blocked | undefined;
  let left = limit;
  for (const child of account.contenders.items) {
    const answer = offerToQueue(offer, child, childLimit(state, child, left));
    if (!answer) continue;
    if (answer.kind !== 'blocked') return answer;
    const room = plus(blocked?.room ?? NO_RESOURCE, state.math.greater(answer.room, NO_RESOURCE, state.total));
    blocked = { kind: 'blocked', room, account: blocked?.account ?? answer.account };
    if (state.math.isSome(room)) left = { ...limit, amount: minus(limit.amount, room), keptFor: blocked.account };
  }
  return blocked;
}

function offerToLeaf(offer: Offer, account: Account, limit: QueueLimit): Answer {
  const { state } = offer;
  // At its limit, a leaf serves only the applications at the very head of the line that have a reservation to trade.
  const atLimit = !isUnderLimit(state, account, limit, NO_RESOURCE);
  let leaf: Leaf | undefined;
  for (const app of (atLimit ? account.queue.active : account.askers).items) {
    if (atLimit && !isUnderLimit(state, account, limit, reservedOf(app, account))) break;
    if (!app.attempt?.askingIn.has(account)) continue;
    leaf ??= { account, limit, headroom: minus(limit.amount, account.used), perUser: userLimit(state, account) };
    const answer = offerToAttempt(offer, leaf, app.attempt);
    if (answer) return answer;
  }
  if (atLimit) offer.witness?.(account, { kind: 'queue-limit', account, limit });
  return undefined;
}

function overUserLimit({ state }: Offer, { account, perUser }: Leaf, { user }: App) {
  const limit = limitFor(state, perUser, user);
  const { used } = usageOf(account, user);
  if (state.math.compare(used, limit, state.total) <= 0) return undefined;
  const setBy = state.math.compare(used, perUser.amount, state.total) <= 0 ? 'weight' : perUser.setBy;
  return { kind: 'user-limit', account, limit, used, setBy } as const;
}

type OverUserLimit = ReturnType<typeof overUserLimit>;

function offerToAttempt(offer: Offer, leaf: Leaf, attempt: Attempt): Answer {
  const { state, witness } = offer;
  const { math, total } = state;
  const { account, limit, headroom } = leaf;
  const { app } = attempt;
  const trades = state.config.reservationsContinueLooking;
  const tradable = trades ? reservedOf(app, account) : NO_RESOURCE;
  const over = overUserLimit(offer, leaf, app);
  if (over && math.compare(minus(over.used, tradable), over.limit, total) > 0) {
    witness?.(app, over);
    return undefined;
  }
  for (const table of attempt.asking.items) {
    if (table.account !== account) continue;
    if (!trades && !mayClaimAnother(state, table)) {
      witness?.(table, { kind: 'tied-to-reservations' });
      continue;
    }
    if (!math.fits(table.resource, plus(headroom, tradable))) {
      witness?.(table, { kind: 'queue-limit', account, limit });
      witness?.(account, { kind: 'behind', ahead: table });
      return { kind: 'blocked', room: headroom, account };
    }
    offer.reachedNodes = true;
    const terms = termsFor(offer, leaf, table, over);
    const match = matchNode(offer, table, terms);
    if (typeof match !== 'string' && !witness) return match;
    const placed = typeof match !== 'string' && match.kind === 'allocate';
    witness?.(table, placed ? { kind: 'heartbeat' } : (terms.obstacle ?? { kind: 'nodes' }));
    if (match !== 'next-application') continue;
    witness?.(app, { kind: 'behind', ahead: table });
    break;
  }
  return undefined;
}

const FREE_HAND: Terms = { mayAllocate: true, mayReserve: true };

const barredBy = (obstacle: Obstacle): Terms => ({ mayAllocate: false, mayReserve: false, obstacle });

/** What the limits let an ask do on any node. Past one of them, it can only swap a reservation for a container. */
function termsFor({ state }: Offer, leaf: Leaf, table: AskTable, over: OverUserLimit): Terms {
  const { math, total } = state;
  const { account, limit, headroom } = leaf;
  const { resource } = table;
  const fitsQueue = math.fits(resource, headroom);
  if (!over && fitsQueue && mayClaimAnother(state, table)) {
    const full = firstOverMaximum(state, account, resource);
    if (!full) return FREE_HAND;
    return barredBy({ kind: 'queue-limit', account: full, limit: { amount: full.capacity.maximum, setBy: full } });
  }
  const excess = math.greater(minus(resource, headroom), over ? minus(over.used, over.limit) : NO_RESOURCE, total);
  const [traded] = table.reservations;
  if (traded && math.fits(excess, resource)) return { mayAllocate: true, mayReserve: false, traded };
  return barredBy(over ?? { kind: 'queue-limit', account, limit });
}
