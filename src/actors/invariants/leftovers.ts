// At rest nobody keeps anything for work that is over.

import type { AmrmClientContext } from '../../machines/amrm-client.ts';
import { nm, rm } from '../../records/addresses.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { lifecycles, type SystemView, serviceAt, services } from '../../runtime/view.ts';
import type { AmrmClientState } from '../master/amrm-client.ts';
import type { LocalizerState } from '../node-manager/localizer.ts';
import type { StatusUpdaterState } from '../node-manager/status-updater.ts';
import type { AmServiceState } from '../resource-manager/am-service.ts';
import type { UnmanagedLauncherState } from '../resource-manager/unmanaged-launcher.ts';
import { atRest } from './at-rest.ts';

function* keptCalls(view: SystemView): Iterable<string> {
  for (const { address, value } of lifecycles(view, 'status-updater')) {
    const { unanswered, running, completed, applications } = serviceAt(view, address) as StatusUpdaterState;
    if (unanswered && value !== 'HEARTBEATING') yield `${address} keeps a heartbeat that is over.`;
    if (value === 'STOPPED' && running.size + completed.size + applications.size > 0)
      yield `${address} has stopped, and keeps what it reported on.`;
  }
  for (const { address, value } of lifecycles<AmrmClientContext>(view, 'amrm-client')) {
    const { unanswered, nodeCalls } = serviceAt(view, address) as AmrmClientState;
    if (unanswered && ['IDLE', 'UNREGISTERED', 'DISMISSED'].includes(value))
      yield `${address} keeps a call that is over.`;
    const isRepeating = view.requests().some(({ owner }) => owner === address);
    for (const { to, message } of isRepeating ? nodeCalls.values() : [])
      if (view.snapshot(to)) yield `${address} never gets its ${message.type} through to ${to}.`;
  }
  for (const [id, { session }] of serviceAt<AmServiceState>(view, rm.amService)?.byAttempt ?? []) {
    const { registerCallers = [], allocateCallers = [], finishCallers = [] } = session?.snapshot.context ?? {};
    const [caller] = [...registerCallers, ...allocateCallers, ...finishCallers];
    if (caller) yield `The session of ${id} keeps ${caller} as a caller.`;
  }
  for (const { nodeId, active, waiting } of services<LocalizerState>(view, 'localizer'))
    if (active.size + waiting.size > 0) yield `${nm.localizer(nodeId)} keeps a download that is not under way.`;
}

function* keptMasters(view: SystemView): Iterable<string> {
  const masters = serviceAt<UnmanagedLauncherState>(view, rm.launcher)?.masters;
  if (!masters || !view.snapshot(rm.apps)) return;
  for (const { address } of view.actors('amrm-client')) {
    const [, id] = /^rm-launcher\/(\w+)/.exec(address) ?? [];
    if (id && !view.snapshot(rm.attempt(id))) yield `${id} has ended, and its master runs on.`;
  }
}

export const leftoverInvariants: readonly Invariant[] = [
  atRest(
    'calls-leave-nothing',
    'Neither side keeps a call, a heartbeat or a download that is over.',
    ['status-updater', 'amrm-client', 'am-service', 'localizer', 'node-manager'],
    keptCalls,
  ),
  atRest(
    'masters-end-with-their-attempts',
    'An unmanaged master that outlives ResourceManagers does not outlive its attempt.',
    ['unmanaged-launcher', 'amrm-client', 'app-attempt', 'app-manager'],
    keptMasters,
  ),
];
