import { map, type Observable, Subject, share } from 'rxjs';
import { Bus, type Envelope } from './bus.ts';
import { type Address, isAtOrBeneath, type Message } from './effects.ts';
import { InputError } from './errors.ts';
import { MONITOR, sightingOf } from './monitor.ts';
import { type Host, type OpenRequest, PortRequests, portAddress } from './port-requests.ts';
import { Replies } from './replies.ts';
import { type Beginning, RunningActor } from './running-actor.ts';
import { isService, summarized } from './service.ts';
import type { ActorSnapshot, AnySystemEvent, SystemEvent } from './system-events.ts';
import type { ActorView, SystemView } from './view.ts';
import { type ActorSpec, deliveryOf, goesWithDaemon, logicOf, nearestAbove, type Wiring } from './wiring.ts';

/** Each actor's logic also restores what it saved in an earlier format. */
const SAVED_VERSION = 2;

/** The whole state of a system, as JSON data. */
export interface SavedSystem {
  readonly version: number;
  readonly actors: readonly { address: string; kind: string; snapshot: unknown }[];
  readonly messages: readonly Envelope[];
  readonly requests: readonly OpenRequest[];
}

interface Entry {
  readonly actor: RunningActor;
  owner?: Entry;
  children?: Set<Entry>;
}

/** Takes the messages sent to an address outside the system, and to all addresses beneath it. */
export type Listener<Accepted = Message> = (message: Accepted, envelope: Envelope) => void;

const withSummary = (event: AnySystemEvent) =>
  ('snapshot' in event && isService(event.snapshot)
    ? { ...event, snapshot: summarized(event.snapshot) }
    : event) as SystemEvent;

/** Running actors joined by a bus, with a host to serve their ports. */
export class System implements SystemView {
  readonly bus: Bus;
  readonly #wiring: Wiring;
  readonly #host: Host;
  readonly #entries = new Map<string, Entry>();
  readonly #listeners = new Map<string, Listener>();
  readonly #requests: PortRequests;
  readonly #unanswerable = new WeakSet<OpenRequest>();
  readonly #replies = new Replies();
  readonly #events = new Subject<AnySystemEvent>();
  #monitor: RunningActor | undefined;
  readonly #findEntry = (address: string): Entry | undefined => this.#entries.get(address);

  /** Every start, step and stop of every actor. Nothing depends on it, and it costs nothing until it is subscribed to. */
  readonly events$: Observable<SystemEvent> = this.#events.pipe(map(withSummary), share());

  /** @internal For our own readers, which seldom want a summary: here a service's is made when read, of the present. */
  readonly unsummarized: SystemView & Pick<System, 'events$'> = {
    events$: this.#events.asObservable() as Observable<SystemEvent>,
    snapshot: (address) => this.#entries.get(address)?.actor.snapshot,
    actors: (kind) => {
      const all = [...this.#entries.values()].map(({ actor }) => actor);
      return kind === undefined ? all : all.filter((actor) => actor.kind === kind);
    },
    messages: () => this.messages(),
    requests: () => this.requests(),
  };

  constructor(wiring: Wiring, host: Host) {
    this.#wiring = wiring;
    this.#host = host;
    this.#requests = new PortRequests(host);
    this.bus = new Bus(() => host.wake());
    this.bus.messages$.subscribe((envelope) => this.#deliver(envelope));
  }

  spawn({ address, kind, input }: ActorSpec): void {
    this.#start(address, kind, { input });
  }

  /** Stops an actor and all that it owns. */
  stop(address: string): void {
    const entry = this.#entries.get(address);
    if (entry) this.#remove(entry);
  }

  /**
   * Stops all at and beneath an address, such as `rm` or `nm/node1`, as a crash would. Its requests are cancelled and
   * go unanswered, and messages under way to it are lost, so nothing reaches a daemon that is spawned in its place.
   */
  stopDaemon(daemon: string): void {
    this.restartDaemon(daemon, [], () => false);
  }

  /**
   * Stops a daemon as `stopDaemon` does, and starts these actors in its place. The actors and port requests whose
   * addresses `survive` carry on beneath the new ones, and their messages are not lost.
   */
  restartDaemon(daemon: string, actors: readonly ActorSpec[], survives: (address: string) => boolean): void {
    this.#show({ from: '', to: daemon, message: { type: actors.length > 0 ? 'RESTART_DAEMON' : 'STOP_DAEMON' } });
    const beneath = [...this.#entries.values()].filter(({ actor }) => isAtOrBeneath(actor.address, daemon));
    const survivors = beneath.filter(({ actor }) => survives(actor.address));
    for (const entry of survivors) {
      entry.owner?.children?.delete(entry);
      this.#entries.delete(entry.actor.address);
    }
    for (const entry of beneath) if (this.#entries.has(entry.actor.address)) this.#remove(entry);
    for (const open of this.requests()) {
      if (!goesWithDaemon(daemon, survives, portAddress(open), open.owner)) continue;
      this.#unanswerable.add(open);
      this.#requests.cancel(open.owner, open.name);
      this.#requests.close(open);
    }
    this.bus.lose(({ from, to }) => goesWithDaemon(daemon, survives, from, to));
    this.#replies.abandon(daemon);
    for (const actor of actors) this.spawn(actor);
    for (const entry of survivors) this.#enter(entry);
  }

  /** Stops every actor, and ends `events$`. Whoever still waits for a reply is rejected. */
  shutDown(): void {
    this.#replies.close();
    for (const entry of this.#entries.values()) this.#remove(entry);
    this.#events.complete();
  }

  /** Sends a message from outside. */
  send<Accepted>(to: Address<Accepted>, message: NoInfer<Accepted> & Message, from = 'client'): void {
    this.#post({ from, to, message });
  }

  /** Sends a message with a reply address of its own, and gives the first reply. It rejects if none can come. */
  ask<Accepted, Reply extends Message>(
    to: Address<Accepted>,
    message: (replyTo: Address<Reply>) => NoInfer<Accepted> & Message,
  ): Promise<Reply> {
    const replyTo = this.#replies.newAddress();
    const reply = this.#replies.next<Reply>([replyTo], to);
    this.send(to, message(replyTo));
    return reply;
  }

  /** Resolves when there is no longer an actor at one of these addresses. */
  async whenStopped(...addresses: string[]): Promise<void> {
    if (addresses.every((address) => this.#entries.has(address))) await this.#replies.next(addresses);
  }

  /** Rejects when the system shuts down. */
  whenShutDown(): Promise<never> {
    return this.#replies.next([this.#replies.newAddress()]);
  }

  /** Returns the function that stops listening. */
  listen<Accepted>(address: Address<Accepted>, listener: Listener<Accepted>): () => void {
    this.#listeners.set(address, listener as Listener);
    return () => void this.#listeners.delete(address);
  }

  /** For the host: sends an answer to the actor that opened the request. */
  answer<Answer extends Message>(open: OpenRequest, message: Answer): void {
    if (this.#unanswerable.has(open)) return;
    this.#post({ from: portAddress(open), to: open.owner, message });
  }

  /** For the host: the request has had its last answer. */
  close(open: OpenRequest): void {
    this.#requests.close(open);
  }

  snapshot(address: string): ActorSnapshot | undefined {
    const snapshot = this.unsummarized.snapshot(address);
    return snapshot && summarized(snapshot);
  }

  actors(kind?: string): ActorView[] {
    return this.unsummarized
      .actors(kind)
      .map(({ address, kind, snapshot }) => ({ address, kind, snapshot: summarized(snapshot) }));
  }

  messages(): Envelope[] {
    return this.bus.undelivered();
  }

  requests(): OpenRequest[] {
    return [...this.#requests];
  }

  /** Call it between steps, not from a subscriber to `events$`. */
  save(): SavedSystem {
    return {
      version: SAVED_VERSION,
      actors: [...this.#entries].map(([address, { actor }]) => ({ address, kind: actor.kind, snapshot: actor.save() })),
      messages: this.messages(),
      requests: this.requests().map((open) => ({ ...open })),
    };
  }

  /** Fills an empty system. The host is asked to serve each open request afresh. */
  resume(saved: SavedSystem): void {
    if (saved.version !== 1 && saved.version !== SAVED_VERSION) {
      throw new InputError(`This system was saved in format ${saved.version}; only formats 1 and 2 are known.`);
    }
    for (const { address, kind, snapshot } of saved.actors) this.#start(address, kind, { saved: snapshot });
    for (const envelope of saved.messages) this.bus.post(envelope);
    for (const open of saved.requests) this.#requests.open({ ...open });
  }

  #start(address: string, kind: string, beginning: Beginning): void {
    if (this.#entries.has(address)) throw new Error(`There is an actor at ${address} already.`);
    const parent = this.#host.withoutActors ? 'no-actor' : undefined;
    const actor = new RunningActor(address, kind, logicOf(this.#wiring, kind), beginning, parent);
    const entry: Entry = { actor, owner: undefined };
    this.#enter(entry);
    // It is no part of what it watches, and so stays off the stream.
    if (address === MONITOR && kind === MONITOR) this.#monitor = actor;
    else if (this.#events.observed)
      this.#events.next({ type: 'spawned', at: this.#host.now(), address, kind, snapshot: actor.snapshot });
    this.#carryOut(entry);
  }

  #enter(entry: Entry): void {
    entry.owner = nearestAbove(entry.actor.address, this.#findEntry);
    this.#entries.set(entry.actor.address, entry);
    if (!entry.owner) return;
    entry.owner.children ??= new Set();
    entry.owner.children.add(entry);
  }

  #remove(entry: Entry): void {
    const { address, kind } = entry.actor;
    for (const child of entry.children ?? []) this.#remove(child);
    entry.actor.stop();
    entry.owner?.children?.delete(entry);
    this.#entries.delete(address);
    this.#requests.cancelTimers(address);
    this.#replies.settle(address);
    if (entry.actor === this.#monitor) this.#monitor = undefined;
    else if (this.#events.observed) this.#events.next({ type: 'stopped', at: this.#host.now(), address, kind });
  }

  #post(envelope: Envelope): void {
    if (!this.#wiring.route) this.bus.post(envelope);
    else for (const routed of this.#wiring.route(envelope)) this.bus.post(routed);
  }

  #deliver(envelope: Envelope): void {
    const { to, message, dropped } = envelope;
    const from = envelope.origin ?? envelope.from;
    const at = this.#host.now();
    const delivery = dropped ? undefined : deliveryOf(envelope, this.#findEntry);
    if (this.#monitor) this.#show(envelope, delivery?.actor.actor.address !== to);
    if (delivery) {
      const step = delivery.actor.actor.step(from, delivery.message, at, this.#events.observed);
      if (step) this.#publish(step);
      this.#carryOut(delivery.actor);
      return;
    }
    if (this.#events.observed)
      this.#events.next({ type: dropped ? 'dropped' : 'left', at, from, address: to, message });
    if (dropped) this.#replies.lose(envelope);
    else if (!this.#replies.settle(to, message)) {
      const listener = deliveryOf(envelope, (address) => this.#listeners.get(address))?.actor;
      if (listener) listener(message, envelope);
      else this.#replies.lose(envelope, `${to} is not running.`);
    }
  }

  #show(envelope: Envelope, missed = false): void {
    const failed = this.#monitor?.step(envelope.from, sightingOf(envelope, missed), this.#host.now(), false);
    if (failed) this.#publish(failed);
  }

  #publish(event: AnySystemEvent): void {
    if (event.type === 'stepped' && (event.invalid || event.snapshot.status === 'error')) this.#host.report?.(event);
    this.#events.next(event);
  }

  #carryOut(entry: Entry): void {
    const { address } = entry.actor;
    for (const output of entry.actor.takeOutputs()) {
      if (this.#monitor && (output.type === 'OPEN' || output.type === 'CANCEL'))
        this.#show({ from: address, to: address, message: output });
      switch (output.type) {
        case 'SEND':
          this.#post({ from: address, to: output.to, message: output.message, origin: output.origin });
          break;
        case 'SPAWN':
          this.spawn(output);
          break;
        case 'STOP':
          this.stop(output.address);
          break;
        case 'OPEN':
          this.#requests.open({ owner: address, name: output.name, request: output.request });
          break;
        case 'CANCEL':
          this.#requests.cancel(address, output.name);
          break;
        case 'CHILD':
          this.#publish(output.event);
          break;
      }
    }
    if (entry.actor.snapshot.status !== 'active' && this.#entries.get(address) === entry) this.#remove(entry);
  }
}
