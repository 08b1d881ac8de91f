// What YARN promises a client, a master and a process. It is judged from messages and port requests alone.

import type { Envelope } from '../../runtime/bus.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { MONITOR, type Sighting } from '../../runtime/monitor.ts';
import { service } from '../../runtime/service.ts';
import type { ActorSpec, Wiring } from '../../runtime/wiring.ts';
import { amrmClients } from './amrm-clients.ts';
import { calls, noteAnswer } from './calls.ts';
import { causeWatchers } from './causes.ts';
import { isInCluster, type Watcher } from './clause.ts';
import { clients } from './clients.ts';
import { emptyHistory, entryOf, type History } from './history.ts';
import { masters } from './masters.ts';
import { processes } from './processes.ts';

/** `calls` comes last, because the others ask it what an answer is to. */
const sections = [masters, amrmClients, processes, clients, calls];

/** Each passes over a system that has no monitor. */
export const specification: readonly Invariant[] = sections.flatMap(({ invariants }) => invariants);

const watchersByType = new Map<string, Watcher[]>();
for (const watcher of [...causeWatchers, ...sections.flatMap(({ watchers }) => watchers)])
  entryOf(watchersByType, watcher.type, () => []).push(watcher);

const watchersOf = ({ to, message }: Envelope): Watcher[] =>
  watchersByType.get(message.type)?.filter(({ at }) => at.test(to)) ?? [];

/** Whether the monitor has any use for this. A node of the system's own is judged by its ports, not its heartbeats. */
export const isMonitored = (envelope: Envelope): boolean =>
  !(envelope.message.type === 'STATUS_UPDATE' && isInCluster(envelope.from)) && watchersOf(envelope).length > 0;

export const monitor = service<undefined, History, Sighting, { applications: number; breaches: number }>({
  create: emptyHistory,
  on: {
    SEEN(history, sighting, { now }) {
      const { to, message, dropped, missed } = sighting;
      // An answer that is lost has still been given.
      if (dropped) return noteAnswer(history, message, sighting);
      if (missed && isInCluster(to)) return;
      for (const { see } of watchersOf(sighting)) see(history, message, sighting, now);
    },
  },
  summarize: ({ applications, breaches }) => ({ applications: applications.size, breaches: breaches.length }),
});

export const withMonitor = (wiring: Wiring): Wiring => ({ ...wiring, logic: { ...wiring.logic, monitor } });

/** Start it before any other actor, in a system whose wiring is `withMonitor`. */
export const MONITOR_ACTOR: ActorSpec = { address: MONITOR, kind: 'monitor', input: undefined };
