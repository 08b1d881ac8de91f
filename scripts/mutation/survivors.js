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
  [/^amrm-client: .*drop repeatNodeCalls$/, 'The same timer repeats those calls in the states that follow.'],
  [/drop noteLocality$/, "A grant's locality is only counted, and nothing is promised of it."],
  [
    /^rm-container: ACQUIRED .*drop stopOnNode$|drop (killForResync|forgetContainers)$|killForResync: drop SEND KILL_ALL/,
    'The scheduler also stops any container that a node reports and no application holds.',
  ],
  [
    /^app-attempt: \w+ entry: drop leaveScheduler$|^am-service: APP_ATTEMPT_REMOVED: drop the handler/,
    "The next attempt's start, or the application's end, also closes the session.",
  ],
  [/RECOVER \[had\w+\]: drop repeatKill$/, 'The application has ended, so there is nothing left to kill.'],
  [
    /\[isLastContainer\]: drop dropContainer$|STOPPED entry: drop clearNews$/,
    'No state that can follow reads what it writes.',
  ],
  [/ATTEMPT_FAILED: drop countFailure$/, 'No attempt follows, so nothing reads the count.'],
  [/^am-session: NEW .*drop refuseCallers$/, 'Nobody waits for an answer before the master has registered.'],
  [
    /^scheduler: (EXPIRY|PREEMPTION)_DUE: drop CANCEL$/,
    'The timer has just fired, and a spare firing finds nothing due.',
  ],
  [/^node-manager: UNDELIVERED: drop the handler/, 'It only checks that the late message is one that may be late.'],
  [/drop recordFinishTime$/, 'Under explore the clock stands still.'],
];

/** `reached` counts the scenarios in which the shipped actors got to what the mutant changes. */
export const reasonFor = (name, reached) =>
  REASONS.find(([pattern]) => pattern.test(name))?.[1] ??
  (reached === 0 ? 'No generated walk reaches it, so nothing is known of it.' : undefined);
