// What the report's words mean, for a reader who has nothing else at hand.
import type { Cause } from '../../hosts/simulate/results.ts';

export const LIMITS: Readonly<Record<Cause['limit'], string>> = {
  'rm-failure': 'It waits for the ResourceManager to come back',
  'node-failure': 'It waits for a failed node: for its room, or for the failure to be noticed',
  'no-nodes': 'The cluster has no node',
  'unusable-nodes': 'No node is usable',
  label: 'No node has the label, or the queue has no share of it',
  'queue-parallel-apps': 'The queue runs as many applications as it may',
  'user-parallel-apps': 'The user runs as many applications as they may',
  'am-limit': "ApplicationMasters hold all of the queue's share for them",
  'user-am-limit': "The user's ApplicationMasters hold all of their share",
  'cluster-full': 'The cluster has no room left',
  'queue-maximum': 'The queue, or one above it, is at its maximum',
  'user-limit': 'The user holds all of their part of the queue',
  'queue-order': 'Another queue is ahead in line',
  'application-order': 'Another application is ahead in line',
  'ask-order': 'Another of its own asks is ahead in line',
  'node-size': 'No node is large enough',
  blacklist: 'It has blacklisted the nodes that have room',
  'strict-locality': 'It takes only hosts that have no room',
  'placement-constraint': 'No node meets its placement constraint',
  'locality-delay': 'It is holding out for a host or rack that it prefers',
  'stopping-containers': 'The room is that of killed containers which have yet to exit',
  fragmentation: 'There is enough room in all, but not on one node',
  reservation: 'It waits for a node that it has reserved',
  heartbeat: "Nothing is in the way; it waits for a node's next heartbeat",
};

/** By the headings of the columns that they explain. */
export const TERMS: readonly (readonly [heading: RegExp, term: string, meaning: string])[] = [
  [
    /^Verdict/,
    'Verdict',
    'Gains or loses, from the baseline to the compared run: by how many applications finish, and then by a change in mean turnaround of over 2% and a second. Gone and new are queues that one run lacks.',
  ],
  [/^Apps/, 'Apps', 'The applications that finished, of those submitted.'],
  [
    /wait$/,
    'Wait',
    "From submission to the first container, which is the ApplicationMaster's. Applications that never started are not in it.",
  ],
  [/^95th/, '95th, worst', 'The wait that 95% of the applications stayed within, and the longest.'],
  [/run$/, 'Run', 'From the first container to the end.'],
  [/turnaround$/, 'Turnaround', 'From submission to the end: wait and run together.'],
  [/^Container wait/, 'Container wait', 'The mean time from ask to grant, for the containers after the first.'],
  [
    /^Of guarantee/,
    'Guarantee',
    "The queue's configured share of the cluster. “Of guarantee” is its mean memory in use against that.",
  ],
  [
    /-local$/,
    'Node-local, rack-local',
    'Of the containers that preferred a host, those that ran on it, and those that ran elsewhere in its rack.',
  ],
  [
    /^Preempted/,
    'Preempted',
    'Containers that were taken back for another queue, with the work thrown away. 1 GB·h is a gigabyte for an hour.',
  ],
  [/^Lost/, 'Lost to failures', 'Work thrown away because its node failed. 1 GB·h is a gigabyte for an hour.'],
  [
    /^Held back/,
    'Held back by',
    'The limit that was in the way for longest while applications waited for any container, with its share of that time.',
  ],
  [
    /recorded/,
    'Recorded / simulated',
    'The waits in the trace, beside ours. The gap is how far to trust the simulation.',
  ],
];
