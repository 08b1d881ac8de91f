// ApplicationMasterProtocol, as messages to the AM service. The caller's attempt comes from its token alone.

import { admissionOf } from '../../actors/reports/applications.ts';
import { containerIdToWire } from '../../hadoop/wire/convert/ids.ts';
import { resourceToWire, resourceTypesToWire } from '../../hadoop/wire/convert/resources.ts';
import { tagConstraintsFromWire } from '../../hadoop/wire/convert/scheduling-request.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import type { Read, Written } from '../../hadoop/wire/proto.ts';
import { masterProtocol } from '../../hadoop/wire/schema/master-protocol.ts';
import type * as wire from '../../hadoop/wire/schema/records.ts';
import { rm } from '../../records/addresses.ts';
import type { FinalStatus } from '../../records/application.ts';
import type { Container } from '../../records/container.ts';
import { type ApplicationId, type AttemptId, applicationOfAttempt } from '../../records/ids.ts';
import type { MasterCall, MasterReply } from '../../records/master-messages.ts';
import type { Address } from '../../runtime/effects.ts';
import { MessageLost } from '../../runtime/replies.ts';
import { changesFromWire, demandPlacementHandler, type TagConstraints, updateErrorToWire } from './allocate-request.ts';
import type { Service } from './connection.ts';
import type { RpcContext } from './context.ts';
import { completionToWire, nodeNewsToWire } from './reports.ts';

/** Grants as an ApplicationMaster gets them: each with its token, and with a token for each of their nodes. */
function grantsToWire(context: RpcContext, attemptId: AttemptId, containers: readonly Container[]) {
  if (containers.length === 0) return { containers: [], nodeTokens: [] };
  const { cluster, authority, nodes, webAddress } = context;
  const user = admissionOf(cluster.system, applicationOfAttempt(attemptId))?.user ?? '';
  const expiresAt = cluster.live.now() + cluster.config.scheduler.containerExpiryMs;
  const grantToWire = (container: Container): Written<typeof wire.Container> => {
    const endpoint = nodes.endpoint(container.nodeId);
    return {
      id: containerIdToWire(container.id),
      nodeId: endpoint,
      httpAddress: webAddress,
      resource: resourceToWire(container.resource),
      priority: { priority: container.priority },
      token: authority.containerToken({ container, user, expiresAt }, container.nodeId, endpoint),
      allocationRequestId: container.allocationRequestId,
      version: container.version,
      tags: container.tags,
    };
  };
  // Hadoop sends each node's token once. Ours is the same every time, so repeating it spares keeping a list.
  const nodeTokens = [...new Set(containers.map(({ nodeId }) => nodeId))].map((node) => ({
    nodeId: nodes.endpoint(node),
    token: authority.nodeToken(attemptId, user, node, nodes.endpoint(node)),
  }));
  return { containers: containers.map(grantToWire), nodeTokens };
}

/** ENDED is how an application with subtasks says that it makes no claim either way. */
const finalStatusFromWire = (status: Read<typeof wire.FinalStatus> = 'UNDEFINED'): FinalStatus =>
  status === 'ENDED' ? 'UNDEFINED' : status;

export function masterService(context: RpcContext): Service<typeof masterProtocol, AttemptId> {
  const { cluster } = context;
  /** Those whose registration has had no answer. A client then calls again, which is no second registration. */
  const unanswered = new Set<AttemptId>();
  const tagConstraints = new Map<ApplicationId, TagConstraints>();
  cluster.applicationEnded$.subscribe(({ id }) => tagConstraints.delete(id));

  async function call<Type extends MasterReply['type']>(
    message: (replyTo: Address<MasterReply>) => MasterCall,
    expected: Type,
  ): Promise<Extract<MasterReply, { type: Type }>> {
    const reply = await cluster.system.ask(rm.amService, message);
    if (reply.type === 'AM_REFUSED') throw exception(reply.exception, reply.diagnostics);
    if (reply.type !== expected) throw new Error(`Expected ${expected}, and got ${reply.type}.`);
    return reply as Extract<MasterReply, { type: Type }>;
  }

  return {
    protocol: masterProtocol,
    secretManager: context.authority.masterSecretManager(),
    onConnection: (attemptId) => context.results.noteMasterConnection(attemptId),
    handlers: {
      async registerApplicationMaster({ host = '', rpcPort = -1, trackingUrl = '', placementConstraints }, attemptId) {
        const constraints = tagConstraintsFromWire(placementConstraints);
        if (placementConstraints.length > 0) {
          demandPlacementHandler(context, 'placement constraints map in RegisterApplicationMasterRequest', attemptId);
        }
        const endpoint = { host, rpcPort, trackingUrl };
        const isRetry = unanswered.has(attemptId);
        const { terms } = await call(
          (replyTo) => ({ type: 'REGISTER_AM', attemptId, replyTo, endpoint, isRetry }),
          'AM_REGISTERED',
        ).catch((failure) => {
          if (failure instanceof MessageLost) unanswered.add(attemptId);
          throw failure;
        });
        unanswered.delete(attemptId);
        if (constraints.size > 0) tagConstraints.set(applicationOfAttempt(attemptId), constraints);
        const { containers, nodeTokens } = grantsToWire(context, attemptId, terms.inherited);
        const { calculator } = cluster.config.scheduler;
        const { VIEW_APP, MODIFY_APP } = admissionOf(cluster.system, applicationOfAttempt(attemptId))?.acls ?? {};
        const acls = [
          { access: 'VIEW_APP', acl: VIEW_APP },
          { access: 'MODIFY_APP', acl: MODIFY_APP },
        ] as const;
        return {
          acls: acls.filter(({ acl }) => acl !== undefined),
          maximum: resourceToWire(terms.bounds.maximum),
          queue: terms.queue,
          inherited: containers,
          nodeTokens,
          scheduledBy: calculator === 'dominant' ? ['MEMORY', 'CPU'] : ['MEMORY'],
          resourceTypes: resourceTypesToWire(context.terms.units),
        };
      },

      async allocate(request, attemptId) {
        const changes = changesFromWire(
          context,
          attemptId,
          request,
          tagConstraints.size > 0 ? tagConstraints.get(applicationOfAttempt(attemptId)) : undefined,
        );
        const { responseId = 0, trackingUrl } = request;
        const progress = Math.min(1, Math.max(0, request.progress || 0));
        const response = await call(
          (replyTo) => ({ type: 'ALLOCATE_CALL', attemptId, replyTo, responseId, progress, trackingUrl, ...changes }),
          'ALLOCATE_RESPONSE',
        );
        const { containers, nodeTokens } = grantsToWire(context, attemptId, response.granted);
        const preempting = response.preempting.map((id) => ({ id: containerIdToWire(id) }));
        return {
          responseId: response.responseId,
          granted: containers,
          nodeTokens,
          completed: response.completed.map((completion) => completionToWire(context, completion)),
          headroom: resourceToWire(response.headroom),
          updatedNodes: response.updatedNodes.map((news) => nodeNewsToWire(context, news)),
          clusterNodes: response.clusterNodes,
          preemption:
            preempting.length > 0
              ? { [cluster.config.scheduler.fair ? 'strict' : 'negotiable']: { containers: preempting } }
              : undefined,
          updateErrors: response.updateErrors?.map(updateErrorToWire),
          updated: response.updated?.flatMap(({ type, container }) =>
            grantsToWire(context, attemptId, [container]).containers.map((container) => ({ type, container })),
          ),
          applicationPriority: { priority: response.applicationPriority },
        };
      },

      async finishApplicationMaster({ diagnostics = '', finalStatus, trackingUrl }, attemptId) {
        const outcome = { finalStatus: finalStatusFromWire(finalStatus), diagnostics };
        await call((replyTo) => ({ type: 'FINISH_AM', attemptId, replyTo, outcome, trackingUrl }), 'AM_FINISHED');
        context.logs.noteUnregistered(applicationOfAttempt(attemptId));
        context.results.noteUnregistered(applicationOfAttempt(attemptId));
        return { unregistered: true };
      },
    },
  };
}
