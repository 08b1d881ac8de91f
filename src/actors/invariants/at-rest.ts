// The parts of an invariant that compares actors once they have nothing left to do.

import type { Invariant } from '../../runtime/invariant.ts';
import type { SystemView } from '../../runtime/view.ts';

export const listed = (items: Iterable<string>): string => [...items].sort().join(', ') || 'none';

export function* disagreement(
  what: string,
  ...accounts: (readonly [whose: string, says: unknown])[]
): Iterable<string> {
  if (new Set(accounts.map(([, says]) => says)).size > 1)
    yield `${what}: ${accounts.map(([whose, says]) => `${says} for ${whose}`).join(', and ')}.`;
}

/** A live cluster can be asked at any time, so these hold their peace while a message or a port's work is under way. */
export function atRest(name: string, says: string, reads: string[], check: Invariant['check']): Invariant {
  const isBusy = (view: SystemView): boolean =>
    view.messages().length > 0 ||
    view.requests().some(({ request, cancelled }) => cancelled || !['timer', 'process'].includes(request.port));
  return {
    name,
    says,
    holds: 'settled',
    reads: [...reads, 'messages', 'requests'],
    check: (view) => (isBusy(view) ? [] : check(view)),
  };
}
