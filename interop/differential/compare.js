// Finds the first step after which the two ResourceManagers differ, other than in the ways that docs/scheduler.md lists.
import { isDeepStrictEqual } from 'node:util';
import { applicationOfAttempt } from '../../dist/records/ids.js';
import { allQueues, isLeaf } from '../../dist/records/queue-config.js';

const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function differences(ours, theirs, path = []) {
  if (isDeepStrictEqual(ours, theirs)) return [];
  if (!isRecord(ours) || !isRecord(theirs)) return [{ path: path.join(' '), ours, theirs }];
  return Object.keys({ ...ours, ...theirs }).flatMap((key) => differences(ours[key], theirs[key], [...path, key]));
}

const idOf = (entry) => entry.split(' ')[0];

const onlyIn = (found, pattern) => found.every(({ path }) => pattern.test(path));
const isRetried = (id, before, after) => after.apps[id].attempt > before.apps[id]?.attempt;

/** Whether two of the queues that differ are siblings with the same guarantee. */
function hasTwins(found, books) {
  const names = new Set(found.filter(({ path }) => path.startsWith('queues ')).map(({ path }) => path.split(' ')[1]));
  return (
    new Set([...names].map((name) => `${name.replace(/[^.@]+@/, '')} ${books[name].guaranteed}`)).size < names.size
  );
}

const isAnyHeld = (waiting) => waiting.some(({ limit }) => limit.endsWith('parallel-apps'));
const hasLeaf = ({ root }, test) => allQueues(root).some((queue) => isLeaf(queue) && test(queue));

/** The deliberate differences that Adjustments.java cannot undo, each with the evidence that it is the cause. */
const PARTINGS = {
  'a moved application keeps running, and takes its reservations': ({ step, found }) =>
    step.op === 'move' && onlyIn(found, /^apps \S+ active$|^queues \S+ reserved$/),
  'fair ordering starts no application by re-ranking it': ({ notes }) => notes.servesUnstarted,
  'ending a held application loses no user': ({ notes }) => notes.miscountsUser,
  'an ended attempt no longer counts its user as active': ({ found, config, before, theirs }) =>
    onlyIn(found, / active$/) &&
    hasLeaf(config, ({ minimumUserLimitPercent }) => minimumUserLimitPercent < 100) &&
    Object.entries(before.apps).some(([id, { attempt }]) => attempt !== theirs.apps[id].attempt),
  "a retried AM's container keeps its size": ({ found, before, theirs }) =>
    onlyIn(found, / pending$/) && found.every(({ path }) => isRetried(path.split(' ')[1], before, theirs)),
  'queues that tie keep their order through a refresh': ({ step, earlier, found, ours, theirs }) =>
    step.op === 'heartbeat' &&
    earlier.some(({ op }) => op === 'refresh') &&
    hasTwins(found, { ...ours.queues, ...theirs.queues }),
  "a held application counts against its user's application limit": ({ step, ours, waiting }) =>
    step.op === 'submit' && ours.apps[step.app].state === 'FAILED' && isAnyHeld(waiting),
  'a user is active only while an application that has started asks': ({ found, config, waiting, askedEarly }) =>
    onlyIn(found, /^reply headroom$/) &&
    hasLeaf(config, ({ minimumUserLimitPercent }) => minimumUserLimitPercent < 100) &&
    (askedEarly || isAnyHeld(waiting)),
  'an ask that would pass a maximum in one type blocks nobody else': ({ config, notes }) =>
    config.calculator === 'dominant' && notes.refusedCommits > 0,
  'which of several reservations goes is decided by age': ({ found }) =>
    found.length > 1 && onlyIn(found, /^nodes \S+ reserved$/),
  'multi-node mode reserves only a node with some room': ({ config, theirs }) =>
    config.multiNodePlacement && Object.values(theirs.nodes).some(({ reserved }) => reserved),
  'limits come from the present books, within a step too': ({ step, found, notes }) =>
    step.op === 'heartbeat' && onlyIn(found, / active$/) && 'limits come from the present books' in notes.adjusted,
  "each user's AM limit follows their own weight": ({ found, config }) =>
    onlyIn(found, / active$/) && hasLeaf(config, ({ userWeights }) => Object.keys(userWeights).length > 0),
  'a user limit on a label is judged by the use of that label': ({ step, config, waiting }) =>
    step.op === 'heartbeat' &&
    config.reservationsContinueLooking &&
    waiting.some(({ limit, message }) => limit === 'user-limit' && message.includes('on label')),
  "a round's allowance goes to the queues in their configured order": ({ step, found, config }) =>
    step.op === 'preempt' &&
    config.preemption.totalPerRound < 1 &&
    found.filter(({ path }) => /^queues \S+ used$/.test(path)).length > 1 &&
    !found.some(({ path }) => path.startsWith('queues root@')),
  'preemption counts nothing twice for queues without a guarantee': ({ step, found, config, theirs }) =>
    config.preemption.enabled &&
    (step.op === 'preempt' || onlyIn(found, /^reply preempting$/)) &&
    Object.values(theirs.queues).some(({ guaranteed }) => guaranteed.startsWith('0/')),
};

/**
 * `allowed` counts the deliberate differences that left the two in step. If they parted, `parted` says where, and has
 * a `cause` if that was deliberate too; nothing after it is compared.
 */
export function compare({ steps, seen, config }, hadoop) {
  const allowed = {};
  const allow = (name, count) => count > 0 && Object.assign(allowed, { [name]: (allowed[name] ?? 0) + Number(count) });
  const [granted, released] = [new Set(), new Set()];
  for (const [index, step] of steps.entries()) {
    const { notes, crash, ...theirs } = hadoop[index];
    if (crash) return { allowed, parted: { index, step, found: [{ path: 'crash', theirs: crash }] } };
    const { waiting, ...ours } = seen[index];
    for (const [name, count] of Object.entries(notes.adjusted)) allow(name, count);
    if (theirs.reply.granted) {
      for (const grant of theirs.reply.granted) granted.add(idOf(grant));
      const completed = theirs.reply.completed.filter((entry) => granted.has(idOf(entry)));
      allow('no completion for a container never seen', theirs.reply.completed.length - completed.length);
      if (theirs.reply.headroom === 'none') theirs.reply.headroom = ours.reply.headroom;
      // We answer a release with its completion, and Hadoop's comes with a later call.
      for (const id of step.releases) released.add(`${id} -100`);
      const unreleased = (entries) => entries?.filter((entry) => !released.has(entry));
      allow('a release is confirmed in the same call', step.releases.length);
      ours.reply = { ...ours.reply, completed: unreleased(ours.reply.completed) };
      theirs.reply = { ...theirs.reply, completed: unreleased(completed) };
    }
    const found = differences(ours, theirs);
    if (found.length === 0) continue;
    const before = seen[index - 1] ?? { apps: {}, waiting: [] };
    const earlier = steps.slice(0, index);
    const askedEarly = earlier.some(
      ({ asks, attempt }, at) => asks?.length && !seen[at].apps[applicationOfAttempt(attempt)].active,
    );
    const scene = {
      step,
      earlier,
      found,
      config,
      notes,
      before,
      ours,
      theirs,
      askedEarly,
      waiting: [...waiting, ...before.waiting],
    };
    const cause = Object.keys(PARTINGS).find((name) => PARTINGS[name](scene));
    return { allowed, parted: { index, step, found, notes, cause } };
  }
  return { allowed };
}
