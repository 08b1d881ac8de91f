import type { SystemEvent } from '../records/system-events.ts';
import { existingActors, type Watchable } from './framer.ts';
import { isIdle } from './idle.ts';
import { Recorder } from './recorder.ts';

const BACKLOG = 20_000;

/**
 * Gives a recorder that starts only when first asked for, so that a viewer which nobody opens costs next to nothing.
 * Until then the latest events are merely held, idle heartbeats apart, and the first visitor sees those as history.
 */
export function standBy(source: Watchable, backlog = BACKLOG): () => Recorder {
  const ring: SystemEvent[] = [];
  let count = 0;
  let recorder: Recorder | undefined;
  source.events$.subscribe((event) => {
    if (recorder) recorder.record(event);
    else if (event.type !== 'stepped' || event.before !== event.snapshot.value || !isIdle(event.message)) {
      ring[count++ % backlog] = event;
    }
  });
  return () => {
    recorder ??= recordPast(source, [...ring.splice(count % backlog), ...ring.splice(0)]);
    return recorder;
  };
}

function recordPast(source: Watchable, past: readonly SystemEvent[]): Recorder {
  const recorder = new Recorder();
  const firstOf = new Map(past.toReversed().map((event) => [event.address, event]));
  for (const actor of existingActors(source, past[0]?.at ?? Date.now())) {
    const first = firstOf.get(actor.address);
    if (first?.type === 'spawned') continue;
    const hasMoved = first?.type === 'stepped' && first.before !== undefined;
    const snapshot = hasMoved ? { status: 'active' as const, value: first.before } : actor.snapshot;
    recorder.record({ ...actor, snapshot }, { past: true });
  }
  for (const event of past) recorder.record(event, { past: true });
  return recorder;
}
