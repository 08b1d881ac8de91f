// One round of Hadoop's ProportionalCapacityPreemptionPolicy: choose victims, warn them, and kill those warned before.
import { minus, NO_RESOURCE, plus, type Resource } from '../records/resource.ts';
import { float, smallerOfEach, times } from './arithmetic.ts';
import { containerOf, inOrder, isMaster, notify, preempt } from './claims.ts';
import { excessesOn } from './ideal-shares.ts';
import { byId, byUrgency } from './ordering.ts';
import { partitionsInOrder } from './queues.ts';
import type { Account, Claim, SchedulerState, Step } from './state.ts';

/** Reservations, then the least urgent, then the newest. */
const byExpendability = (a: Claim, b: Claim): number =>
  Number(!a.reservedFor) - Number(!b.reservedFor) || byUrgency(containerOf(b), containerOf(a)) || byId(b, a);

/** A leaf's claims in the order in which they are taken: the last served application first, and AMs last of all. */
function* candidatesIn({ math, total }: SchedulerState, account: Account, chosen: ReadonlySet<Claim>) {
  const masters: Claim[] = [];
  for (const app of account.queue.active.items.toReversed()) {
    for (const claim of [...app.claims].filter((each) => each.account === account).sort(byExpendability)) {
      if (isMaster(claim) && !claim.reservedFor) masters.push(claim);
      else yield claim;
    }
  }
  // AMs that fit in the AM share of the guarantee are safe.
  const safe = times(account.capacity.guaranteed, float(account.queue.config.amShare));
  let held = masters.reduce((all, { resource }) => plus(all, resource), NO_RESOURCE);
  for (const master of masters) {
    if (math.compare(held, safe, total) <= 0) return;
    yield master;
    if (chosen.has(master)) held = minus(held, master.resource);
  }
}

/** How much to take from a leaf in this round. */
function toObtainFrom({ math, total, config }: SchedulerState, account: Account, excess: Resource): Resource {
  const { maxIgnoredOverCapacity, naturalTerminationFactor } = config.preemption;
  const tolerated = times(account.capacity.guaranteed, 1 + maxIgnoredOverCapacity);
  if (account.queue.config.preemptionDisabled || math.compare(account.used, tolerated, total) <= 0) return NO_RESOURCE;
  return math.scale(excess, naturalTerminationFactor);
}

export function chooseVictims(state: SchedulerState): Set<Claim> {
  const { math, total } = state;
  const chosen = new Set<Claim>();
  const perRound = times(total, float(state.config.preemption.totalPerRound));
  let allowed = perRound;
  for (const partition of partitionsInOrder(state)) {
    for (const [account, excess] of excessesOn(state, partition, perRound)) {
      let wanted = toObtainFrom(state, account, excess);
      if (!math.isSome(wanted)) continue;
      for (const claim of candidatesIn(state, account, chosen)) {
        const helps = math.isSome(smallerOfEach(wanted, claim.resource));
        const isTaken = helps && math.fits(claim.resource, allowed);
        // A reservation goes even when it is too large to count against this round.
        if (isTaken || claim.reservedFor) chosen.add(claim);
        if (!isTaken) continue;
        wanted = minus(wanted, claim.resource);
        allowed = minus(allowed, claim.resource);
        if (!math.isSome(wanted)) break;
      }
    }
  }
  return chosen;
}

/** A warning's age is counted in rounds, so that it also runs out where the clock stands still. */
export function preemptionRound(step: Step): void {
  const { state } = step;
  const { enabled, observeOnly, intervalMs, waitBeforeKillMs } = state.config.preemption;
  if (!enabled) return;
  for (const { warning } of state.warned) if (warning) warning.rounds++;
  const ageOf = ({ warning }: Claim): number => (warning?.rounds ?? 0) * intervalMs;
  for (const claim of observeOnly ? [] : inOrder(chooseVictims(state))) {
    if (!state.claims.has(claim.id)) continue;
    if (claim.reservedFor || (claim.warning && ageOf(claim) >= waitBeforeKillMs)) preempt(step, claim);
    else if (!claim.warning) {
      claim.warning = { rounds: 0, told: false };
      state.warned.add(claim);
      if (claim.app.attempt) notify(step, claim.app.attempt);
    }
  }
  for (const claim of state.warned) {
    if (ageOf(claim) <= 2 * waitBeforeKillMs) continue;
    claim.warning = undefined;
    state.warned.delete(claim);
  }
}
