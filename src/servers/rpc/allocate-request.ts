// What an allocate call asks to have changed.
import { admissionOf } from '../../actors/reports/applications.ts';
import { containerIdFromWire, containerIdToWire } from '../../hadoop/wire/convert/ids.ts';
import { askFromWire, resourceFromWire, resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import { schedulingRequestFromWire } from '../../hadoop/wire/convert/scheduling-request.ts';
import { exception, unsupported } from '../../hadoop/wire/exceptions.ts';
import type { Read } from '../../hadoop/wire/proto.ts';
import type { masterProtocol, UpdateRequestProto } from '../../hadoop/wire/schema/master-protocol.ts';
import { ANY_HOST } from '../../records/ask.ts';
import type { UpdateError, UpdateRequest } from '../../records/container-update.ts';
import { type AttemptId, applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import type { PlacementConstraint } from '../../records/placement.ts';
import type { AskChanges } from '../../records/scheduler-messages.ts';
import { PLACEMENT_HANDLER } from '../site.ts';
import type { RpcContext } from './context.ts';

export type TagConstraints = ReadonlyMap<string, PlacementConstraint>;

export function demandPlacementHandler({ site }: RpcContext, found: string, attemptId: AttemptId): void {
  if (['scheduler', 'placement-processor'].includes(site.settings.get(PLACEMENT_HANDLER)?.trim() ?? '')) return;
  const why = `the configured ${PLACEMENT_HANDLER} cannot handle placement constraints. Set it to scheduler.`;
  throw exception('YarnException', `Found non empty ${found} for application=${attemptId}, but ${why}`);
}

function updateFromWire({ terms }: RpcContext, request: Read<typeof UpdateRequestProto>): UpdateRequest[] {
  const { id, type, version, resource, execution } = request;
  if (type === 'INCREASE_RESOURCE' || type === 'DECREASE_RESOURCE') {
    return [{ type, id: containerIdFromWire(id), version, resource: resourceFromWire(resource, terms.units) }];
  }
  if (execution === 'OPPORTUNISTIC') throw unsupported('opportunistic containers');
  // It is guaranteed already.
  return [];
}

export const updateErrorToWire = ({ reason, request, version = -1 }: UpdateError) => ({
  reason,
  version,
  request: { ...request, id: containerIdToWire(request.id), resource: resourceToWire(request.resource) },
});

export function changesFromWire(
  context: RpcContext,
  attemptId: AttemptId,
  request: Read<typeof masterProtocol.methods.allocate.request>,
  registered: TagConstraints | undefined,
): AskChanges {
  const { nodes, terms } = context;
  const { blacklist, schedulingRequests, containerUpdates } = request;
  if (schedulingRequests.length > 0) demandPlacementHandler(context, 'SchedulingRequest in AllocateRequest', attemptId);
  if (blacklist?.add.includes(ANY_HOST)) {
    throw exception('InvalidResourceBlacklistRequestException', `Cannot add ${ANY_HOST} to the blacklist!`);
  }
  const releases = request.releases.map(containerIdFromWire);
  const foreign = releases.find((id) => applicationOfContainer(id) !== applicationOfAttempt(attemptId));
  if (foreign) {
    const why = `Cannot release container : ${foreign} not belonging to this application attempt : ${attemptId}`;
    throw exception('InvalidContainerReleaseException', why);
  }
  for (const { location, label } of request.asks) {
    if (location === ANY_HOST)
      context.labels.demandKnown(label ?? admissionOf(context.cluster.system, applicationOfAttempt(attemptId))?.label);
    else if (label?.trim()) {
      const why = `Invalid resource request, only the request for * may have a node label, and not that for ${location}`;
      throw exception('InvalidLabelResourceRequestException', why);
    }
  }
  const locations = (names: readonly string[]): string[] => names.flatMap((name) => nodes.locations(name));
  const asks = request.asks
    .map((ask) => askFromWire(ask, terms.units))
    .flatMap((ask) => nodes.locations(ask.location).map((location) => ({ ...ask, location })));
  for (const each of schedulingRequests) asks.push(schedulingRequestFromWire(each, registered, terms.units));
  return {
    asks,
    releases,
    blacklist: blacklist && { add: locations(blacklist.add), remove: locations(blacklist.remove) },
    updates:
      containerUpdates.length > 0 ? containerUpdates.flatMap((each) => updateFromWire(context, each)) : undefined,
  };
}
