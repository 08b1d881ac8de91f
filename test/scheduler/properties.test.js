import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allQueues, percent } from '../../src/records/queue-config.ts';
import { play, rigFor, WORKLOADS } from './workloads.js';

const SCALE = Number(process.env.YARNLET_PROPERTY_SCALE ?? 1);
const TIMEOUT_MS = 60_000 * SCALE;
const KINDS = Object.keys(WORKLOADS);

/** Runs `check` on the rig at the end of each workload. */
function forWorkloads(kind, runs, check) {
  const property = fc.property(WORKLOADS[kind], (workload) => {
    const rig = rigFor(workload);
    for (const dice of workload.throws) play(rig, dice);
    check(rig);
  });
  fc.assert(property, { seed: 3, numRuns: runs * SCALE, endOnFailure: true });
}

const reasonsIn = (rig) =>
  rig.reader.waitingApplications().flatMap((id) => rig.why({ id }).map((reason) => ({ id, ...reason })));

/** Heartbeats until none changes anything. */
function settle(rig) {
  const matters = () =>
    [...rig.state.nodes.keys()].filter((id) => rig.reader.heartbeatMatters(rig.reader.handleOf(id)));
  for (let round = 0; matters().length > 0; round++) {
    expect(round).toBeLessThan(1000);
    for (const id of matters()) rig.beat(id);
  }
}

const LISTS_OF = {
  capacity: ({ users, active, usages }) => [
    users,
    active,
    ...[...usages.values()].flatMap(({ askingChildren, askingApps, byUser }) => [askingChildren, askingApps, byUser]),
  ],
  fair: (queue) => [queue.activeChildren, queue.askingChildren, queue.runnable, queue.askingApps, queue.startingApps],
};

test.each(KINDS)(
  '%s: the invariants hold after every step, and nothing is left when all has ended',
  { timeout: TIMEOUT_MS },
  (kind) => {
    const seen = new Set();
    forWorkloads(kind, 200, (rig) => {
      for (const { actor } of rig.state.containers.values()) seen.add(actor.snapshot.value);
      for (const id of [...rig.state.apps.keys()]) rig.end({ id });
      for (const nodeId of rig.state.nodes.keys()) {
        for (const id of rig.node(nodeId).stopping) rig.finish({ id, nodeId });
        expect(rig.node(nodeId).used).toEqual({ memory: 0, vcores: 0 });
      }
      const { containers, unlaunched, warned, activating, held, runnableByUser, queues } = rig.state;
      const lists = [...queues.values()].flatMap(LISTS_OF[kind]);
      const own = kind === 'fair' ? { size: rig.state.largeAsks } : activating;
      const all = [containers, { size: unlaunched }, warned, own, held, runnableByUser, rig.timers, ...lists];
      expect(all.filter(({ size }) => size > 0)).toEqual([]);
      expect(queues.has('root.made')).toBe(false);
    });
    expect([...seen].sort()).toEqual(['ACQUIRED', 'ALLOCATED', 'RESERVED', 'RUNNING']);
  },
);

test.each(KINDS)(
  '%s: a scheduler restored before each message behaves as one that is only reported on',
  {
    timeout: TIMEOUT_MS,
  },
  (kind) => {
    const property = fc.property(WORKLOADS[kind], (workload) => {
      const [plain, restored] = [rigFor(workload, { checked: false }), rigFor(workload, { checked: false })];
      const send = restored.send.bind(restored);
      restored.send = (message) => {
        restored.restore();
        return send(message);
      };
      for (const [index, dice] of workload.throws.entries()) {
        for (const rig of [plain, restored]) play(rig, dice);
        if (index % 10 === 0) expect(restored.actor.snapshot.context).toEqual(plain.actor.snapshot.context);
      }
      expect(restored.sent).toEqual(plain.sent);
      expect(restored.timers).toEqual(plain.timers);
      expect(restored.saved()).toBe(plain.saved());
    });
    fc.assert(property, { seed: 3, numRuns: 50 * SCALE });
  },
);

test.each(KINDS)(
  '%s: heartbeatMatters is exact, and idle heartbeats reach a fixed point',
  { timeout: TIMEOUT_MS },
  (kind) => {
    const answers = new Set();
    forWorkloads(kind, 80, (rig) => {
      const beatAll = () =>
        [...rig.state.nodes.keys()].map((id) => {
          const [before, matters, anyMay] = [
            rig.saved(),
            rig.reader.heartbeatMatters(rig.reader.handleOf(id)),
            rig.reader.anyHeartbeatMayMatter(),
          ];
          rig.beat(id);
          expect([rig.saved() !== before, matters && !anyMay]).toEqual([matters, false]);
          answers.add(matters);
          return matters;
        });
      beatAll();
      settle(rig);
      expect(beatAll()).not.toContain(true);
    });
    expect(answers.size).toBe(2);
  },
);

test.each(KINDS)(
  '%s: each waiting ask has a reason, and it is never a heartbeat that would do nothing',
  {
    timeout: TIMEOUT_MS,
  },
  (kind) => {
    const limits = new Set();
    forWorkloads(kind, 200, (rig) => {
      settle(rig);
      for (const [id, { attempt }] of rig.state.apps) {
        expect(rig.why({ id })).toHaveLength(attempt.stage === 'active' ? attempt.asking.size : 1);
      }
      for (const { limit, message } of reasonsIn(rig)) {
        limits.add(limit);
        expect(`${limit}: ${message}`).not.toMatch(/^heartbeat|^locality-delay|undefined|NaN|\[object/);
      }
    });
    expect(limits.size).toBeGreaterThanOrEqual(kind === 'fair' ? 9 : 12);
  },
);

/** The configuration with the setting that a key names raised as far as it goes. */
function lifted(config, key) {
  const next = JSON.parse(JSON.stringify(config));
  const [, path, label = '', setting] =
    /^yarn.scheduler.capacity.(?:(.+?)\.)??(?:accessible-node-labels.(\w+).|user-settings.\w+.)?([a-z-]+)$/.exec(key);
  if (setting === 'reservations-continue-look-all-nodes') return { ...next, reservationsContinueLooking: true };
  if (path === 'user') return { ...next, maxParallelAppsPerUser: 999 };
  const queues =
    path === 'root.made'
      ? [next.root.autoCreation.leaf]
      : allQueues(next.root).filter((queue) => !path || queue.path === path);
  for (const queue of queues) {
    const partition = queue.partitions[label];
    if (setting === 'max-parallel-apps') queue.maxParallelApps = 999;
    else if (setting === 'weight') queue.userWeights = {};
    else if (setting === 'user-limit-factor') queue.userLimitFactor = 999;
    else if (setting === 'minimum-user-limit-percent') queue.minimumUserLimitPercent = 100;
    else if (setting === 'maximum-capacity') partition.maximumCapacity = percent(100);
    else if (setting === 'capacity')
      queue.partitions[label] = { ...queue.partitions[''], capacity: { kind: 'weight', value: 999 } };
    else if (setting === 'maximum-am-resource-percent')
      for (const each of [queue, ...Object.values(queue.partitions)]) each.amShare = 999;
    else throw new Error(`Unknown key ${key}`);
  }
  return next;
}

function liftedUnderFair(config, key) {
  const next = JSON.parse(JSON.stringify(config));
  const at = key.lastIndexOf('.');
  const queue = allQueues(next.root).find(({ path }) => path === key.slice(0, at));
  const element = key.slice(at + 1);
  if (element === 'userMaxAppsDefault') next.maxParallelAppsPerUser = 999;
  else if (element === 'queueMaxAMShareDefault') next.fair.defaults.maxAMShare = -1;
  else if (element === 'maxRunningApps') queue.maxParallelApps = 999;
  else if (element === 'maxAMShare') queue.fair.maxAMShare = -1;
  else if (element === 'maxResources') queue.fair.maxResources = next.fair.defaults.maxResources;
  else throw new Error(`Unknown key ${key}`);
  return next;
}

test.each(KINDS)('%s: lifting the key that a reason names removes that reason', { timeout: TIMEOUT_MS }, (kind) => {
  const settings = new Set();
  forWorkloads(kind, 200, (rig) => {
    // Eager placement would use the new room at once, and might then meet the limit again.
    const saved = rig.saved().replace('"eager":true', '"eager":false');
    rig.restore(saved);
    const keyed = reasonsIn(rig).filter(
      ({ key, limit }) =>
        key && !['locality-delay', 'node-size', ...(kind === 'fair' ? ['cluster-full'] : [])].includes(limit),
    );
    for (const { id, key, ask, message } of keyed) {
      rig.restore(saved);
      const [{ type }] = rig.send({
        type: 'REFRESH_QUEUES',
        config: (kind === 'fair' ? liftedUnderFair : lifted)(rig.state.config, key),
        replyTo: 'me',
      });
      const remaining = rig
        .why({ id })
        .filter((after) => after.key === key && JSON.stringify(after.ask) === JSON.stringify(ask));
      expect({ message, type, remaining }).toEqual({ message, type: 'QUEUES_REFRESHED', remaining: [] });
      settings.add(key.split('.').at(-1));
    }
  });
  expect(settings.size).toBeGreaterThanOrEqual(kind === 'fair' ? 4 : 6);
});
