// The deliberate differences from Hadoop's FairScheduler that cannot be undone in it, each with its evidence.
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
};

export const causeUnderFair = (scene) => Object.keys(DIFFERENCES).find((name) => DIFFERENCES[name](scene));
