// Stands where the AM service would, and passes an AMRM client's calls to a real ResourceManager.
import { setTimeout as sleep } from 'node:timers/promises';
import { containerIdFromWire, containerIdToWire } from '../../hadoop/wire/convert/ids.ts';
import { completionFromWire, hasEnded, nodeFromWire, nodeIdFromWire } from '../../hadoop/wire/convert/reports.ts';
import { resourceFromWire, resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import type { Token } from '../../hadoop/wire/credentials.ts';
import { HadoopException, present } from '../../hadoop/wire/exceptions.ts';
import type { Read } from '../../hadoop/wire/proto.ts';
import { masterProtocol, type NodeToken } from '../../hadoop/wire/schema/master-protocol.ts';
import type * as wire from '../../hadoop/wire/schema/records.ts';
import type { Outcome } from '../../records/application.ts';
import { type Completion, type Container, ExitStatus } from '../../records/container.ts';
import { type AttemptId, applicationOfAttempt, type ContainerId } from '../../records/ids.ts';
import type { AllocateCall, MasterCall, MasterReply, Refusal } from '../../records/master-messages.ts';
import { NO_RESOURCE } from '../../records/resource.ts';
import type { AttemptTerms } from '../../records/scheduler-messages.ts';
import type { Address } from '../../runtime/effects.ts';
import { Channel } from './channel.ts';
import { NodeGateway } from './node-gateway.ts';
import { untoldEnds } from './recount.ts';
import { RemoteTasks, type RemoteTasksOptions } from './remote-tasks.ts';
import { pollDelay, type YarnClient } from './yarn-client.ts';

export interface MasterGatewayOptions extends Omit<RemoteTasksOptions, 'nodes'> {
  readonly yarn: YarnClient;
  readonly attemptId: AttemptId;
  readonly token: Token;
  /** What is known before registering, for a registration whose answer was lost. */
  readonly terms: AttemptTerms;
  readonly reply: (to: Address<MasterReply>, reply: MasterReply) => void;
  /** The ResourceManager will take no more calls from this attempt; with a failure if it could not be asked. */
  readonly onOver: (failure?: unknown) => void;
}

function refusalOf({ className }: HadoopException): Refusal {
  if (className.endsWith('.ApplicationMasterNotRegisteredException')) return 'ApplicationMasterNotRegisteredException';
  const isOver = /(AttemptNotFoundException|InvalidToken)$/.test(className);
  return isOver ? 'ApplicationAttemptNotFoundException' : 'InvalidResourceRequestException';
}

export class MasterGateway {
  readonly nodes: NodeGateway;
  readonly tasks: RemoteTasks;
  readonly options: MasterGatewayOptions;
  readonly #channel: Channel<typeof masterProtocol>;
  /** Of containers whose output has been brought back. The next response carries them. */
  readonly #completions: Completion[] = [];
  /** The containers whose ends have not been heard of. */
  readonly #held = new Set<ContainerId>();
  /** The ends of those that the ResourceManager does not list. They count unless the next response tells its own. */
  readonly #unlisted: Completion[] = [];
  #recounting: AbortController | undefined;
  #token: Token;
  #wake: Address<MasterReply> | undefined;
  #poll: NodeJS.Timeout | undefined;
  #quietPolls = 0;
  #allocating = false;
  /** The ResourceManager would repeat its own answer, but not the completions that were added to it here. */
  #lastAnswer: { readonly responseId: number; readonly reply: MasterReply } | undefined;

  constructor(options: MasterGatewayOptions) {
    const { schedulerEndpoints: endpoints, retry, security } = options.settings;
    this.options = options;
    this.nodes = new NodeGateway(options.settings);
    this.tasks = new RemoteTasks({ ...options, nodes: this.nodes });
    this.#token = options.token;
    this.#channel = new Channel(masterProtocol, {
      name: 'ResourceManager',
      endpoints,
      retry,
      protection: security.protection,
      identity: () => this.#token,
    });
  }

  async take(call: MasterCall): Promise<void> {
    const { reply, onOver } = this.options;
    // The channel repeats a call by itself, so the client's own retry would add nothing.
    if (call.type === 'ALLOCATE_CALL' && this.#allocating) return;
    if (call.type === 'ALLOCATE_CALL' && call.responseId === this.#lastAnswer?.responseId) {
      return reply(call.replyTo, this.#lastAnswer.reply);
    }
    clearTimeout(this.#poll);
    try {
      reply(call.replyTo, await this.#answer(call));
      if (call.type === 'FINISH_AM') onOver();
    } catch (failure) {
      if (!(failure instanceof HadoopException)) return onOver(failure);
      const exception = refusalOf(failure);
      if (exception === 'ApplicationAttemptNotFoundException') onOver();
      else if (call.type !== 'ALLOCATE_CALL') onOver(failure);
      else reply(call.replyTo, { type: 'AM_REFUSED', exception, diagnostics: failure.message });
    }
  }

  /** Resolves when what its tasks wrote has been brought back. */
  async close(): Promise<void> {
    this.#wake = undefined;
    this.#recounting?.abort();
    clearTimeout(this.#poll);
    this.#channel.close();
    await this.tasks.finishAll().finally(() => this.nodes.close());
  }

  async #answer(call: MasterCall): Promise<MasterReply> {
    if (call.type === 'REGISTER_AM') {
      this.#wake = call.wake;
      this.#lastAnswer = undefined;
      const earlier = [...this.#held];
      const terms = await this.#register(call.endpoint);
      if (earlier.length > 0) void this.#recount(earlier);
      return { type: 'AM_REGISTERED', terms };
    }
    if (call.type === 'ALLOCATE_CALL') {
      this.#allocating = true;
      try {
        this.#lastAnswer = { responseId: call.responseId, reply: await this.#allocate(call) };
        return this.#lastAnswer.reply;
      } finally {
        this.#allocating = false;
      }
    }
    try {
      await this.#unregister(call.outcome, call.trackingUrl);
      return { type: 'AM_FINISHED' };
    } catch (failure) {
      const isForgotten =
        failure instanceof HadoopException && refusalOf(failure) === 'ApplicationMasterNotRegisteredException';
      if (!isForgotten) throw failure;
      await this.#register({ host: '', rpcPort: -1, trackingUrl: '' });
      return this.#answer(call);
    }
  }

  async #unregister(outcome: Outcome, trackingUrl: string | undefined): Promise<void> {
    const { yarn, attemptId, io } = this.options;
    await this.tasks.finishAll();
    const isLost = io.failure !== undefined && outcome.finalStatus === 'SUCCEEDED';
    const request = {
      ...(isLost ? { finalStatus: 'FAILED' as const, diagnostics: io.failure } : outcome),
      trackingUrl,
    };
    // Hadoop tells an unmanaged master that it is unregistered before it has stored that. After a failover the attempt
    // then waits for its master again, which the token in its report shows.
    for (let polls = 0, isAwaited = true; ; polls++) {
      const isPending: boolean =
        isAwaited && !(await this.#channel.call('finishApplicationMaster', request)).unregistered;
      const { application, masterToken } = await yarn.report(applicationOfAttempt(attemptId));
      if (hasEnded(application)) return;
      // A master that has a container is never shown that token, but is told the truth.
      isAwaited = masterToken !== undefined || isPending;
      await sleep(pollDelay(polls));
    }
  }

  async #register(endpoint: { host: string; rpcPort: number; trackingUrl: string }): Promise<AttemptTerms> {
    const { terms } = this.options;
    try {
      const {
        queue = terms.queue,
        maximum,
        inherited,
        nodeTokens,
      } = await this.#channel.call('registerApplicationMaster', endpoint);
      const bounds = { ...terms.bounds, maximum: resourceFromWire(maximum) };
      return { queue, bounds, inherited: this.#noteGrants(inherited, nodeTokens) };
    } catch (failure) {
      if (failure instanceof HadoopException && failure.message.includes('already registered')) return terms;
      throw failure;
    }
  }

  async #allocate({ asks, releases, blacklist, responseId, progress }: AllocateCall): Promise<MasterReply> {
    // They stay until a call is answered.
    const { length: unlisted } = this.#unlisted;
    const response = await this.#channel.call('allocate', {
      ...{ blacklist, responseId, progress },
      asks: asks.map((ask) => ({
        ...ask,
        priority: { priority: ask.priority },
        resource: resourceToWire(ask.resource),
      })),
      releases: releases.map(containerIdToWire),
    });
    this.#token = response.masterToken ?? this.#token;
    const granted = this.#noteGrants(response.granted, response.nodeTokens);
    for (const status of response.completed) void this.#noteEnd(completionFromWire(status));
    // A ResourceManager knows nothing of a grant that its predecessor made and no node started, and never reports its end.
    for (const id of releases.filter((released) => !this.nodes.hasStarted(released))) {
      void this.#noteEnd({ id, exitStatus: ExitStatus.ABORTED, diagnostics: 'Container released by application' });
    }
    for (const completion of this.#unlisted.splice(0, unlisted)) void this.#noteEnd(completion);
    const completed = this.#completions.splice(0);
    this.#pollAgain(asks.length + granted.length + completed.length > 0);
    const { strict, negotiable } = response.preemption ?? {};
    return {
      type: 'ALLOCATE_RESPONSE',
      responseId: response.responseId ?? 0,
      granted,
      completed,
      headroom: response.headroom ? resourceFromWire(response.headroom) : NO_RESOURCE,
      clusterNodes: response.clusterNodes ?? 0,
      applicationPriority: response.applicationPriority?.priority ?? 0,
      preempting: [...(strict?.containers ?? []), ...(negotiable?.containers ?? [])].map(({ id }) =>
        containerIdFromWire(id),
      ),
      updatedNodes: response.updatedNodes
        .map(nodeFromWire)
        .map((node) => ({ node, state: node.state, healthReport: node.healthReport })),
    };
  }

  /** Whoever hears that a container has ended may read its logs and results at once. So the news waits for them, and no call does. */
  async #noteEnd(completion: Completion): Promise<void> {
    const { id } = completion;
    if (!this.#held.delete(id)) return;
    this.nodes.forget(id);
    await this.tasks.finish(completion);
    this.#completions.push(completion);
    if (this.#wake) this.options.reply(this.#wake, { type: 'ALLOCATE_NOW' });
  }

  async #recount(earlier: readonly ContainerId[]): Promise<void> {
    const { yarn, attemptId, settings, onOver } = this.options;
    this.#recounting?.abort();
    this.#recounting = new AbortController();
    const { signal } = this.#recounting;
    const found = untoldEnds(earlier, {
      nodeExpiryMs: settings.nodeExpiryMs,
      signal,
      isHeld: (id) => this.#held.has(id),
      listed: async () => (await yarn.containers(attemptId)).map(({ id }) => id),
      endsAmong: (ids) => this.nodes.endsAmong(ids),
    });
    try {
      for await (const ends of found) for (const end of ends) this.#unlisted.push(end);
    } catch (failure) {
      if (!signal.aborted) onOver(failure);
    }
  }

  #pollAgain(hadNews: boolean): void {
    const wake = this.#wake;
    this.#quietPolls = hadNews ? 0 : this.#quietPolls + 1;
    if (wake)
      this.#poll = setTimeout(() => this.options.reply(wake, { type: 'ALLOCATE_NOW' }), pollDelay(this.#quietPolls));
  }

  #noteGrants(grants: readonly Read<typeof wire.Container>[], tokens: readonly Read<typeof NodeToken>[]): Container[] {
    for (const { nodeId, token } of tokens) {
      const { host = '', port = 0 } = nodeId ?? {};
      this.nodes.noteNode(nodeIdFromWire(nodeId), { host, port }, present(token, 'node token'));
    }
    return grants.map((grant) => {
      const [id, nodeId] = [containerIdFromWire(grant.id), nodeIdFromWire(grant.nodeId)];
      this.#held.add(id);
      if (grant.token) this.nodes.noteGrant(id, nodeId, grant.token);
      this.tasks.expect(id, grant.httpAddress ?? '');
      return {
        id,
        nodeId,
        host: grant.nodeId?.host ?? '',
        resource: resourceFromWire(grant.resource),
        priority: grant.priority?.priority ?? 0,
        allocationRequestId: grant.allocationRequestId ?? 0,
      };
    });
  }
}
