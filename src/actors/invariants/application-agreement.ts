// The actors that keep track of one application, or of its requests, agree at rest.

import type { AmrmClientContext } from '../../machines/amrm-client.ts';
import { type AppContext, currentAttempt } from '../../machines/app.ts';
import type { JobMasterContext } from '../../machines/job-master.ts';
import type { RMNodeContext } from '../../machines/rm-node.ts';
import { nm, rm } from '../../records/addresses.ts';
import { hasMember } from '../../records/bag.ts';
import { applicationOfAttempt } from '../../records/ids.ts';
import { amrmOf } from '../../records/master-place.ts';
import type { Invariant } from '../../runtime/invariant.ts';
import { MONITOR } from '../../runtime/monitor.ts';
import { lifecycleAt, lifecycles, type SystemView, serviceAt } from '../../runtime/view.ts';
import { schedulerIn } from '../../scheduler/reader.ts';
import type { AmrmClientState } from '../master/amrm-client.ts';
import type { JobMasterState } from '../master/job-master.ts';
import type { AmServiceState } from '../resource-manager/am-service.ts';
import { containersAskedIn } from '../specification/amrm-clients.ts';
import { historyIn } from '../specification/clause.ts';
import { atRest, disagreement } from './at-rest.ts';

const STAGE_OF_SESSION: Record<string, string> = { NEW: 'ACCEPTED', REGISTERED: 'RUNNING', FINISHED: 'FINISHING' };

function* applicationDisagreements(view: SystemView): Iterable<string> {
  for (const { value, context } of lifecycles<AppContext>(view, 'app')) {
    const { id } = context.submission;
    const attemptId = currentAttempt(context);
    const attempt = lifecycleAt(view, rm.attempt(attemptId))?.value;
    const session = serviceAt<AmServiceState>(view, rm.amService)?.byAttempt.get(attemptId)?.session?.snapshot.value;
    const stage = (state: unknown) =>
      ['SCHEDULED', 'ALLOCATED', 'LAUNCHED'].includes(`${state}`) ? 'ACCEPTED' : state;
    const ofSession = STAGE_OF_SESSION[`${session}`];
    yield* disagreement(
      `The state of ${id}`,
      ['itself', value],
      ['its attempt', stage(attempt)],
      ['its session', ofSession],
    );
    for (const { context: node } of lifecycles<RMNodeContext>(view, 'rm-node'))
      if (node.applications.includes(id) && !hasMember(context.nodes, node.node.id))
        yield `${id} does not know that ${node.node.id} has its files.`;
    const scheduled = schedulerIn(view)?.application(id);
    yield* disagreement(
      `The attempt, queue and priority of ${id}`,
      ['itself', `${attemptId} ${context.queue} ${context.priority}`],
      ['the scheduler', `${scheduled?.attempt?.id} ${scheduled?.queue} ${scheduled?.priority}`],
    );
  }
}

function* masterDisagreements(view: SystemView): Iterable<string> {
  const wantedBy = (client: string) => serviceAt<AmrmClientState>(view, client)?.table.requests;
  for (const { address, value, context } of lifecycles<JobMasterContext>(view, 'job-master')) {
    const { place, plan, ended } = context;
    if (value !== 'WORKING' && place.containerId !== undefined && view.snapshot(rm.apps))
      yield `${address} never exits.`;
    if (value !== 'WORKING') continue;
    const wanted = [...(wantedBy(amrmOf(place))?.values() ?? [])].reduce((sum, { remaining }) => sum + remaining, 0);
    const tasks = [...(serviceAt<JobMasterState>(view, address)?.running.keys() ?? [])];
    const running = tasks.length;
    const client = lifecycleAt<AmrmClientContext>(view, amrmOf(place));
    for (const id of client?.value === 'IDLE' ? tasks : []) {
      const { nodeId, state } = schedulerIn(view)?.container(id) ?? {};
      const isHeld = serviceAt<AmrmClientState>(view, amrmOf(place))?.held?.has(id) ?? true;
      if (!isHeld) yield `${address} waits for ${id}, which has ended.`;
      if (state === 'ACQUIRED' && view.snapshot(nm.statusUpdater(nodeId ?? ''))?.value === 'IDLE')
        yield `${address} neither starts nor releases ${id}.`;
    }
    if (client && ended > 0)
      yield* disagreement(
        `The progress of ${address}`,
        ['itself', ended / plan.count],
        ['its client', client.context.progress],
      );
    if (ended >= plan.count || view.snapshot(amrmOf(place))?.value === 'DISMISSED')
      yield `${address} never unregisters.`;
    yield* disagreement(
      `The tasks that ${address} has left`,
      ['its plan', plan.count - ended],
      ['its client', running + wanted],
    );
  }
  for (const { address, context } of lifecycles<AmrmClientContext>(view, 'amrm-client')) {
    const { attemptId } = context;
    const application = historyIn(view)?.applications.get(applicationOfAttempt(attemptId));
    const requests = application?.unjudged ? undefined : application?.attempts.get(attemptId)?.requests;
    for (const [id, { versions, removed, refused, handedOver = 0 }] of requests ?? []) {
      if (versions.length > 1 || refused) continue;
      const left = removed ? 0 : containersAskedIn(versions) - handedOver;
      yield* disagreement(
        `What is left of request ${id}`,
        ['its master', left],
        [address, wantedBy(address)?.get(id)?.remaining ?? 0],
      );
    }
  }
}

export const applicationAgreement: readonly Invariant[] = [
  atRest(
    'applications-are-known-as-they-are',
    'An application, its attempt, its session and the scheduler agree on its state and queue.',
    ['app', 'app-attempt', 'am-service', 'scheduler', 'rm-node'],
    applicationDisagreements,
  ),
  atRest(
    'masters-want-what-they-lack',
    'A job has a container or a request for each unfinished task, and a client keeps each open request.',
    ['job-master', 'amrm-client', 'app-manager', 'scheduler', 'status-updater', MONITOR],
    masterDisagreements,
  ),
];
