import { rm } from '../../records/addresses.ts';
import type { AttemptId } from '../../records/ids.ts';
import { spawnMaster } from '../../records/master-place.ts';
import type { UnmanagedLauncherMessage } from '../../records/resource-manager-messages.ts';
import { stop } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';

export interface UnmanagedLauncherInput {
  /** That of the first ResourceManager of this process. */
  readonly firstEpoch: number;
}

export interface UnmanagedLauncherState extends UnmanagedLauncherInput {
  /** That of the last ResourceManager to recover. An earlier one's orders no longer count. */
  epoch: number;
  /** Each with the epoch in which its attempt started. */
  readonly masters: Map<AttemptId, number>;
}

function stopMaster({ masters }: UnmanagedLauncherState, attemptId: AttemptId, out: Outbox): void {
  if (masters.delete(attemptId)) out.emit(stop(rm.launchedMaster(attemptId)));
}

/** Owns the unmanaged ApplicationMasters that are actors, so that they outlive a ResourceManager that has a store. */
export const unmanagedLauncher = service<
  UnmanagedLauncherInput,
  UnmanagedLauncherState,
  UnmanagedLauncherMessage,
  { masters: number }
>({
  create: ({ firstEpoch }) => ({ firstEpoch, epoch: firstEpoch, masters: new Map() }),
  on: {
    START_MASTER(state, { attemptId, command, epoch, startedIn }, out) {
      if (epoch < state.epoch || state.masters.has(attemptId)) return;
      if (startedIn < state.firstEpoch) {
        const diagnostics = 'The ApplicationMaster was lost with the process that ran it.';
        return out.send(rm.attempt(attemptId), { type: 'FAIL', diagnostics });
      }
      state.masters.set(attemptId, startedIn);
      out.emit(spawnMaster({ address: rm.launchedMaster(attemptId), attemptId }, command));
    },
    STOP_MASTER: (state, { attemptId }, out) => stopMaster(state, attemptId, out),
    KEEP_MASTERS(state, { epoch, attemptIds }, out) {
      const kept = new Set(attemptIds);
      state.epoch = epoch;
      for (const [id, startedIn] of [...state.masters].sort())
        if (startedIn < epoch && !kept.has(id)) stopMaster(state, id, out);
    },
    // Replies to an ApplicationMaster that has been stopped.
    UNDELIVERED() {},
  },
  summarize: ({ masters }) => ({ masters: masters.size }),
});
