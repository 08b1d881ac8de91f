import { recoveryActors, resourceManager } from '../../actors/resource-manager/wiring.ts';
import { rm } from '../../records/addresses.ts';
import type { ClusterConfig } from '../../records/cluster-config.ts';
import type { Completion } from '../../records/container.ts';
import type { AttemptId, NodeId } from '../../records/ids.ts';
import type { NodeOrder } from '../../records/node-manager-messages.ts';
import type { RMNodeEvent } from '../../records/resource-manager-messages.ts';
import type { SchedulingMessage } from '../../records/scheduler-messages.ts';
import type { Envelope } from '../../runtime/bus.ts';
import type { TimerRequest } from '../../runtime/effects.ts';
import type { Host, OpenRequest } from '../../runtime/port-requests.ts';
import { System } from '../../runtime/system.ts';
import type { Stepped } from '../../runtime/system-events.ts';
import type { Wiring } from '../../runtime/wiring.ts';
import { type SchedulerReader, schedulerIn } from '../../scheduler/reader.ts';
import { EventQueue, type TimedEvent } from './event-queue.ts';

type OpenTimer = OpenRequest<TimerRequest>;

/** The timers that every heartbeat sets anew. */
const isLivenessTimer = ({ owner }: OpenRequest): boolean => owner === rm.amService || owner.startsWith(rm.nodes);

const NOWHERE: readonly Envelope[] = [];

/**
 * Receipts guard against lost messages, and none is lost here. An update that is not periodic comes from an RMNode
 * whose node has told the scheduler by itself.
 */
function withoutNeedless(envelope: Envelope): readonly Envelope[] {
  const message = envelope.message as RMNodeEvent | NodeOrder | SchedulingMessage;
  const isNeedless =
    message.type === 'FINISHED_CONTAINERS_PULLED_BY_AM' ||
    (message.type === 'HEARTBEAT_RESPONSE' && message.containersToCleanUp.length === 0) ||
    (message.type === 'NODE_UPDATE' && !message.periodic);
  return isNeedless ? NOWHERE : [envelope];
}

/** The shipped ResourceManager in virtual time. Its only port is the timer. */
export class VirtualSystem implements Host {
  readonly withoutActors = true;
  readonly eventQueue = new EventQueue();
  readonly system: System;
  /** While the ResourceManager is down, it shows the last one's scheduler as that was. */
  scheduler!: SchedulerReader;
  isDown = true;
  /** Whether the ResourceManager has a state store, which only a run that restarts it needs. */
  readonly hasStore: boolean;
  /** Told of each process that ends. */
  onExit: ((completion: Completion) => void) | undefined;
  /** With no event left but the scheduler's own rounds, the run is over at this time. */
  horizon = 0;
  readonly #timers = new Map<OpenRequest, TimedEvent>();
  readonly #config: ClusterConfig;
  #starts = 0;
  #failure: unknown;

  constructor(config: ClusterConfig, skips: boolean, hasStore: boolean, logic: Wiring['logic']) {
    this.#config = { ...config, maxCompletedApplications: 0 };
    this.hasStore = hasStore;
    this.system = new System({ logic, route: skips ? withoutNeedless : undefined }, this);
    for (const actor of hasStore ? recoveryActors() : []) this.system.spawn(actor);
    this.startResourceManager();
  }

  startResourceManager(): void {
    const options = { eager: false, store: this.hasStore, epoch: this.#starts++ };
    for (const actor of resourceManager(this.#config, options)) this.system.spawn(actor);
    this.scheduler = schedulerIn(this.system) as SchedulerReader;
    this.isDown = false;
  }

  stopResourceManager(): void {
    this.system.stopDaemon('rm');
    this.isDown = true;
  }

  now(): number {
    return this.eventQueue.now;
  }

  wake(): void {}

  report({ error, message, address }: Stepped): void {
    this.#failure ??= error ?? new Error(`Invalid event ${message.type} at ${address}`);
  }

  /** Idle heartbeats are skipped, so a liveness timer runs only once its party has really fallen silent. */
  serve(open: OpenRequest): void {
    if (!isLivenessTimer(open)) this.#start(open as OpenTimer, this.now());
  }

  cancel(open: OpenRequest): void {
    const event = this.#timers.get(open);
    if (!event) return;
    event.act = undefined;
    this.#timers.delete(open);
  }

  /** `lastBeats` gives the time at which each node or attempt would last have been heard. */
  fallSilent(lastBeats: ReadonlyMap<NodeId | AttemptId, number>): void {
    const partyOf = ({ owner, name }: OpenRequest) => (owner === rm.amService ? name : owner.slice(rm.node('').length));
    const liveness = this.system.requests().filter(isLivenessTimer);
    const timers = new Map(liveness.map((open) => [partyOf(open), open]));
    // The order of the requests depends on which heartbeats were skipped, so it must not decide who expires first.
    for (const [party, lastBeat] of lastBeats) {
      const open = timers.get(party);
      if (open) this.#start(open as OpenTimer, lastBeat);
    }
  }

  /** Plans something that the workload is waiting for, so that the run is not given up before it. */
  expect(delayMs: number, act: () => void): TimedEvent {
    this.horizon = Math.max(this.horizon, this.now() + delayMs);
    return this.eventQueue.after(delayMs, act);
  }

  /** Hands `party` the messages for this address and for all beneath it. */
  listen(address: string, party: (envelope: Envelope) => void): void {
    this.system.listen(address, (_, envelope) => {
      // A subscriber's exception would be thrown later from a timer, so it is kept for `settle` to throw.
      try {
        party(envelope);
      } catch (failure) {
        this.#failure ??= failure;
      }
    });
  }

  /** Delivers every message. No time passes. */
  settle(): void {
    this.system.bus.drain();
    if (this.#failure) throw this.#failure;
  }

  #start(open: OpenTimer, since: number): void {
    const fire = (): void => {
      this.#timers.delete(open);
      this.system.close(open);
      this.system.answer(open, open.request.message);
    };
    this.#timers.set(open, this.eventQueue.at(Math.max(this.now(), since + open.request.delayMs), fire));
  }
}
