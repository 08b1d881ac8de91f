import type { AmrmClientContext } from '../../machines/amrm-client.ts';
import type { AppContext } from '../../machines/app.ts';
import { rm } from '../../records/addresses.ts';
import { applicationOfAttempt, attemptOfContainer } from '../../records/ids.ts';
import { type StoredAppState, storeKey } from '../../records/stored-applications.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { lifecycleAt, lifecycles, type SystemView, serviceAt } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import type { AmrmClientState } from '../master/amrm-client.ts';
import type { AppManagerState } from '../resource-manager/app-manager.ts';
import type { StateStoreState } from '../resource-manager/state-store.ts';
import { readApplications } from '../resource-manager/stored-state.ts';
import { atRest, disagreement, listed } from './at-rest.ts';

function* staleEntries(view: SystemView): Iterable<string> {
  const entries = serviceAt<StateStoreState>(view, rm.store)?.entries;
  const manager = serviceAt<AppManagerState>(view, rm.apps);
  if (!entries || !manager) return;
  const { unfinished } = readApplications([...entries]);
  yield* disagreement(
    'The applications that have not ended',
    ['the app manager', listed(manager.live.keys())],
    ['the store', listed(unfinished.map(({ submission }) => submission.id))],
  );
  for (const { submission, startedAt, stored, expiresAt } of unfinished) {
    // Once its end is stored, no restart schedules it again.
    if (stored.state?.end) continue;
    const { id, lifetimeMs } = submission;
    const app = lifecycleAt<AppContext>(view, rm.app(id))?.context;
    const storedExpiry = expiresAt ?? (lifetimeMs === undefined ? undefined : startedAt + lifetimeMs);
    yield* disagreement(
      `The queue, priority and expiry of ${id}`,
      ['the ResourceManager', `${app?.queue} ${app?.priority} ${manager.live.get(id)?.expiresAt}`],
      ['the store', `${stored.state?.queue} ${stored.state?.priority} ${storedExpiry}`],
    );
  }
}

export const recoveryInvariants: readonly Invariant[] = [
  atRest(
    'store-is-current',
    'The state store has each application that has not ended, and no other, with its queue, priority and expiry.',
    ['state-store', 'app-manager', 'app'],
    staleEntries,
  ),
  {
    name: 'released-containers-stop',
    says: 'No container runs on once its ApplicationMaster has released it, or has heard that it is over.',
    holds: 'settled',
    reads: ['amrm-client', 'scheduler'],
    *check(view) {
      for (const { address, value, context } of lifecycles<AmrmClientContext>(view, 'amrm-client')) {
        const { attemptId } = context;
        const held = serviceAt<AmrmClientState>(view, address)?.held;
        if (value !== 'IDLE' || !held) continue;
        for (const { id, state, master } of schedulerIn(view)?.containersOf(applicationOfAttempt(attemptId)) ?? []) {
          const isTask = state === 'RUNNING' && !master && attemptOfContainer(id) === attemptId;
          if (isTask && held.get(id) !== false) yield `${id} runs on, though its ApplicationMaster has let go of it.`;
        }
      }
    },
  },
  {
    name: 'told-is-stored',
    says: 'A client can see an application accepted, or its outcome, only once a restart would find that in the store.',
    holds: 'always',
    reads: ['app', 'state-store'],
    *check(view) {
      const entries = serviceAt<StateStoreState>(view, rm.store)?.entries;
      if (!entries) return;
      for (const { address, snapshot } of view.actors('app')) {
        const id = address.slice(rm.app('').length);
        const state = snapshot.value as string;
        const end = (entries.get(storeKey.state(id)) as StoredAppState | undefined)?.end;
        if (['ACCEPTED', 'RUNNING'].includes(state) && !entries.has(storeKey.submission(id)))
          yield `${id} is ${state}, and its submission is not stored.`;
        if (state === 'FINISHING' && !end) yield `${id} shows its outcome, which is not stored.`;
      }
    },
  },
];
