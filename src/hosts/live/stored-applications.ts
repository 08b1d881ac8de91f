// The applications that one process leaves to the next. None of their containers outlives it.
import { readApplications } from '../../actors/resource-manager/stored-state.ts';
import { runningAttempt } from '../../machines/app-recovery.ts';
import { rm } from '../../records/addresses.ts';
import type { ApplicationId, NodeId } from '../../records/ids.ts';
import type { StoreWrite } from '../../records/state-store.ts';
import type { System } from '../../runtime/system.ts';

export function storedApplications(entries: readonly StoreWrite[]) {
  const { unfinished, completed } = readApplications(entries);
  return {
    ids: new Set<ApplicationId>([...unfinished.map(({ submission }) => submission), ...completed].map(({ id }) => id)),
    unfinished: new Set<ApplicationId>(unfinished.map(({ submission }) => submission.id)),

    /**
     * Call it once they have recovered. A node that comes back shows that a master has gone, but of these no node will
     * speak, and they would wait for their masters to expire.
     */
    endUnreported(system: System, nodes: ReadonlySet<NodeId>): void {
      const diagnostics = 'The cluster stopped, and its containers with it.';
      for (const { submission, stored } of unfinished) {
        const { id, master } = submission;
        const attempt = runningAttempt(stored);
        const node = attempt?.masterContainer?.nodeId;
        // Its code was in that process, so no attempt could succeed.
        if (master.managed && master.launch.command.kind === 'actor')
          system.send(rm.app(id), { type: 'KILL', diagnostics });
        else if (attempt && (!master.managed || (node !== undefined && !nodes.has(node))))
          system.send(rm.attempt(attempt.id), { type: 'FAIL', diagnostics });
      }
    },
  };
}
