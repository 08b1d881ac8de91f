import type { AmrmClientContext } from '../../machines/amrm-client.ts';
import { rm } from '../../records/addresses.ts';
import { applicationOfAttempt, attemptOfContainer } from '../../records/ids.ts';
import { type StoredAppState, storeKey } from '../../records/stored-applications.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { lifecycles, serviceAt } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import type { AmrmClientState } from '../master/amrm-client.ts';
import type { StateStoreState } from '../resource-manager/state-store.ts';

export const recoveryInvariants: readonly Invariant[] = [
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
