import type { Envelope } from './bus.ts';

/** A service at this address is shown what passes in its system, as it passes. It sends nothing. */
export const MONITOR = 'monitor';

/**
 * A message as it arrives. An `OPEN` or `CANCEL` effect is shown as a message to the actor that emits it, and a
 * `STOP_DAEMON` or `RESTART_DAEMON` as one to that daemon.
 */
export interface Sighting extends Pick<Envelope, 'from' | 'to' | 'message' | 'dropped'> {
  readonly type: 'SEEN';
  /** No actor at `to` took it. */
  readonly missed?: boolean;
}

export const sightingOf = ({ from, to, message, dropped }: Envelope, missed = false): Sighting => ({
  type: 'SEEN',
  from,
  to,
  message,
  dropped,
  missed,
});

/** A sighting with this subject shares one with every sighting that has any. */
export const EVERY_SUBJECT = '*';
