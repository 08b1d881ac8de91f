// The totals and orders that follow from claims and asks. Nothing else writes to them.
import { minus, NO_RESOURCE, plus, type Resource } from '../records/resource.ts';
import { float, times } from './arithmetic.ts';
import { utilizationOf } from './queues.ts';
import type { Account, App, Attempt, Claim, Node, SchedulerState, User, UserUsage } from './state.ts';

export type Sign = 1 | -1;

export const shifted = (total: Resource, amount: Resource, sign: Sign): Resource =>
  sign > 0 ? plus(total, amount) : minus(total, amount);

export function usageOf(account: Account, user: User): UserUsage {
  let usage = account.usage.get(user);
  if (!usage) {
    usage = { used: NO_RESOURCE, usedByMasters: NO_RESOURCE };
    account.usage.set(user, usage);
  }
  return usage;
}

/** What an application still asks for: in one account, or in all. */
export function pendingOf(app: App, account?: Account): Resource {
  let pending = NO_RESOURCE;
  for (const table of app.attempt?.asking.items ?? []) {
    if (!account || table.account === account) pending = plus(pending, times(table.resource, table.count));
  }
  return pending;
}

/** What an application has reserved in one account. Giving it up would make no room in any other. */
export function reservedOf(app: App, account: Account): Resource {
  if (app.reserved.memory === 0 || app.queue.accounts.size === 1) return app.reserved;
  let reserved = NO_RESOURCE;
  for (const table of app.attempt?.asking.items ?? []) {
    if (table.account === account) reserved = plus(reserved, times(table.resource, table.reservations.length));
  }
  return reserved;
}

/** Makes a change that may alter the node's free space, or whether it is open. */
export function changeNode(state: SchedulerState, node: Node, change: Partial<Node>): void {
  node.partition.open?.takeOut(node);
  Object.assign(node, change);
  node.partition.open?.putBack(node);
  state.revision++;
}

/** Enters a claim in the books of its node, application, user and queues, or takes it out. */
export function book(state: SchedulerState, claim: Claim, sign: Sign): void {
  const { app, account, node, resource } = claim;
  if (claim.reservedFor) {
    changeNode(state, node, { reservation: sign > 0 ? claim : undefined });
    if (sign > 0) node.partition.reservedNodes.add(node);
    else node.partition.reservedNodes.delete(node);
    app.reserved = shifted(app.reserved, resource, sign);
  } else {
    changeNode(state, node, { free: shifted(node.free, resource, sign > 0 ? -1 : 1) });
    app.allocated = shifted(app.allocated, resource, sign);
    rerank(app);
  }
  const usage = usageOf(account, app.user);
  usage.used = shifted(usage.used, resource, sign);
  if (app.user.competingApps > 0) account.usedByCompetitors = shifted(account.usedByCompetitors, resource, sign);
  for (let each: Account | undefined = account; each; each = each.parent) {
    const contends = isContender(each);
    if (contends) each.parent?.contenders.delete(each);
    each.used = shifted(each.used, resource, sign);
    if (claim.reservedFor) each.reserved = shifted(each.reserved, resource, sign);
    each.utilization = utilizationOf(state, each);
    if (contends) each.parent?.contenders.add(each);
  }
}

export const isContender = (account: Account): boolean => account.askers.size + account.contenders.size > 0;

/** Puts an active application among those whom an offer reaches, or takes it out. */
export function listAsker(account: Account, app: App, sign: Sign): void {
  if (sign > 0) account.askers.add(app);
  else account.askers.delete(app);
  for (let each = account; each.parent; each = each.parent) {
    if (isContender(each)) each.parent.contenders.add(each);
    else each.parent.contenders.delete(each);
  }
}

/** Makes a change that may move an active application in the order of service. */
export function reorder(app: App, change: Partial<App>): void {
  const lists = [];
  if (app.attempt?.stage === 'active') {
    lists.push(app.queue.active);
    for (const account of app.attempt.askingIn.keys()) lists.push(account.askers);
  }
  for (const list of lists) list.delete(app);
  Object.assign(app, change);
  for (const list of lists) list.add(app);
}

/** Fair ordering goes by memory in use. A size-based weight favours applications that want much. */
export function rerank(app: App): void {
  const { ordering, sizeBasedWeight } = app.queue.config;
  if (ordering !== 'fair') return;
  const { memory } = app.allocated;
  const weight = sizeBasedWeight && memory > 0 ? Math.log2(1 + memory + pendingOf(app).memory) : 1;
  if (memory / weight !== app.magnitude) reorder(app, { magnitude: memory / weight });
}

/** Says whether an attempt counts its user among those who share the queue. */
export function setCompeting(attempt: Attempt, competes: boolean): void {
  if (attempt.competes === competes) return;
  attempt.competes = competes;
  const { user, queue } = attempt.app;
  const sign = competes ? 1 : -1;
  user.competingApps += sign;
  if (user.competingApps !== (competes ? 1 : 0)) return;
  for (const account of queue.accounts.values()) {
    account.usedByCompetitors = shifted(account.usedByCompetitors, usageOf(account, user).used, sign);
  }
  // Summed afresh, since a running sum of fractions would depend on the order of arrivals.
  queue.competingUsers += sign;
  let weight = queue.competingUsers;
  for (const name of Object.keys(queue.config.userWeights)) {
    const weighted = queue.users.get(name);
    if (weighted?.competingApps) weight += weighted.weight - 1;
  }
  queue.competingWeight = float(weight);
}
