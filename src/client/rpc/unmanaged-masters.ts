import { masterLogic } from '../../actors/master/wiring.ts';
import { hasEnded } from '../../hadoop/wire/convert/reports.ts';
import type { Token } from '../../hadoop/wire/credentials.ts';
import { LiveSystem } from '../../hosts/live/live-system.ts';
import { rm } from '../../records/addresses.ts';
import { type ApplicationId, applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import type { ActorCommand, ExecCommand, LaunchSpec } from '../../records/launch.ts';
import type { MasterCall } from '../../records/master-messages.ts';
import type { ContainerManagerMessage } from '../../records/node-manager-messages.ts';
import type { RemoteApplication } from '../../records/reports.ts';
import { NO_RESOURCE, type Resource } from '../../records/resource.ts';
import { messageOf } from '../../runtime/errors.ts';
import { UnreachableError } from '../errors.ts';
import type { MasterContainer } from './master-container.ts';
import { MasterGateway, type MasterGatewayOptions } from './master-gateway.ts';

/** An application that has been submitted, and all that its attempt will need. */
interface Launch extends Pick<MasterGatewayOptions, 'settings' | 'yarn' | 'staging' | 'tokens' | 'io' | 'input'> {
  readonly id: ApplicationId;
  readonly command: ActorCommand;
  readonly maximum: Resource;
  /** Where Hadoop would not give an unmanaged master its token. */
  readonly container: MasterContainer | undefined;
  /** Aborted, with the diagnostics, when it is to be killed. */
  readonly killed: AbortSignal;
}

export class UnmanagedMasters {
  readonly live: LiveSystem;
  readonly #warn: (warning: string) => void;
  readonly #gateways = new Map<ApplicationId, MasterGateway>();

  constructor(warn: (warning: string) => void) {
    this.#warn = warn;
    const onFailure = (failure: unknown): void => {
      for (const { options } of this.#gateways.values()) options.onOver(failure);
    };
    this.live = new LiveSystem({ wiring: { logic: masterLogic }, ports: {}, onInvalidEvent: warn, onFailure });
    // A channel makes a call again by itself, so a master's own retries, which repeat the very message, are passed over.
    const taken = new WeakSet<object>();
    const isNew = (message: object): boolean => !taken.has(message) && !!taken.add(message);
    this.live.system.listen<MasterCall>(rm.amService, (call) => {
      // The gateway knows a repeated allocate call, and answers it.
      if (call.type !== 'ALLOCATE_CALL' && !isNew(call)) return;
      void this.#gateways.get(applicationOfAttempt(call.attemptId))?.take(call);
    });
    this.live.system.listen<ContainerManagerMessage>('nm', (message, { to }) => {
      if (isNew(message)) void this.#toNode(message, to);
    });
  }

  /** Starts the master once its attempt may register, and resolves when the application has ended. */
  async run(launch: Launch): Promise<RemoteApplication> {
    const { id, yarn, killed, container } = launch;
    const abandon = async (failure: unknown): Promise<never> => {
      // Its containers would otherwise run until the ResourceManager noticed the silence, ten minutes on.
      if (!(failure instanceof UnreachableError)) await yarn.kill(id, messageOf(failure));
      throw failure;
    };
    const { application, masterToken } = await (container?.started(id, killed).catch(abandon) ??
      yarn.until(id, (report) => killed.aborted || hasEnded(report.application) || report.masterToken !== undefined));
    if (hasEnded(application)) return application;
    if (masterToken && !killed.aborted) await this.#runAttempt(application, masterToken, launch).catch(abandon);
    if (container && !killed.aborted) {
      // After a preemption or a lost node Hadoop starts another attempt, which has no master.
      if (hasEnded(await yarn.application(id))) await container.stop();
      else await yarn.kill(id, "The master's container was lost.");
    }
    if (killed.aborted) await yarn.kill(id, killed.reason);
    return yarn.ended(id);
  }

  /** Resolves when the master has unregistered, or its attempt is over, or its user has killed it. */
  async #runAttempt({ queue, currentAttempt: attemptId = '' }: RemoteApplication, token: Token, launch: Launch) {
    const { id, command, maximum, killed } = launch;
    const { system } = this.live;
    const address = `masters/${attemptId}`;
    try {
      await new Promise<void>((resolve, reject) => {
        const gateway = new MasterGateway({
          ...{ ...launch, token, attemptId },
          terms: { queue, bounds: { minimum: NO_RESOURCE, maximum }, inherited: [] },
          reply: (to, reply) => system.send(to, reply, rm.amService),
          onOver: (failure) => (failure ? reject(failure) : resolve()),
        });
        this.#gateways.set(id, gateway);
        killed.addEventListener('abort', () => resolve());
        system.spawn({ address, kind: command.actor, input: { ...command.input, address, attemptId } });
      });
    } finally {
      system.stop(address);
      const gateway = this.#gateways.get(id);
      this.#gateways.delete(id);
      await gateway?.close();
    }
  }

  async #toNode(message: ContainerManagerMessage, node: string): Promise<void> {
    if (message.type === 'START_CONTAINER') {
      const { container, spec, replyTo } = message;
      const gateway = this.#gateways.get(applicationOfContainer(container.id));
      if (!gateway) return;
      // Our own masters launch nothing else.
      const reply = await gateway.tasks.start(container.id, spec as LaunchSpec<ExecCommand>);
      if (!this.#gateways.has(applicationOfContainer(container.id))) return;
      if (reply.type === 'LAUNCH_FAILED') this.#warn(`${container.id} could not be started: ${reply.diagnostics}`);
      this.live.system.send(replyTo, reply, node);
    } else if (message.type === 'STOP_CONTAINER') {
      const { containerId, replyTo } = message;
      if (replyTo) this.live.system.send(replyTo, { type: 'STOP_NOTED', containerId }, node);
      const stopping = this.#gateways.get(applicationOfContainer(containerId))?.nodes.stop(containerId);
      await stopping?.catch((failure) => this.#warn(`${containerId} could not be stopped: ${messageOf(failure)}`));
    }
  }
}
