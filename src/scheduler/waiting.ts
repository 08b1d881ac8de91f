// Finds what holds each ask back, by making the scheduler's own offer with a witness.
import type { ApplicationId } from '../records/ids.ts';
import type { WaitingReason } from '../records/waiting.ts';
import { masterObstacle, parallelObstacle } from './activation.ts';
import { usersSharingMasters } from './limits.ts';
import { newOffer } from './matching.ts';
import type { Obstacle } from './obstacles.ts';
import { propose } from './offer.ts';
import { isOpen, OpenNodes } from './open-nodes.ts';
import { explain } from './reasons.ts';
import type { Account, App, AskTable, Partition, SchedulerState } from './state.ts';

type Testimony = Map<Account | App | AskTable, Obstacle>;

/** A report on a thousand applications makes one offer, not a thousand. */
const remembered = new WeakMap<Partition, { readonly revision: number; readonly testimony: Testimony }>();

function testimonyOn(state: SchedulerState, partition: Partition): Testimony {
  const known = remembered.get(partition);
  if (known?.revision === state.revision) return known.testimony;
  const { math } = state;
  const testimony: Testimony = new Map();
  const open =
    partition.open ??
    new OpenNodes(
      math,
      [...partition.nodes].filter((node) => isOpen(math, node)),
    );
  const witness = (subject: Account | App | AskTable, obstacle: Obstacle) => void testimony.set(subject, obstacle);
  propose(newOffer(state, partition, open, { dry: true, witness }));
  remembered.set(partition, { revision: state.revision, testimony });
  return testimony;
}

function obstacleTo(state: SchedulerState, table: AskTable): Obstacle {
  const { partition } = table.account;
  if (partition.nodes.size === 0) return { kind: 'nodes' };
  const testimony = testimonyOn(state, partition);
  let obstacle = testimony.get(table) ?? testimony.get(table.attempt.app);
  for (let account: Account | undefined = table.account; account; account = account.parent) {
    obstacle ??= testimony.get(account);
  }
  return obstacle ?? { kind: 'nodes' };
}

function askReason(state: SchedulerState, table: AskTable): WaitingReason {
  const { attempt, reservations, count, resource } = table;
  const because = (obstacle: Obstacle) => explain(state, attempt.app, obstacle, table);
  if (reservations.length >= count) {
    // Reservations are within the limits already. A limit matters only if it keeps the ask from room elsewhere.
    const ofNodes = because({ kind: 'nodes' });
    const isRoomElsewhere = ofNodes.limit === 'heartbeat' || ofNodes.limit === 'locality-delay';
    if (!isRoomElsewhere || reservations.some(({ node }) => state.math.fits(resource, node.free))) return ofNodes;
  }
  return because(obstacleTo(state, table));
}

/** One reason if the application has yet to start, or else one for each ask that it has open. Empty if none waits. */
export function whyWaiting(state: SchedulerState, id: ApplicationId): WaitingReason[] {
  const app = state.apps.get(id);
  const attempt = app?.attempt;
  if (!app || !attempt) return [];
  if (attempt.stage === 'active') return attempt.asking.items.map((table) => askReason(state, table));
  const obstacle =
    attempt.stage === 'held'
      ? parallelObstacle(state, app)
      : masterObstacle(state, app, usersSharingMasters(app.queue));
  return [explain(state, app, obstacle ?? { kind: 'activation' })];
}
