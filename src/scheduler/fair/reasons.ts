// Finds what holds each ask back, and names the element of the allocation file that would lift it.

import { elementKey, UNBOUNDED } from '../../records/fair-config.ts';
import { minus, type Resource } from '../../records/resource.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import { amountText, emptyClusterReason, nodesReason } from '../common/node-reasons.ts';
import { lineage } from '../common/queues.ts';
import { isQueueFull, userLimitOf } from './applications.ts';
import { delayAt, delaysOf } from './locality.ts';
import { isOverMasterLimit, suits } from './offer.ts';
import { isBelow } from './policies.ts';
import { rerank } from './ranking.ts';
import { appShareOf, availableIn, fairShareOf, firstOverMaximum, masterLimit } from './shares.ts';
import type { FSApp, FSAskTable, FSAttempt, FSQueue, FSState } from './state.ts';

const PREFIX = 'yarn.scheduler.fair.';
const DELAY_KEYS = { rack: `${PREFIX}locality.threshold.node`, offSwitch: `${PREFIX}locality.threshold.rack` };

/** Floats show their noise past seven figures. */
const shown = (value: number): number => Number(value.toPrecision(7));

function heldReason(state: FSState, { queue: leaf, submission: { user } }: FSApp): WaitingReason {
  const { path, maxParallelApps } = lineage(leaf).find(isQueueFull)?.config ?? {};
  const limit = maxParallelApps ?? userLimitOf(state, user);
  const facts = `${path ?? user} is running as many applications as it may`;
  if (path) {
    const message = `${facts}; raise its <maxRunningApps> (now ${limit})`;
    return { limit: 'queue-parallel-apps', message, key: elementKey(path, 'maxRunningApps'), numbers: { limit } };
  }
  const isOwn = Object.hasOwn(state.config.maxParallelAppsByUser, user);
  const message = `${facts}; raise ${isOwn ? `<maxRunningApps> in <user name="${user}">` : '<userMaxAppsDefault>'} (now ${limit})`;
  const key = isOwn ? elementKey(`user.${user}`, 'maxRunningApps') : 'userMaxAppsDefault';
  return { limit: 'user-parallel-apps', message, key, numbers: { limit } };
}

/** A queue that is made on demand has no element of its own. */
function settingOf({ autoCreated, config }: FSQueue, element: string, otherwise: string) {
  return autoCreated
    ? { key: otherwise, words: `<${otherwise}>` }
    : { key: elementKey(config.path, element), words: `its <${element}>` };
}

function masterReason(state: FSState, { queue, master: { resource: needed } }: FSApp): WaitingReason {
  const { usedByMasters: used, config, fair } = queue;
  const limit = masterLimit(state, queue, availableIn(state)) as Resource;
  const text = (resource: Resource): string => amountText(state, resource);
  const { key, words } = settingOf(queue, 'maxAMShare', 'queueMaxAMShareDefault');
  const facts = `${config.path}'s AM limit is ${text(limit)} and ${text(used)} is in use, with no room for this AM's ${text(needed)}`;
  const remedy = fair.maxAMShare < 1 ? `raise ${words} (now ${shown(fair.maxAMShare)})` : `set ${words} to -1`;
  const numbers = { limit, used, needed, fairShare: fairShareOf(state, queue) };
  return { limit: 'am-limit', message: `${facts}; ${remedy}`, key, numbers };
}

function maximumReason(state: FSState, queue: FSQueue, needed: Resource): WaitingReason {
  const { maxShare: limit, allocated: used, parent, autoCreated } = queue;
  const text = (resource: Resource): string => amountText(state, resource);
  const { key, words } =
    autoCreated && parent?.fair.maxChildResources
      ? {
          key: elementKey(parent.config.path, 'maxChildResources'),
          words: `the <maxChildResources> of ${parent.config.path}`,
        }
      : settingOf(queue, 'maxResources', 'queueMaxResourcesDefault');
  const facts = `${queue.config.path}'s maximum is ${text(limit)} and ${text(used)} is in use, with no room for ${text(needed)}`;
  return { limit: 'queue-maximum', message: `${facts}; raise ${words}`, key, numbers: { limit, used, needed } };
}

function fullReason(state: FSState, app: FSApp, needed: Resource): WaitingReason {
  const { total: limit, root, config } = state;
  const { queue, allocated } = app;
  const fairShare = appShareOf(state, app);
  const text = (resource: Resource): string => amountText(state, resource);
  const numbers = { limit, used: root.allocated, needed, fairShare };
  const facts = `the cluster has ${text(limit)} and ${text(root.allocated)} is in use, with no room for ${text(needed)}`;
  const reason = (rest: string, key?: string): WaitingReason => ({
    limit: 'cluster-full',
    message: `${facts}; ${rest}`,
    numbers,
    ...(key && { key }),
  });
  if (!isBelow(state, queue.fair.policy, allocated, fairShare))
    return reason('it has its fair share, and must wait for containers to end');
  const below = `it is below its fair share of ${fairShare.memory} MB`;
  if (!config.preemption.enabled)
    return reason(`${below}; to take that back, set ${PREFIX}preemption to true`, `${PREFIX}preemption`);
  if (queue.fair.fairSharePreemptionTimeoutMs !== UNBOUNDED) return reason(below);
  const { key, words } = settingOf(queue, 'fairSharePreemptionTimeout', 'defaultFairSharePreemptionTimeout');
  return reason(`${below}; to take that back, set ${words}`, key);
}

function nodesOrOrderReason(state: FSState, table: FSAskTable): WaitingReason {
  const { math } = state;
  const { missed, allowedLocality = 'NODE_LOCAL', attempt } = table;
  const waits = delaysOf(state, table, table);
  // The common reason counts opportunities from none, where each level here counts afresh.
  const until = (wait: number): number => (wait < 0 ? -1 : Math.max(missed, delayAt(state, allowedLocality)));
  const reason = nodesReason(state, table, {
    rack: until(waits.rack),
    offSwitch: until(waits.offSwitch),
    keys: DELAY_KEYS,
  });
  if (reason.limit !== 'heartbeat' || table === attempt.asking.items[0]) return reason;
  const roomy = [...state.nodes.values()].filter(
    (node) => suits(state, table, node) && math.fits(table.resource, node.free),
  );
  const earlier = attempt.asking.items.slice(0, attempt.asking.items.indexOf(table));
  const ahead = earlier.find(
    (each) =>
      !firstOverMaximum(state, attempt.app.queue, each.resource) &&
      roomy.every((node) => suits(state, each, node) && !math.fits(each.resource, node.free)),
  );
  if (!ahead) return reason;
  const { resource: needed, priority } = ahead;
  const message = `it is behind the application's own ask for ${amountText(state, needed)} at priority ${priority}, which is still waiting`;
  return { limit: 'ask-order', message, numbers: { needed, priority } };
}

function askReason(state: FSState, table: FSAskTable): WaitingReason {
  const {
    resource,
    attempt: { app },
  } = table;
  const full = firstOverMaximum(state, app.queue, resource);
  if (full) return maximumReason(state, full, resource);
  return state.math.fits(resource, minus(state.total, state.root.allocated))
    ? nodesOrOrderReason(state, table)
    : fullReason(state, app, resource);
}

export function whyWaiting(state: FSState, { app, stage, asking }: FSAttempt): WaitingReason[] {
  rerank(state);
  if (stage === 'held') return [heldReason(state, app)];
  if (asking.size > 0 && state.nodes.size === 0) return [emptyClusterReason(state)];
  const available = availableIn(state);
  // Of a type that has run out, no share of what is free is enough.
  const isLimited = isOverMasterLimit({ state, available }, app) && state.math.fits(app.master.resource, available);
  return asking.items.map((table) => {
    const { priority, allocationRequestId, master, count, resource } = table;
    const reason = isLimited ? masterReason(state, app) : askReason(state, table);
    return { ...reason, ask: { priority, allocationRequestId, master, count, resource } };
  });
}
