import { setTimeout as sleep } from 'node:timers/promises';
import { group } from 'd3-array';
import { containerIdFromWire, containerIdToWire } from '../../hadoop/wire/convert/ids.ts';
import { completionFromWire } from '../../hadoop/wire/convert/reports.ts';
import type { Token } from '../../hadoop/wire/credentials.ts';
import { HadoopException, present } from '../../hadoop/wire/exceptions.ts';
import { containerProtocol } from '../../hadoop/wire/schema/container-protocol.ts';
import type { Completion } from '../../records/container.ts';
import type { ContainerId, NodeId } from '../../records/ids.ts';
import type { LaunchSpec } from '../../records/launch.ts';
import type { Endpoint } from '../../records/node.ts';
import type { StartReply } from '../../records/node-manager-messages.ts';
import { messageOf } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';
import { Channel } from './channel.ts';
import { launchToWire, resourcesToWire } from './launch-context.ts';
import { lostInFailover } from './recount.ts';
import type { RemoteSettings, RetryPolicy } from './settings.ts';

/** A node that stays away is better left to the ResourceManager, which will place the container elsewhere. */
const NODE_MAX_WAIT_MS = 10_000;

/** One attempt's line to the NodeManagers, with the tokens that came with its grants. */
export class NodeGateway {
  readonly #retry: RetryPolicy;
  readonly #security: RemoteSettings['security'];
  readonly #nodes = new Map<
    NodeId,
    { endpoint: Endpoint; token: Token; channel?: Channel<typeof containerProtocol> }
  >();
  readonly #grants = new Map<ContainerId, { nodeId: NodeId; token: Token }>();
  readonly #started = new Set<ContainerId>();
  /** Those of them that their nodes have taken. */
  readonly #launched = new Set<ContainerId>();

  constructor({ retry, security }: RemoteSettings) {
    this.#security = security;
    this.#retry = { ...retry, maxWaitMs: Math.min(retry.maxWaitMs, NODE_MAX_WAIT_MS) };
  }

  noteNode(nodeId: NodeId, endpoint: Endpoint, token: Token): void {
    this.#nodes.set(nodeId, { ...this.#nodes.get(nodeId), endpoint, token });
  }

  noteGrant(id: ContainerId, nodeId: NodeId, token: Token): void {
    this.#grants.set(id, { nodeId, token });
  }

  forget(id: ContainerId): void {
    this.#grants.delete(id);
    this.#started.delete(id);
    this.#launched.delete(id);
  }

  /** Whether a node has taken the container, or is being asked to. */
  hasStarted(id: ContainerId): boolean {
    return this.#started.has(id);
  }

  async start(containerId: ContainerId, spec: LaunchSpec, tokens?: Uint8Array): Promise<StartReply> {
    this.#started.add(containerId);
    try {
      const { nodeId, token } = present(this.#grants.get(containerId), `grant of ${containerId}`);
      const channel = this.#channelTo(nodeId);
      const { realUser } = this.#security;
      // A node's web server may not know of proxy users, and then takes the one who fetches the logs for the real user.
      const acls = realUser ? [{ access: 'VIEW_APP' as const, acl: realUser }] : [];
      const launch = { ...launchToWire(spec, tokens), acls };
      const [refused] = (await channel.call('startContainers', { requests: [{ token, launch }] })).failed;
      // A start that was repeated, because its answer was lost, is refused for having worked.
      const isThere = async () =>
        (await channel.call('getContainerStatuses', { ids: [containerIdToWire(containerId)] })).statuses.length > 0;
      if (refused && !(await isThere())) throw new Error(refused.exception?.message);
      if (this.#started.has(containerId)) this.#launched.add(containerId);
      return { type: 'LAUNCHED', containerId };
    } catch (failure) {
      this.#started.delete(containerId);
      return { type: 'LAUNCH_FAILED', containerId, diagnostics: messageOf(failure) };
    }
  }

  /** The ends of those that a node took, and now lacks or has seen end. A node that gives no answer has said nothing. */
  async endsAmong(ids: readonly ContainerId[]): Promise<Completion[]> {
    const byNode = group(
      ids.filter((id) => this.#launched.has(id)),
      (id) => this.#grants.get(id)?.nodeId as NodeId,
    );
    const endsOn = async (nodeId: NodeId, asked: ContainerId[]): Promise<Completion[]> => {
      const request = { ids: asked.map(containerIdToWire) };
      const { statuses } = await this.#channelTo(nodeId).call('getContainerStatuses', request);
      const known = new Set(statuses.map(({ id }) => containerIdFromWire(id)));
      const ended = statuses.filter(({ state }) => state === 'COMPLETE').map(completionFromWire);
      return [...ended, ...asked.filter((id) => !known.has(id)).map(lostInFailover)];
    };
    return (await Promise.all([...byNode].map(([nodeId, asked]) => endsOn(nodeId, asked).catch(() => [])))).flat();
  }

  async stop(containerId: ContainerId): Promise<void> {
    const grant = this.#grants.get(containerId);
    if (grant) await this.#channelTo(grant.nodeId).call('stopContainers', { ids: [containerIdToWire(containerId)] });
  }

  /** Has a node fetch more resources for a container. It keeps asking, until the signal says that the container has ended. */
  async localize(id: ContainerId, resources: NonNullable<LaunchSpec['resources']>, signal: AbortSignal): Promise<void> {
    const request = { id: containerIdToWire(id), resources: resourcesToWire(resources) };
    for (let grant = this.#grants.get(id); grant; grant = this.#grants.get(id)) {
      try {
        await this.#channelTo(grant.nodeId).call('localize', request);
        return;
      } catch (failure) {
        // A node takes this call only for a container that is running.
        const isUntimely =
          failure instanceof HadoopException && /Current state is|does not exist/.test(failure.message);
        if (!isUntimely && !(failure instanceof UnreachableError)) throw failure;
      }
      await sleep(this.#retry.retryIntervalMs, undefined, { signal });
    }
  }

  close(): void {
    for (const { channel } of this.#nodes.values()) channel?.close();
  }

  #channelTo(nodeId: NodeId): Channel<typeof containerProtocol> {
    const known = () => present(this.#nodes.get(nodeId), `token for ${nodeId}`);
    const node = known();
    node.channel ??= new Channel(containerProtocol, {
      name: 'NodeManager',
      endpoints: [node.endpoint],
      identity: () => known().token,
      protection: this.#security.protection,
      retry: this.#retry,
    });
    return node.channel;
  }
}
