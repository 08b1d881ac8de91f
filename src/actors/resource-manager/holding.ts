// A ResourceManager answers nobody until it has recovered, or it would disown work that it has yet to read of.

import type { Message } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import type { Handlers } from '../../runtime/service.ts';

export interface Holding {
  /** What has come while it recovers, oldest first. Absent once it has. */
  held?: Message[];
}

type Handler<State> = (state: State, message: Message, out: Outbox) => void;

/** The same handlers, which put their messages aside for as long as the state has `held`. */
export function holding<State extends Holding, Accepted extends Message>(handlers: Handlers<State, Accepted>) {
  const byType = new Map(Object.entries(handlers) as [string, Handler<State>][]);
  const unlessHeld =
    (handle: Handler<State>): Handler<State> =>
    (state, message, out) =>
      state.held ? void state.held.push(message) : handle(state, message, out);
  return {
    on: Object.fromEntries([...byType].map(([type, handle]) => [type, unlessHeld(handle)])) as Handlers<
      State,
      Message
    > as typeof handlers,
    release(state: State, out: Outbox): void {
      const { held = [] } = state;
      state.held = undefined;
      for (const message of held) byType.get(message.type)?.(state, message, out);
    },
  };
}
