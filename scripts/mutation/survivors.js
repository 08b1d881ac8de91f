// Why no invariant can notice a mutant. The first pattern that fits its name gives the reason.
const REASONS = [
  [
    /(STATUS_UPDATE|ALLOCATE_CALL|RECONNECTED|NODE_REGISTERED).*: drop (armExpiry|armTimer)$/,
    'It renews a timer that is set already, and under explore the clock stands still.',
  ],
  [
    /drop (askForHeartbeat|noteNews|wake|wantCall)$|\[(mayWake|hasNews)\]|ALLOCATION_READY/,
    'It only hastens what the next heartbeat or allocate call does anyway.',
  ],
  [/entry: drop (register|finish|launchMaster)$/, 'The timer that repeats the call makes it a little later.'],
  [/^amrm-client: .*drop dropCall$/, 'The call that it keeps is replaced before anything could repeat it.'],
  [/SHUT_DOWN: drop unregister$/, 'The network may lose that message too. The node then expires.'],
  [
    /^rm-node: .*\[isOutOfStep\]: drop|^rm-node: REBOOTED/,
    'Only a node that breaks the protocol gets there, which `faithful-nodes-stay` rules out.',
  ],
  [/drop recordFinishTime$/, 'Under explore the clock stands still.'],
];

/** `reached` counts the scenarios in which the shipped actors got to what the mutant changes. */
export const reasonFor = (name, reached) =>
  REASONS.find(([pattern]) => pattern.test(name))?.[1] ??
  (reached === 0 ? 'No generated walk reaches it, so nothing is known of it.' : undefined);
