// Picks the containers to take for starved applications. Each is killed when its warning runs out, whatever happens meanwhile.

import { ANY_HOST } from '../../records/ask.ts';
import { minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { atLeastZero, times } from '../common/arithmetic.ts';
import { inOrder, isMaster } from '../common/containers.ts';
import { sum } from '../common/invariants.ts';
import type { Node } from '../common/model.ts';
import { suits } from './offer.ts';
import { nodesAt } from './places.ts';
import { isBelow } from './policies.ts';
import { rerank } from './ranking.ts';
import { appShareOf } from './shares.ts';
import { starvationOf, starvedApps } from './starvation.ts';
import type { FSApp, FSAskTable, FSAttempt, FSContainer, FSState } from './state.ts';

/** The containers that are to go, and how much that takes from each application. */
class Victims {
  readonly containers = new Set<FSContainer>();
  readonly #byApp = new Map<FSApp, Resource>();

  add(container: FSContainer): void {
    this.containers.add(container);
    this.#byApp.set(container.app, plus(this.takenFrom(container.app), container.resource));
  }

  takenFrom(app: FSApp): Resource {
    return this.#byApp.get(app) ?? NO_RESOURCE;
  }
}

/** No application is taken below its own fair share. */
function mayTake(state: FSState, container: FSContainer, alreadyTaken: Resource): boolean {
  const { app, resource } = container;
  const { config, fair } = app.queue;
  const { amPreemption, amPreemptionByQueue } = state.fair;
  if (config.preemptionDisabled || (isMaster(container) && !(amPreemptionByQueue[config.path] ?? amPreemption)))
    return false;
  return !isBelow(state, fair.policy, minus(app.allocated, plus(alreadyTaken, resource)), appShareOf(state, app));
}

/** What must go for one container of this size to fit on the node: the newest first, and ApplicationMasters last. */
function victimsOn(state: FSState, node: Node, size: Resource, chosen: Victims): FSContainer[] | undefined {
  const others = (inOrder(node.containers) as FSContainer[]).filter(
    (each) => !each.reservedFor && !chosen.containers.has(each),
  );
  const promised = sum([
    ...(state.preemptedFor.get(node.info.id) ?? []),
    ...(node.reservation ? [node.reservation] : []),
  ]);
  let room = atLeastZero(minus(node.free, promised));
  const here = new Victims();
  for (const container of [...others.filter((each) => !isMaster(each)).reverse(), ...others.filter(isMaster)]) {
    if (mayTake(state, container, plus(chosen.takenFrom(container.app), here.takenFrom(container.app)))) {
      here.add(container);
      room = plus(room, container.resource);
    }
    if (state.math.fits(size, room)) return [...here.containers];
  }
  return undefined;
}

const mastersAmong = (containers: readonly FSContainer[]): number => containers.filter(isMaster).length;

/** The first node on which it costs the fewest ApplicationMasters. One that cannot serve now cannot later in the round. */
function cheapestVictims(state: FSState, nodes: Set<Node>, size: Resource, chosen: Victims): FSContainer[] | undefined {
  let best: FSContainer[] | undefined;
  for (const node of nodes) {
    const victims = victimsOn(state, node, size, chosen);
    if (!victims) nodes.delete(node);
    else if (!best || mastersAmong(victims) < mastersAmong(best)) best = victims;
    if (best && mastersAmong(best) === 0) break;
  }
  return best;
}

function promise(state: FSState, { id }: FSAttempt, node: Node, resource: Resource): void {
  const owed = state.preemptedFor.get(node.info.id) ?? [];
  const at = owed.findIndex(({ attemptId }) => attemptId === id);
  if (at < 0) owed.push({ attemptId: id, resource });
  else owed[at] = { attemptId: id, resource: plus(owed[at]?.resource ?? NO_RESOURCE, resource) };
  state.preemptedFor.set(node.info.id, owed);
  state.revision++;
}

function preemptForAsk(state: FSState, table: FSAskTable, count: number, chosen: Victims): void {
  const nodes = new Set(nodesAt(state, ANY_HOST).filter((node) => !node.draining && suits(state, table, node)));
  for (let made = 0; made < count; made++) {
    const victims = cheapestVictims(state, nodes, table.resource, chosen) ?? [];
    const [first] = victims;
    if (!first) return;
    for (const victim of victims) chosen.add(victim);
    promise(state, table.attempt, first.node, sum(victims));
  }
}

export function chooseVictims(state: FSState): Iterable<FSContainer> {
  rerank(state);
  const chosen = new Victims();
  for (const container of state.warned) chosen.add(container as FSContainer);
  for (const app of starvedApps(state)) {
    let lacking = starvationOf(app);
    for (const table of app.attempt?.asking.items ?? []) {
      const count = Math.min(table.count, Math.floor(lacking.memory / table.resource.memory));
      if (count > 0) preemptForAsk(state, table, count, chosen);
      lacking = atLeastZero(minus(lacking, times(table.resource, count)));
    }
  }
  return chosen.containers;
}
