// The deliberate differences from Hadoop's FairScheduler that cannot be undone in it, each with its evidence.
import { amounts, subjectOf } from '../differences.js';

const DIFFERENCES = {
  // Hadoop's can be dropped only between steps, so in the rest of the heartbeat it still counts against the limit.
  'an excess reservation goes in the middle of a heartbeat': ({ step, config, ours, theirs, notes }) =>
    step.op === 'heartbeat' &&
    config.fair.assignMultiple &&
    notes.at(-1).adjusted['an excess reservation goes at once'] > 0 &&
    Boolean(ours.nodes[step.node].reserved) &&
    ours.nodes[step.node].reserved !== theirs.nodes[step.node].reserved,
  'what a starved application lacks of a custom type is never below zero': ({ step, notes }) =>
    ['preempt', 'heartbeat'].includes(step.op) && notes.some(({ negative }) => negative),
  // Hadoop goes on serving that application for as long as what is left of the space is not exactly nothing.
  'what is left of preempted space is never below zero in a custom type': ({ step, ours, theirs, notes }) =>
    notes.at(-1).owed && amounts(theirs.nodes[step.node].used)[2] > amounts(ours.nodes[step.node].used)[2],
  // Hadoop cuts it down to the largest container of a queue that is made for it, or to which it was moved.
  "a master's container is never smaller than was asked"({ step, found, ours, theirs, before, steps }) {
    function wasCutDown(id) {
      const { master } = steps.find(({ op, app }) => op === 'submit' && app === id);
      const { attempt, pending = '' } = theirs.apps[id];
      const [, vcores, gpus] = amounts(pending);
      const isNew = step.app === id ? ours.apps[id].state === 'FAILED' : attempt > before.apps[id]?.attempt;
      return isNew && (vcores < master?.vcores || gpus < master?.custom?.gpu);
    }
    const ofApps = found.filter(({ path }) => !path.startsWith('queues '));
    return ofApps.length > 0 && ofApps.every((each) => each.path.startsWith('apps ') && wasCutDown(subjectOf(each)));
  },
};

export const causeUnderFair = (scene) => Object.keys(DIFFERENCES).find((name) => DIFFERENCES[name](scene));
