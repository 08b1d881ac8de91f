import type { AmrmClientContext } from '../../machines/amrm-client.ts';
import type { RMNodeContext } from '../../machines/rm-node.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { NodeId } from '../../records/ids.ts';
import type { SchedulingMessage } from '../../records/scheduler-messages.ts';
import type { Envelope } from '../../runtime/bus.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { lifecycles, type SystemView, serviceAt, services } from '../../runtime/view.ts';
import type { StatusUpdaterState } from '../node-manager/status-updater.ts';
import type { AmServiceState } from '../resource-manager/am-service.ts';
import type { NodeRegistryState } from '../resource-manager/node-registry.ts';

/** A master's next call is its receipt. One that has yet to register, or that has stopped calling, gives none. */
function awaitingReceipt(view: SystemView): Set<string> {
  const clients = lifecycles<AmrmClientContext>(view, 'amrm-client').filter(({ value }) => value === 'IDLE');
  const calling = new Set(clients.map(({ context }) => context.attemptId));
  const applications = serviceAt<AmServiceState>(view, rm.amService)?.applications.values() ?? [];
  const owed = [...applications].flatMap(({ session, unsent }) =>
    session && !calling.has(session.snapshot.context.attemptId) ? [...session.snapshot.context.sent, ...unsent] : [],
  );
  return new Set(owed.map(({ completion }) => completion.id));
}

function returningIn(message: SchedulingMessage): NodeId | undefined {
  if (message.type === 'NODE_ADDED') return message.node.id;
  return message.type === 'NODE_RESTARTED' ? message.nodeId : undefined;
}

export const heartbeatInvariants: readonly Invariant[] = [
  {
    name: 'completion-queued-once',
    says: "A completion stands in the scheduler's queue at most once, however often its node reports it.",
    holds: 'always',
    reads: ['messages:NODE_ADDED', 'messages:NODE_RESTARTED', 'messages:NODE_UPDATE'],
    subjectOf({ message }: Envelope) {
      const update = message as SchedulingMessage;
      const returning = returningIn(update);
      if (returning !== undefined) return returning;
      return update.type === 'NODE_UPDATE' && update.completed.length > 0 ? update.nodeId : undefined;
    },
    *check(view) {
      let queued = new Set<string>();
      for (const { to, message } of view.messages()) {
        const update = message as SchedulingMessage;
        if (to !== rm.scheduler) continue;
        // A node that comes back is new to its RMNode, and so are its completions.
        const returning = returningIn(update);
        if (returning !== undefined) queued = new Set([...queued].filter((it) => !it.endsWith(` ${returning}`)));
        if (update.type !== 'NODE_UPDATE') continue;
        for (const { id } of update.completed) {
          const report = `${id} on ${update.nodeId}`;
          if (queued.has(report)) yield `The end of ${report} is queued for the scheduler more than once.`;
          queued.add(report);
        }
      }
    },
  },
  {
    name: 'completions-are-forgotten',
    says: 'Every completion is acknowledged in the end, and then neither the node nor its RMNode remembers it.',
    holds: 'settled',
    reads: ['rm-node', 'status-updater', 'am-service', 'amrm-client'],
    *check(view) {
      const kept = awaitingReceipt(view);
      for (const { context } of lifecycles<RMNodeContext>(view, 'rm-node')) {
        const updater = nm.statusUpdater(context.node.id);
        // A node that has died can be told nothing. What its RMNode remembers goes when that expires.
        if ((view.snapshot(updater)?.value ?? 'STOPPED') === 'STOPPED') continue;
        const repeated = serviceAt<StatusUpdaterState>(view, updater)?.completed.keys() ?? [];
        for (const id of new Set([...context.completed, ...repeated])) {
          if (!kept.has(id)) yield `The end of ${id} is never acknowledged.`;
        }
      }
    },
  },
  {
    name: 'faithful-nodes-stay',
    says: 'A node that follows the heartbeat protocol is never evicted as out of step.',
    holds: 'always',
    reads: ['node-registry'],
    *check(view) {
      for (const { nodes } of services<NodeRegistryState>(view, 'node-registry')) {
        for (const [id, { state }] of nodes) if (state === 'REBOOTED') yield `${id} was marked REBOOTED.`;
      }
    },
  },
];
