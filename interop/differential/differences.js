// The deliberate differences that cannot be undone in Hadoop, each with the evidence that it is the cause.
import { applicationOfContainer } from '../../dist/records/ids.js';
import { allQueues } from '../../dist/records/queue-config.js';

const onlyIn = (found, pattern) => found.every(({ path }) => pattern.test(path));
export const subjectOf = ({ path }) => path.split(' ')[1];
export const amounts = (text) => text.split('/').map(Number);

const nodeOf = ({ steps }, name) => steps.find(({ op, node }) => op === 'addNode' && node === name);
const userOf = ({ steps }, id) => steps.find(({ op, app }) => op === 'submit' && app === id).user;
const configOf = ({ config }, queue) => allQueues(config.root).find(({ path }) => path === queue);
const appsIn = ({ apps }, queue) => Object.keys(apps).filter((id) => apps[id].queue === queue);

/** The queue of the applications that started on one side alone, if they share one and nothing else differs. */
function queueOfStarts({ found, theirs }) {
  if (!onlyIn(found, /^apps \S+ active$/)) return undefined;
  const queues = new Set(found.map((each) => theirs.apps[subjectOf(each)].queue));
  return queues.size === 1 ? [...queues][0] : undefined;
}

const startedOnlyBy = (side, difference) => difference.path.endsWith(' active') && difference[side] === true;

/** One move can show several of these at once, so each explains one difference, and all must be explained. */
const AFTER_A_MOVE = {
  'a moved application takes its reservations': ({ path }, { step, theirs }) =>
    /^queues \S+ reserved$/.test(path) &&
    Object.values(theirs.nodes).some(({ reserved }) => reserved && applicationOfContainer(reserved) === step.app),
  'a moved application frees its place under max-parallel-apps': (difference, { before }) =>
    startedOnlyBy('ours', difference) && before.held.includes(subjectOf(difference)),
  'the queue that an application leaves has its new AM limit at once': (difference, { step, before, notes }) =>
    startedOnlyBy('theirs', difference) &&
    before.apps[subjectOf(difference)].queue === before.apps[step.app].queue &&
    notes.at(-1).overMasterLimit.includes(before.apps[step.app].queue),
};

function causeOfMove(scene) {
  const causeOfOne = (difference) => Object.keys(AFTER_A_MOVE).find((name) => AFTER_A_MOVE[name](difference, scene));
  const causes = scene.found.map(causeOfOne);
  return causes.every(Boolean) ? causes[0] : undefined;
}

const DIFFERENCES = {
  // With no node back, Hadoop finds that a queue of an absolute capacity admits nothing.
  'an accepted application is not rejected on recovery'({ step, found, before, theirs }) {
    const wasRejected = (id) => before.apps[id]?.state === 'ACCEPTED' && theirs.apps[id].state === 'FAILED';
    return step.op === 'restart' && found.every((each) => wasRejected(subjectOf(each)));
  },

  'an ended attempt does not count its user as active for the application that it held back'(scene) {
    const { found, before, notes } = scene;
    return (
      found.every((each) => startedOnlyBy('ours', each) && before.held.includes(subjectOf(each))) &&
      configOf(scene, queueOfStarts(scene))?.minimumUserLimitPercent < 100 &&
      'an ended attempt no longer counts its user as active' in notes.at(-1).adjusted
    );
  },

  // Hadoop's limit can be brought up to date only after the step, in which it has already been used.
  'the AM limit counts the space of the application whose end lets another go': ({ found, before, ours, notes }) =>
    before?.held.some((id) => !ours.held.includes(id)) &&
    'limits come from the present totals' in notes.at(-1).adjusted &&
    found.every((each) => startedOnlyBy('ours', each) && notes.at(-1).withinMasterLimit?.includes(subjectOf(each))),

  "a retried AM's container keeps its size"(scene) {
    const { found, before, theirs } = scene;
    const sizes = Object.keys(theirs.nodes).map((name) => nodeOf(scene, name).capacity);
    const types = sizes.map(({ memory, vcores, custom }) => [memory, vcores, custom?.gpu ?? 0]);
    const shrink = (amount, type) => Math.min(amount, Math.max(...types.map((node) => node[type])));
    const isRetried = (id) => theirs.apps[id].attempt > before.apps[id]?.attempt;
    return (
      onlyIn(found, /^apps \S+ pending$/) &&
      found.every((each) => isRetried(subjectOf(each)) && amounts(each.ours).map(shrink).join('/') === each.theirs)
    );
  },

  "a held application counts against its user's application limit"(scene) {
    const { step, found, ours, theirs, before } = scene;
    if (step.op !== 'submit' || found.some((each) => subjectOf(each) !== step.app)) return false;
    const { queue } = theirs.apps[step.app];
    return (
      ours.apps[step.app].state === 'FAILED' &&
      appsIn(before, queue).some((id) => userOf(scene, id) === step.user && before.held.includes(id))
    );
  },

  'an ask that would pass a maximum in one type blocks nobody else': ({ step, eager, config, notes, ours, theirs }) =>
    (eager || step.op === 'heartbeat') &&
    config.calculator === 'dominant' &&
    notes.at(-1).refusedCommits > 0 &&
    // Up to the refusal, the two must have placed the same.
    Object.entries(theirs.nodes).every(([name, { containers }]) =>
      containers.every((id) => ours.nodes[name].containers.includes(id)),
    ),

  'multi-node mode reserves only a node with some room': (scene) =>
    scene.step.op === 'heartbeat' &&
    scene.config.multiNodePlacement &&
    Object.entries(scene.theirs.nodes).some(
      ([name, { reserved, used }]) => reserved && isFull(scene.config, nodeOf(scene, name).capacity, amounts(used)),
    ),

  "each user's AM limit follows their own weight"(scene) {
    const { found, before, ours } = scene;
    const queue = queueOfStarts(scene);
    if (!queue) return false;
    const weightOf = (id) => configOf(scene, queue)?.userWeights[userOf(scene, id)] ?? 1;
    const isWaiting = (id) => !before.apps[id]?.active || before.apps[id].attempt !== ours.apps[id].attempt;
    const line = appsIn(ours, queue)
      .filter((id) => isWaiting(id) && !ours.held.includes(id))
      .sort((a, b) => ours.apps[b].priority - ours.apps[a].priority);
    // The first application that differs must have one ahead of it whose limit would have decided Hadoop's way.
    const first = Math.min(...found.map((each) => line.indexOf(subjectOf(each))));
    const way = ours.apps[line[first]]?.active ? -1 : 1;
    return first > 0 && line.slice(0, first).some((id) => Math.sign(weightOf(id) - weightOf(line[first])) === way);
  },

  'a user limit on a label is judged by the use of that label': ({ step, found, config, notes }) =>
    config.reservationsContinueLooking &&
    notes.at(-1).misjudgesUser &&
    found.some((each) => subjectOf(each) === step.node) &&
    !found.some(({ path }) => /^queues \S+@ /.test(path)),

  'preemption drops no reservation for the sake of another label'(scene) {
    const { step, found, theirs, notes } = scene;
    const onNodes = found.filter(({ path }) => !path.startsWith('queues '));
    function isForAnotherLabel(difference) {
      if (!difference.path.endsWith(' reserved') || difference.theirs !== '') return false;
      const { queue } = theirs.apps[applicationOfContainer(difference.ours)];
      const { label } = nodeOf(scene, subjectOf(difference));
      return notes.at(-1).takesFrom.some(([path, other]) => path === queue && other !== label);
    }
    return step.op === 'preempt' && onNodes.length > 0 && onNodes.every(isForAnotherLabel);
  },

  // In these two, Hadoop places one container within the heartbeat that reports an end, and the others after it.
  'eager placement rechecks the AM limits before it gives out the space of a container that ended': (scene) =>
    scene.eager &&
    scene.step.completed?.length > 0 &&
    scene.found.every((each) => startedOnlyBy('ours', each) && !scene.before.held.includes(subjectOf(each))),

  'eager placement gives out all that a heartbeat frees before the attempt of an AM in it ends': (scene) =>
    scene.eager &&
    scene.step.completed?.some(({ id }) => {
      const app = applicationOfContainer(id);
      return scene.before.apps[app].attempt !== scene.theirs.apps[app].attempt;
    }),

  // A warning shows only at its AM's next call, so the round may be an earlier one.
  'preemption counts nothing twice for queues without a guarantee': ({ step, found, notes }) =>
    (step.op === 'preempt' || onlyIn(found, /^reply preempting$/)) && notes.some(({ sharesTwice }) => sharesTwice),
};

const isFull = ({ calculator }, capacity, [memory, vcores]) =>
  memory === capacity.memory || (calculator === 'dominant' && vcores === capacity.vcores);

/**
 * Names the deliberate difference that explains what was `found` after `step`, if one does. `ours` and `theirs` are what
 * was seen then, and `before` a step earlier. `steps` and Hadoop's `notes` run up to this step.
 */
export function causeOf(scene) {
  // Under eager placement, an application that starts on one side alone gets its containers in the same step.
  const starts = scene.eager ? scene.found.filter(({ path }) => path.endsWith(' active')) : [];
  const first = starts.length > 0 ? { ...scene, found: starts } : scene;
  if (scene.step.op === 'move') return causeOfMove(first);
  return Object.keys(DIFFERENCES).find((name) => DIFFERENCES[name](first));
}
