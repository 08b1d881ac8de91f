// What every protocol promises: a call has an answer.

import type { ApplicationId } from '../../records/ids.ts';
import type { Message } from '../../runtime/effects.ts';
import { isAtOrBeneath } from '../../runtime/effects.ts';
import type { Sighting } from '../../runtime/monitor.ts';
import { AT, eventually, isInCluster, type Section, watch } from './clause.ts';
import type { History, OpenCall } from './history.ts';

interface Call extends Message {
  readonly replyTo?: string;
  readonly responseId?: number;
  readonly applicationId?: ApplicationId;
}

const CALLS = [
  ...['SUBMIT', 'AWAIT_APP', 'REFRESH_QUEUES', 'UPDATE_PRIORITY', 'MOVE_APP', 'FLUSH'],
  ...['REGISTER_AM', 'ALLOCATE_CALL', 'FINISH_AM', 'START_CONTAINER', 'STOP_CONTAINER'],
];

const ANSWERS = [
  ...['SUBMITTED', 'APP_ENDED', 'QUEUES_REFRESHED', 'REFRESH_REFUSED', 'APP_UPDATED', 'APP_UPDATE_REFUSED', 'FLUSHED'],
  ...['AM_REGISTERED', 'ALLOCATE_RESPONSE', 'AM_FINISHED', 'AM_REFUSED', 'LAUNCHED', 'LAUNCH_FAILED', 'STOP_NOTED'],
];

/** The call that this message answers, if it came from outside the cluster. */
export const callAnswered = ({ unanswered }: History, { from, to }: Sighting): OpenCall | undefined =>
  unanswered.get(`${to} ${from}`);

/** A caller inside the cluster repeats its call for as long as it has no answer, so it is not kept track of. */
function noteCall({ unanswered }: History, { type, replyTo, responseId, applicationId }: Call, { to }: Sighting): void {
  if (replyTo === undefined || isInCluster(replyTo)) return;
  const earlier = unanswered.get(`${replyTo} ${to}`)?.responseIds ?? [];
  const responseIds = responseId === undefined ? undefined : [...new Set([...earlier, responseId])];
  unanswered.set(`${replyTo} ${to}`, { type, to, applicationId, responseIds });
}

export function noteAnswer({ unanswered }: History, _: Message, { from, to }: Sighting): void {
  unanswered.delete(`${to} ${from}`);
}

function abandonCalls({ unanswered }: History, _: Message, { to: daemon }: Sighting): void {
  for (const [key, { to }] of unanswered) if (isAtOrBeneath(to, daemon)) unanswered.delete(key);
}

const each = <Reader>(types: readonly string[], reader: Reader) => Object.fromEntries(types.map((it) => [it, reader]));

export const calls: Section = {
  watchers: [
    ...watch<Call>(/^[rn]m\//, each(CALLS, noteCall)),
    ...watch<Message>(AT.outside, each(ANSWERS, noteAnswer)),
    ...watch<Message>(AT.anywhere, each(['STOP_DAEMON', 'RESTART_DAEMON'], abandonCalls)),
  ],
  invariants: [
    eventually(
      'calls-are-answered',
      'Each call that reaches a daemon is answered or refused, and whoever awaits an application hears of its end.',
      function* ({ unanswered, applications }) {
        for (const { type, to, applicationId = '' } of unanswered.values()) {
          if (type !== 'AWAIT_APP' || applications.get(applicationId)?.result) yield `${to} never answers a ${type}.`;
        }
      },
    ),
  ],
};
