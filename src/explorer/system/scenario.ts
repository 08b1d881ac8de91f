import type { AnyActorLogic } from 'xstate';
import type { Envelope } from '../../runtime/bus.ts';
import { isAtOrBeneath, type Message, type PortRequest, parentAddress } from '../../runtime/effects.ts';
import { InputError } from '../../runtime/errors.ts';
import type { Breach, Invariant, StepInvariant } from '../../runtime/invariant.ts';
import type { OpenRequest } from '../../runtime/port-requests.ts';
import type { AnySystemEvent, SystemEvent } from '../../runtime/system-events.ts';
import type { ActorView, SystemView } from '../../runtime/view.ts';
import type { ActorSpec, Wiring } from '../../runtime/wiring.ts';

/** A message from outside the system. `send(to, message)` makes one. */
export interface Stimulus {
  readonly to: string;
  readonly message: Message;
}

/** The explorer acts on these itself, for all at and beneath `daemon`. Either does nothing if it is so already. */
export type DaemonOrder =
  | { readonly type: 'STOP_DAEMON'; readonly daemon: string }
  | { readonly type: 'START_DAEMON'; readonly daemon: string; readonly epoch: number }
  /** Both in one step, with the work that the platform lets it keep. It does nothing to one that is stopped. */
  | { readonly type: 'RESTART_DAEMON'; readonly daemon: string; readonly epoch: number };

export const isDaemonOrder = (message: Message): message is DaemonOrder =>
  'daemon' in message && ['STOP_DAEMON', 'START_DAEMON', 'RESTART_DAEMON'].includes(message.type);

/** The scenario's actors that make up a daemon, each with the `epoch` of this start in its input. */
export const actorsOfDaemon = ({ actors }: SystemSpec, daemon: string, epoch: number, more?: object): ActorSpec[] =>
  actors
    .filter(({ address }) => isAtOrBeneath(address, daemon))
    .map((actor) => ({ ...actor, input: { ...(actor.input as object), epoch, ...more } }));

/** What a daemon keeps across a restart. */
export interface KeptWork {
  /** Added to the input of its new actors. */
  readonly input: object;
  /** Whether the actor or the port request at this address carries on. */
  survives(address: string): boolean;
}

export interface TimerBudget {
  /** The type of the timer's message. */
  readonly type: string;
  /** Only the timers of this actor and of those beneath it. */
  readonly of?: string;
  /** 0 says that the scenario is about runs in which it never fires. */
  readonly times: number;
}

/** How often each thing may go wrong in one run, at any moment. What is left out never happens. */
export interface SystemBudgets {
  readonly drops?: number;
  readonly duplicates?: number;
  /** A timer is held to the first of these that fits it. */
  readonly timers?: readonly TimerBudget[];
}

/** An invariant that leaves out `reads` may read anything, and is checked afresh in every state. */
export type ScenarioInvariant = Omit<Invariant, 'reads' | 'says'> & Partial<Pick<Invariant, 'reads' | 'says'>>;

/** The fields of a scenario that do not depend on its host. */
export interface SystemSpec {
  readonly name: string;
  readonly description?: string;
  readonly wiring: Wiring;
  readonly actors: readonly ActorSpec[];
  /**
   * Brings the system to where the search starts, in one fixed order: each message is sent once the one before has
   * had its full effect. No process exits meanwhile. Without `setup` the actors' start is searched too.
   */
  readonly setup?: readonly Stimulus[];
  /** Each client sends its messages in order, at any moment. */
  readonly clients?: Readonly<Record<string, readonly Stimulus[]>>;
  /** Addresses at and beneath which no actor is expected. A client's name needs no mention here. */
  readonly outside?: readonly string[];
  readonly budgets?: SystemBudgets;
  /** The message types that `drops` and `duplicates` apply to. Default: those that cross a network. */
  readonly unreliable?: readonly string[];
  /** The timers that fire freely whenever no message is under way, by message type. Default: the heartbeats. */
  readonly freeTimers?: readonly string[];
  /** Narrows the search: these messages are delivered before anything else happens, in one fixed order. */
  readonly prompt?: (envelope: Envelope) => boolean;
  readonly invariants?: readonly ScenarioInvariant[];
  /** @internal Generated scenarios have some. */
  readonly stepInvariants?: readonly StepInvariant[];
  /** Things that must happen in some run, so that the scenario cannot pass by doing nothing. */
  readonly canHappen?: Readonly<Record<string, (event: SystemEvent) => boolean>>;
}

export interface PendingRequest extends OpenRequest {
  /** Set once it has had an answer that was not its last. */
  readonly started?: boolean;
}

/** What the host of a scenario knows: its ports, and the actors that ship with it, of which more may be assumed. */
export interface Platform {
  readonly ports: readonly string[];
  /** The answers that a request other than a timer can get next, each with the budget that pays for it, if any. */
  outcomesOf(pending: PendingRequest): readonly { readonly message: Message; readonly spends?: string }[];
  hasNoAnswer(request: PortRequest): boolean;
  isLastAnswer(message: Message): boolean;
  /** For each budget of a port's, why a search may find no use for it. */
  readonly unspent: Readonly<Record<string, string>>;
  crossesNetwork(envelope: Envelope): boolean;
  /** Undefined if the daemon is not running. */
  keptWork(view: SystemView, daemon: string): KeptWork | undefined;
  /** Whether a monitor has any use for this. */
  isMonitored(envelope: Envelope): boolean;
  /** What a monitored envelope speaks of. Its order with another matters only if they have a subject in common. */
  subjectsOf(envelope: Envelope): readonly string[];
  readonly heartbeatTimers: readonly string[];
  /** After so many idle heartbeats, a system is back in the same state. */
  readonly heartbeatPeriod: number;
  /** The name of the counter that a `responseId` belongs to, in an actor's state or a message for it. Undefined for none. */
  counterOf(address: string, holder: object): string | undefined;
  /** The lifecycles that a service steps itself. They are not among a system's actors, and the wiring lacks them. */
  readonly steppedKinds: readonly string[];
  isShippedLogic(logic: AnyActorLogic): boolean;
  isShippedAddress(address: string): boolean;
  isShippedActor(actor: Pick<ActorSpec, 'address' | 'kind'>): boolean;
  isShippedInvariant(invariant: ScenarioInvariant): boolean;
}

/** Hears of each distinct start and step once, in no order. */
export interface StepObserver {
  /** Says how an actor stands, ahead of the events of its step. */
  resume(actor: ActorView): void;
  observe(event: AnySystemEvent): void;
}

export interface HostedScenario extends SystemSpec {
  readonly platform: Platform;
  readonly observer?: StepObserver;
  /** For walks: a shipped actor goes on from its latest step, unrestored. The keys of its messages may then vary in order. */
  readonly reusesActors?: boolean;
}

export const timerBudgetName = (index: number): string => `timers[${index}]`;

/** How much there is of each budget at the start, by name. */
export function budgetsOf({ budgets: { timers = [], ...faults } = {} }: HostedScenario): Map<string, number> {
  const timerBudgets = timers.map(({ times }, index) => [timerBudgetName(index), times] as const);
  return new Map([...Object.entries(faults), ...timerBudgets].filter(([, times]) => times > 0));
}

export function firstBreach(invariants: readonly ScenarioInvariant[], view: SystemView): Breach | undefined {
  for (const invariant of invariants) {
    const details = invariant.check(view);
    const first = typeof details === 'object' ? details?.[Symbol.iterator]?.().next() : undefined;
    // What a generator returns is not among what it yields, so `return 'It broke.'` would pass.
    if (first?.done && (first.value ?? []).length === 0) continue;
    if (first && !first.done && typeof first.value === 'string')
      return { invariant: invariant.name, detail: first.value };
    throw new InputError(
      `Invariant ${invariant.name} must yield, or return in a list, a sentence for each breach. It cannot be async, and a generator returns nothing.`,
    );
  }
  return undefined;
}

/** The address, then each one above it. */
export function lineage(address: string): string[] {
  const parent = parentAddress(address);
  return parent === undefined ? [address] : [address, ...lineage(parent)];
}

/** Whether no actor can ever take messages for this address. Such a message leaves the system as it is sent. */
export const isOutside = ({ actors }: SystemSpec, address: string): boolean =>
  !actors.some((actor) => isAtOrBeneath(address, actor.address));

/** Whether the address lies under a shipped actor. There are too many of those to keep each one's final state. */
export const isForgottenOnEnding = ({ actors, platform }: HostedScenario, address: string): boolean =>
  actors.some((actor) => platform.isShippedActor(actor) && isAtOrBeneath(address, actor.address));
