// Runs each (actor state, message) pair through xstate once, and remembers what it did.

import type { AnyActorLogic } from 'xstate';
import type { Envelope } from '../../runtime/bus.ts';
import { canonicalText } from '../../runtime/canonical.ts';
import type { Message } from '../../runtime/effects.ts';
import { InputError, messageOf } from '../../runtime/errors.ts';
import type { Breach } from '../../runtime/invariant.ts';
import { MONITOR, sightingOf } from '../../runtime/monitor.ts';
import { RunningActor } from '../../runtime/running-actor.ts';
import { serviceChildren } from '../../runtime/service.ts';
import { stateName } from '../../runtime/state-name.ts';
import type { ActorSnapshot, AnySystemEvent, SystemEvent } from '../../runtime/system-events.ts';
import { type ActorSpec, deliveryOf, logicOf } from '../../runtime/wiring.ts';
import { remembered } from '../remembered.ts';
import type { Component, ComponentOf, InternedEnvelope, Interner } from './components.ts';
import type { Mentions } from './mentions.ts';
import { runStrictly } from './rules.ts';
import {
  firstBreach,
  type HostedScenario,
  isForgottenOnEnding,
  isOutside,
  type Platform,
  type ScenarioInvariant,
} from './scenario.ts';
import { builtInBreach } from './trace.ts';

const SNAPSHOTS_KEPT = 5000;

/** One thing that a step does to a state. They mirror what `System` does with each output. */
export type Change =
  | { readonly type: 'put' | 'spawn'; readonly target: Component }
  /** The last state of a shipped actor, which the next state no longer holds. */
  | { readonly type: 'end'; readonly target: ComponentOf<'ended'> }
  /** A service breaks an invariant as it starts, as one that recovers its work can. */
  | { readonly type: 'breach'; readonly target: Breach }
  | { readonly type: 'empty'; readonly target: number }
  | { readonly type: 'post'; readonly target: InternedEnvelope }
  /** Has the monitor take a sighting, within this step. */
  | { readonly type: 'show'; readonly target: InternedEnvelope }
  | { readonly type: 'cancel'; readonly target: number }
  | { readonly type: 'stop'; readonly target: number };

export type LocalStep = readonly Change[] | Breach;

/** The kind of service that an always-invariant reads, if it reads nothing else. It is checked as that service starts and steps. */
export function auditedKind({ wiring }: HostedScenario, { holds, reads = [] }: ScenarioInvariant): string | undefined {
  const [kind = ''] = reads;
  const logic = wiring.logic[kind] ?? {};
  // A statechart has a `definition` too.
  const isService = 'definition' in logic && !('root' in logic);
  return holds === 'always' && reads.length === 1 && isService ? kind : undefined;
}

/** The scenario's own always-invariants that may forbid a final state of this kind. */
export const endingWatchers = ({ invariants = [], platform }: HostedScenario, kind: string): ScenarioInvariant[] =>
  invariants.filter(
    (each) =>
      each.holds === 'always' &&
      !platform.isShippedInvariant(each) &&
      (!each.reads?.length || each.reads.includes(kind)),
  );

/** The envelope's message, or the notice that an owner gets in its place. */
export const messageFor = (address: string, envelope: Envelope): Message =>
  (deliveryOf(envelope, (each) => each === address || undefined) ?? envelope).message;

export class LocalSteps {
  /** The scenario's `canHappen` that no step has shown yet. */
  readonly awaited: Map<string, (event: SystemEvent) => boolean>;
  /** Each distinct step that has been run, oldest first. */
  readonly taken: (readonly [ComponentOf<'actor'>, InternedEnvelope])[] = [];
  readonly #scenario: HostedScenario;
  readonly #interner: Interner;
  readonly #mentions: Mentions;
  readonly #hasMonitor: boolean;
  readonly #steps = new Map<InternedEnvelope, Map<Component, LocalStep>>();
  readonly #audits = new Map<string, readonly ScenarioInvariant[]>();
  /** By slot, each actor that may be reused, as its latest step left it. */
  readonly #latest = new Map<number, { readonly component: Component; readonly actor: RunningActor }>();
  readonly #snapshots = new Map<ComponentOf<'actor' | 'ended'>, ActorSnapshot>();

  constructor(scenario: HostedScenario, interner: Interner, mentions: Mentions) {
    this.#scenario = scenario;
    this.#interner = interner;
    this.#mentions = mentions;
    this.#hasMonitor = scenario.actors.some(({ address, kind }) => address === MONITOR && kind === MONITOR);
    this.awaited = new Map(Object.entries(scenario.canHappen ?? {}));
  }

  /** What `actor` does with an envelope that is for it, or for an actor beneath it that has gone. */
  step(actor: ComponentOf<'actor'>, interned: InternedEnvelope): LocalStep {
    const known = this.#steps.get(interned)?.get(actor);
    if (known) return known;
    const step = this.#run(actor, interned.envelope);
    remembered(this.#steps, interned, () => new Map()).set(actor, step);
    this.taken.push([actor, interned]);
    return step;
  }

  spawn({ address, kind, input }: ActorSpec): Change[] {
    const { actor } = this.#checked(kind, (logic) => ({
      actor: new RunningActor(address, kind, logic, { input }, 'no-actor'),
    }));
    this.#witness({ type: 'spawned', at: 0, address, kind, snapshot: actor.snapshot });
    this.#mentions.started(address, kind);
    const changes = this.#changesOf(actor, 'spawn');
    const breach = this.#audit(actor);
    if (breach) changes.push({ type: 'breach', target: breach });
    if (isForgottenOnEnding(this.#scenario, address)) return changes;
    return [{ type: 'empty', target: this.#interner.slot('ended', address) }, ...changes];
  }

  /** What shows this to the scenario's monitor, if it has one and that has a use for it. */
  showing(envelope: Envelope, missed = false): Change[] {
    if (!this.#hasMonitor || !this.#scenario.platform.isMonitored(envelope)) return [];
    const sighting = { from: MONITOR, to: MONITOR, message: sightingOf(envelope, missed) };
    return [{ type: 'show', target: this.#interner.intern(sighting) }];
  }

  /** What is under way once an envelope has been sent. `changes` gets the showing of what leaves the system. */
  routed(envelope: Envelope, changes?: Change[]): InternedEnvelope[] {
    const routed = this.#scenario.wiring.route?.(envelope) ?? [envelope];
    return routed.flatMap((each) => {
      const { from, origin = from, to, message } = each;
      if (!Object.hasOwn(this.#scenario.clients ?? {}, to))
        this.#mentions.addressed(to, `${origin} sends ${message.type} to`);
      if (!isOutside(this.#scenario, to)) return this.#interner.intern(each);
      this.#witness({ type: 'left', at: 0, from: origin, address: to, message });
      changes?.push(...this.showing(each, true));
      return [];
    });
  }

  snapshot(actor: ComponentOf<'actor' | 'ended'>): ActorSnapshot {
    const latest = this.#latest.get(actor.slot);
    if (latest?.component === actor) return latest.actor.snapshot;
    if (this.#snapshots.size >= SNAPSHOTS_KEPT) this.#snapshots.clear();
    return remembered(this.#snapshots, actor, () => this.restore(actor).snapshot);
  }

  restore(
    { content: { address, kind, saved } }: ComponentOf<'actor' | 'ended'>,
    logic = logicOf(this.#scenario.wiring, kind),
  ): RunningActor {
    return new RunningActor(address, kind, logic, { saved: JSON.parse(saved) }, 'no-actor');
  }

  #checked<Result extends { actor: RunningActor }>(kind: string, work: (logic: AnyActorLogic) => Result): Result {
    const { platform, wiring } = this.#scenario;
    const logic = logicOf(wiring, kind);
    return platform.isShippedLogic(logic) ? work(logic) : runStrictly(kind, platform.ports, logic, work);
  }

  /** Saving a service drops its running totals, and restoring adds them up afresh. Only now can a slip in them be seen. */
  #audit(actor: RunningActor): Breach | undefined {
    const { invariants = [] } = this.#scenario;
    const own = remembered(this.#audits, actor.kind, () =>
      invariants.filter((each) => auditedKind(this.#scenario, each) === actor.kind),
    );
    const snapshot = (address: string) => (address === actor.address ? actor.snapshot : undefined);
    return firstBreach(own, { snapshot, actors: () => [actor], messages: () => [], requests: () => [] });
  }

  #judge(event: AnySystemEvent, actor: RunningActor): Breach | undefined {
    const { stepInvariants } = this.#scenario;
    if (event.type !== 'stepped' || !stepInvariants) return undefined;
    const step = { ...event, outputs: actor.outputs };
    for (const { name, check } of stepInvariants) {
      const detail = check(step);
      if (detail) return { invariant: name, detail };
    }
    return undefined;
  }

  #run(component: ComponentOf<'actor'>, envelope: Envelope): LocalStep {
    const { address, kind } = component.content;
    const message = messageFor(address, envelope);
    const { actor, event } = this.#checked(kind, (logic) => {
      const latest = this.#latest.get(component.slot);
      this.#latest.delete(component.slot);
      const restored = latest?.component === component ? latest.actor : this.restore(component, logic);
      const { observer } = this.#scenario;
      if (observer) for (const each of [restored, ...serviceChildren(restored.snapshot)]) observer.resume(each);
      return { actor: restored, event: restored.step(envelope.origin ?? envelope.from, message, 0) };
    });
    const childEvents = actor.outputs.flatMap((output) => (output.type === 'CHILD' ? output.event : []));
    for (const each of [event, ...childEvents]) {
      const breach = breachIn(each, envelope) ?? this.#judge(each, actor);
      if (breach) return breach;
      this.#witness(each);
    }
    try {
      const shown = envelope.to === address ? this.showing(envelope) : [];
      return this.#audit(actor) ?? [...shown, ...this.#changesOf(actor, 'put')];
    } catch (failure) {
      if (failure instanceof InputError) throw failure;
      return builtInBreach('no-crashes', `${address} could not act on ${message.type}: ${messageOf(failure)}`);
    }
  }

  #changesOf(actor: RunningActor, type: 'put' | 'spawn'): Change[] {
    const { address, kind, outputs } = actor;
    const { platform, wiring, reusesActors } = this.#scenario;
    const changes: Change[] = [];
    const isActive = actor.snapshot.status === 'active';
    if (isActive) {
      const component = this.#interner.actor(address, kind, savedText(actor, platform));
      if (reusesActors && platform.isShippedLogic(logicOf(wiring, kind)))
        this.#latest.set(component.slot, { component, actor });
      changes.push({ type, target: component });
    }
    for (const output of outputs) {
      if (output.type === 'OPEN' || output.type === 'CANCEL')
        changes.push(...this.showing({ from: address, to: address, message: output }));
      if (output.type === 'SEND') {
        const envelopes = this.routed(
          { from: address, to: output.to, message: output.message, origin: output.origin },
          changes,
        );
        for (const target of envelopes) changes.push({ type: 'post', target });
      } else if (output.type === 'OPEN' && !platform.hasNoAnswer(output.request)) {
        const target = this.#interner.request({ owner: address, name: output.name, request: output.request });
        changes.push({ type: 'put', target });
      } else if (output.type === 'CANCEL') {
        changes.push({ type: 'cancel', target: this.#interner.requestSlot(address, output.name) });
      } else if (output.type === 'SPAWN') changes.push(...this.spawn(output));
      else if (output.type === 'STOP') {
        this.#mentions.addressed(output.address, `${address} stops`);
        changes.push({ type: 'stop', target: this.#interner.slot('actor', output.address) });
      }
    }
    if (isActive) return changes;
    changes.push({ type: 'stop', target: this.#interner.slot('actor', address) });
    const isKept = !isForgottenOnEnding(this.#scenario, address);
    if (isKept || endingWatchers(this.#scenario, kind).length > 0) {
      const target = this.#interner.ended(address, kind, savedText(actor, platform));
      changes.push({ type: isKept ? 'put' : 'end', target });
    }
    return changes;
  }

  #witness(event: AnySystemEvent): void {
    if (this.#hasMonitor && event.address === MONITOR) return;
    this.#scenario.observer?.observe(event);
    for (const [name, isShownBy] of this.awaited) {
      const answer: unknown = isShownBy(event as SystemEvent);
      if (answer instanceof Promise)
        throw new InputError(`canHappen "${name}" must answer at once, not with a promise.`);
      if (answer) this.awaited.delete(name);
    }
  }
}

function savedText(actor: RunningActor, { isShippedActor }: Platform): string {
  const saved = actor.save() as object;
  // A service, which has a `state`, is canonical already. A user's machine may go by the order of its context's keys.
  return 'state' in saved || !isShippedActor(actor) ? JSON.stringify(saved) : canonicalText(saved);
}

function breachIn(event: AnySystemEvent, { to, message }: Envelope): Breach | undefined {
  if (event.type !== 'stepped') return undefined;
  const { address, before, snapshot } = event;
  const what = event.message.type === 'UNDELIVERED' ? `a late ${message.type} for ${to}` : event.message.type;
  const where = before === undefined ? '' : ` in ${stateName(before)}`;
  if (snapshot.status === 'error') {
    return builtInBreach('no-crashes', `${address} threw on ${what}${where}: ${messageOf(event.error)}`);
  }
  return event.invalid ? builtInBreach('no-invalid-events', `${address} has no answer to ${what}${where}.`) : undefined;
}
