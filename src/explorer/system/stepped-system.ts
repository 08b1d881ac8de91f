// Runs a trace on the real System and its rxjs bus, with none of the explorer's own machinery.

import { Observable, type Subscriber } from 'rxjs';
import type { Envelope } from '../../runtime/bus.ts';
import { canonicalText } from '../../runtime/canonical.ts';
import { InputError } from '../../runtime/errors.ts';
import { type Host, type OpenRequest, portAddress } from '../../runtime/port-requests.ts';
import { System } from '../../runtime/system.ts';
import type { AnySystemEvent } from '../../runtime/system-events.ts';
import type { ReplayedStep } from '../story.ts';
import { actorsOfDaemon, type DaemonOrder, type HostedScenario, isDaemonOrder, isOutside } from './scenario.ts';
import { Space } from './space.ts';
import { choiceOf, type Trace, type TraceStep } from './trace.ts';

/** A System in which nothing happens until a step says so. It starts empty. */
export class SteppedSystem implements Host {
  readonly system: System;
  /** The messages under way, oldest first. */
  readonly held: Envelope[] = [];
  readonly #scenario: HostedScenario;
  #release: Subscriber<Envelope> | undefined;

  constructor(scenario: HostedScenario) {
    this.#scenario = scenario;
    this.system = new System(scenario.wiring, this);
    this.system.bus.intercept(
      (envelopes$) =>
        new Observable((release) => {
          this.#release = release;
          return envelopes$.subscribe((envelope) => {
            if (isOutside(scenario, envelope.to)) release.next(envelope);
            else this.held.push(envelope);
          });
        }),
    );
  }

  now(): number {
    return 0;
  }

  wake(): void {}

  serve(open: OpenRequest): void {
    if (this.#scenario.platform.hasNoAnswer(open.request)) this.system.close(open);
  }

  cancel(): void {}

  take(step: TraceStep): void {
    const { action, from, to, message } = step;
    const { system, held } = this;
    system.bus.drain();
    if (action === 'deliver' || action === 'drop' || action === 'duplicate') {
      const position = held.findIndex((envelope) => envelope.from === from && envelope.to === to);
      if (canonicalText(held[position]?.message) !== canonicalText(message)) throw notPossible(step);
      this.#letThrough(position, action);
      return;
    }
    if (action === 'send' && isDaemonOrder(message)) {
      this.#obey(message);
      return;
    }
    const before = held.length;
    if (action === 'send') system.send(to, message as never, from);
    else {
      const open = system.requests().find((each) => each.owner === to && portAddress(each) === from);
      if (!open) throw notPossible(step);
      if (this.#scenario.platform.isLastAnswer(message)) system.close(open);
      system.answer(open, message);
    }
    system.bus.drain();
    if (action !== 'fire' && held.length === before + 1) this.#letThrough(before, 'deliver');
  }

  #obey(order: DaemonOrder): void {
    const { system, held } = this;
    if (order.type === 'STOP_DAEMON') system.stopDaemon(order.daemon);
    else if (order.type === 'RESTART_DAEMON') {
      const { daemon, epoch } = order;
      const kept = this.#scenario.platform.keptWork(system, daemon);
      if (kept) system.restartDaemon(daemon, actorsOfDaemon(this.#scenario, daemon, epoch, kept.input), kept.survives);
    } else {
      const actors = actorsOfDaemon(this.#scenario, order.daemon, order.epoch);
      if (!actors.some(({ address }) => system.snapshot(address))) for (const actor of actors) system.spawn(actor);
    }
    for (const lost of held.filter(({ dropped }) => dropped)) this.#letThrough(held.indexOf(lost), 'deliver');
    system.bus.drain();
  }

  #letThrough(position: number, action: 'deliver' | 'drop' | 'duplicate'): void {
    const envelope = this.held[position] as Envelope;
    // The bus knows an envelope by its message, so the copy needs one of its own or the original would count as gone.
    if (action === 'duplicate') this.#release?.next({ ...envelope, message: { ...envelope.message } });
    else {
      this.held.splice(position, 1);
      this.#release?.next(action === 'drop' ? { ...envelope, dropped: true } : envelope);
    }
    this.system.bus.drain();
  }
}

const notPossible = (step: TraceStep): InputError =>
  new InputError(`The trace does not fit the scenario: it cannot ${choiceOf(step)}.`);

export interface Replay {
  /** The system as the trace leaves it. */
  readonly system: System;
  /** Everything that happened, from the actors' start. */
  readonly events: readonly AnySystemEvent[];
  readonly steps: readonly ReplayedStep<TraceStep>[];
}

export function startSystem(scenario: HostedScenario, observe: (event: AnySystemEvent) => void): SteppedSystem {
  const { setup } = new Space(scenario);
  const stepped = new SteppedSystem(scenario);
  stepped.system.events$.subscribe(observe);
  for (const actor of scenario.actors) stepped.system.spawn(actor);
  stepped.system.bus.drain();
  for (const step of setup) stepped.take(step);
  return stepped;
}

export function runSteps(scenario: HostedScenario, trace: Trace): Replay {
  const events: AnySystemEvent[] = [];
  const stepped = startSystem(scenario, (event) => events.push(event));
  const steps = trace.map((step) => {
    const firstEvent = events.length;
    const earlier = new Set(stepped.held);
    stepped.take(step);
    return { step, events: events.slice(firstEvent), sent: stepped.held.filter((each) => !earlier.has(each)) };
  });
  return { system: stepped.system, events, steps };
}
