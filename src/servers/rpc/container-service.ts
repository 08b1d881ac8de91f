// ContainerManagementProtocol on one node. A caller may touch only the containers of its own application.

import { admissionOf } from '../../actors/reports/applications.ts';
import { containerIdFromWire, containerIdToWire } from '../../hadoop/wire/convert/ids.ts';
import { demandKnownServices, launchFromWire } from '../../hadoop/wire/convert/launch.ts';
import { exception, present } from '../../hadoop/wire/exceptions.ts';
import type { Read, Written } from '../../hadoop/wire/proto.ts';
import { type ContainerFailure, containerProtocol } from '../../hadoop/wire/schema/container-protocol.ts';
import type * as wire from '../../hadoop/wire/schema/records.ts';
import { nm } from '../../records/addresses.ts';
import {
  type ApplicationId,
  type AttemptId,
  applicationOfAttempt,
  applicationOfContainer,
  type ContainerId,
} from '../../records/ids.ts';
import type { NodeInfo } from '../../records/node.ts';
import type {
  ContainerManagerMessage,
  StartReply,
  StopReply,
  UpdateReply,
} from '../../records/node-manager-messages.ts';
import type { ContainerReport } from '../../records/reports.ts';
import { messageOf } from '../../runtime/errors.ts';
import { MessageLost } from '../../runtime/replies.ts';
import { asException, type Service } from './connection.ts';
import type { RpcContext } from './context.ts';
import { type NodeShuffle, shuffleJobIn } from './node-shuffle.ts';
import { containerStatusToWire } from './reports.ts';
import type { ContainerTokenFields } from './token-authority.ts';

const WITHOUT_SPARK_SHUFFLE =
  'Set spark.shuffle.service.enabled=false. For dynamic allocation, set spark.dynamicAllocation.shuffleTracking.enabled=true.';

export const SIGNALS = {
  OUTPUT_THREAD_DUMP: 'SIGQUIT',
  GRACEFUL_SHUTDOWN: 'SIGTERM',
  FORCEFUL_SHUTDOWN: 'SIGKILL',
} as const;

function demandOwner(caller: AttemptId, id: ContainerId, action: string): void {
  if (applicationOfContainer(id) === applicationOfAttempt(caller)) return;
  throw exception(
    'YarnException',
    `${caller} attempted to ${action} non-application container : ${id}, which is another application's.`,
  );
}

/** One call carries many containers, and each succeeds or fails alone. */
async function forEachContainer<Item, Result>(
  items: readonly Item[],
  idOf: (item: Item) => ContainerId,
  work: (item: Item) => Result | Promise<Result>,
) {
  const outcome = {
    results: [] as Result[],
    succeeded: [] as Written<typeof wire.ContainerId>[],
    failed: [] as Written<typeof ContainerFailure>[],
  };
  for (const item of items) {
    const id = containerIdToWire(idOf(item));
    try {
      outcome.results.push(await work(item));
      outcome.succeeded.push(id);
    } catch (failure) {
      if (failure instanceof MessageLost) throw failure;
      const { className, message } = asException(failure);
      outcome.failed.push({ id, exception: { className, message } });
    }
  }
  return outcome;
}

export function containerService(
  { cluster, authority, terms }: RpcContext,
  node: NodeInfo,
  shuffle: NodeShuffle,
): Service<typeof containerProtocol, AttemptId> {
  /** Asked for in a call that has had no answer. A client then calls again, which is no second start. */
  const unanswered = new Set<ContainerId>();

  /** Spark would ask again and again, and say why only in its ApplicationMaster's log. */
  function endSparkIfRefused(id: ApplicationId, { serviceData }: Read<typeof wire.LaunchContext>): void {
    try {
      if (admissionOf(cluster.system, id)?.type === 'SPARK') demandKnownServices(serviceData);
    } catch (failure) {
      cluster.kill(id, `${messageOf(failure)} ${WITHOUT_SPARK_SHUFFLE}`);
    }
  }

  async function start(
    verified: ContainerTokenFields,
    launch: Read<typeof wire.LaunchContext>,
    isRetry: boolean,
  ): Promise<void> {
    const { user, expiresAt } = verified;
    const container = { ...verified.container, nodeId: node.id, host: node.host };
    if (expiresAt < cluster.live.now()) throw exception('InvalidToken', `The token of ${container.id} has expired.`);
    endSparkIfRefused(applicationOfContainer(container.id), launch);
    const spec = launchFromWire(launch, terms);
    const job = shuffleJobIn(launch.serviceData);
    const reply = await cluster.ask<ContainerManagerMessage, StartReply>(nm.manager(node.id), (replyTo) => ({
      type: 'START_CONTAINER',
      ...{ container, user, spec, replyTo },
    }));
    if (reply.type === 'LAUNCH_FAILED') throw exception('YarnException', reply.diagnostics);
    if (reply.repeated && !isRetry)
      throw exception(
        'YarnException',
        `Unauthorized request to start container.\n Attempt to relaunch the same container with id ${container.id}.`,
      );
    if (job) shuffle.admit(applicationOfContainer(container.id), job);
  }

  async function updateContainer(
    { tokens }: Read<typeof containerProtocol.methods.updateContainer.request>,
    caller: AttemptId,
  ) {
    return forEachContainer(
      tokens.map((token) => authority.verifyContainerToken(token, node.id)),
      ({ container }) => container.id,
      async ({ container: { id, resource, version = 0 }, expiresAt }) => {
        demandOwner(caller, id, 'update');
        if (expiresAt < cluster.live.now()) throw exception('YarnException', `The token of ${id} has expired.`);
        const reply = await cluster.ask<ContainerManagerMessage, UpdateReply>(nm.manager(node.id), (replyTo) => ({
          type: 'UPDATE_CONTAINER',
          update: { id, resource, version },
          replyTo,
        }));
        if (reply.type === 'UPDATE_REFUSED') throw exception('YarnException', reply.diagnostics);
      },
    );
  }

  function ownContainer(caller: AttemptId, id: ContainerId, action: string): ContainerReport {
    demandOwner(caller, id, action);
    const report = cluster.containers.get(id);
    if (report?.container.nodeId === node.id) return report;
    throw exception('YarnException', `Container ${id} is not handled by this NodeManager`);
  }

  const forEachOwn = <Result>(
    ids: readonly Read<typeof wire.ContainerId>[],
    caller: AttemptId,
    action: string,
    work: (report: ContainerReport) => Result,
  ) => forEachContainer(ids.map(containerIdFromWire), String, (id) => work(ownContainer(caller, id, action)));

  return {
    protocol: containerProtocol,
    secretManager: authority.nodeSecretManager(node.id),
    handlers: {
      async startContainers({ requests }, caller) {
        // A forged token fails the whole call, because no id in it can be trusted to report against.
        const starts = requests.map(({ token, launch }) => ({
          verified: authority.verifyContainerToken(present(token, 'container token'), node.id),
          launch,
        }));
        const ids = starts.map(({ verified }) => verified.container.id);
        const retried = ids.filter((id) => unanswered.has(id));
        for (const id of ids) unanswered.add(id);
        const { succeeded, failed } = await forEachContainer(
          starts,
          ({ verified }) => verified.container.id,
          ({ verified, launch }) => {
            demandOwner(caller, verified.container.id, 'start');
            return start(verified, present(launch, 'launch context'), retried.includes(verified.container.id));
          },
        );
        for (const id of ids) unanswered.delete(id);
        return { succeeded, failed, services: shuffle.services };
      },

      updateContainer,
      increaseContainersResource: updateContainer,

      stopContainers: ({ ids }, caller) =>
        forEachOwn(ids, caller, 'stop', ({ container }) =>
          cluster.ask<ContainerManagerMessage, StopReply>(nm.manager(node.id), (replyTo) => ({
            type: 'STOP_CONTAINER',
            containerId: container.id,
            replyTo,
          })),
        ),

      // As in Hadoop, a container that is not running here is no error: MapReduce would not go on to stop it.
      signalToContainer({ id, signal }, caller) {
        const containerId = containerIdFromWire(id);
        demandOwner(caller, containerId, 'signal');
        const isHere = cluster.containers.get(containerId)?.container.nodeId === node.id;
        if (isHere) cluster.ports.signal(containerId, SIGNALS[signal]);
        return {};
      },

      async getContainerStatuses({ ids }, caller) {
        const { results, failed } = await forEachOwn(ids, caller, 'get status for', containerStatusToWire);
        return { statuses: results, failed };
      },
    },
  };
}
