import { deepStrictEqual } from 'node:assert';
import type { AnyActorLogic } from 'xstate';
import type { Adapter } from '../../../explorer/models/graph.ts';
import {
  comparable,
  eventsOfStep,
  type ModelEvent,
  type Observation,
  plainJson,
  UNBORN,
} from '../../../explorer/models/graph.ts';
import type { ModelPath } from '../../../explorer/models/model.ts';
import { firstBreach, isForgottenOnEnding } from '../../../explorer/system/scenario.ts';
import { type SteppedSystem, startSystem } from '../../../explorer/system/stepped-system.ts';
import type { TraceStep } from '../../../explorer/system/trace.ts';
import { InputError } from '../../../runtime/errors.ts';
import { RunningActor } from '../../../runtime/running-actor.ts';
import type { AnySystemEvent } from '../../../runtime/system-events.ts';
import type { ActorView, SystemView } from '../../../runtime/view.ts';
import { onYarn } from '../platform.ts';
import type { Scenario } from '../scenario.ts';
import { observeActor } from './actor-graph.ts';
import { NOTHING_HAPPENS, observeStep } from './scenario-graph.ts';
import type { Script } from './scripts/script.ts';

const notCreated = (): InputError => new InputError('The first event must be CREATE.');

function demandSound(event: AnySystemEvent): void {
  if (event.type !== 'stepped') return;
  if (event.error) throw event.error;
  if (event.invalid) throw new Error(`${event.address} has no answer to ${event.message.type} in its state.`);
}

export function actorAdapter(kind: string, script: Script, logic: AnyActorLogic): Adapter {
  let actor: RunningActor | undefined;
  return {
    send(event) {
      if (event.type === 'CREATE') actor = new RunningActor(kind, kind, logic, { input: event.input });
      else if (actor) eventsOfStep(actor.step('test', event, 0), actor).forEach(demandSound);
      else throw notCreated();
      return observeActor(script, actor);
    },
    stop: () => actor?.stop(),
  };
}

const withEnded = (view: SystemView, ended: ReadonlyMap<string, ActorView>): SystemView => ({
  snapshot: (address) => view.snapshot(address) ?? ended.get(address)?.snapshot,
  actors: (kind) => [
    ...view.actors(kind),
    ...[...ended.values()].filter((actor) => (kind ?? actor.kind) === actor.kind),
  ],
  messages: () => view.messages(),
  requests: () => view.requests(),
});

/** Runs a scenario on the real bus, and throws as soon as one of its invariants breaks. */
export function scenarioAdapter(given: Scenario): Adapter {
  const scenario = onYarn(given);
  const { isShippedInvariant } = scenario.platform;
  let run: SteppedSystem | undefined;
  let seen = NOTHING_HAPPENS;
  const events: AnySystemEvent[] = [];
  /** As in the explorer, a user's invariants see actors in their final states. */
  const ended = new Map<string, ActorView>();

  function observe(event: AnySystemEvent): void {
    events.push(event);
    if (event.type === 'spawned') ended.delete(event.address);
    if ('snapshot' in event && event.snapshot.status === 'done') ended.set(event.address, event);
    if (event.type !== 'stepped') return;
    // The lifecycles that a service steps itself are not among the system's actors.
    const receiver = run?.system.unsummarized.actors(event.kind).find(({ address }) => address === event.address);
    if (receiver instanceof RunningActor) seen = observeStep(event, receiver);
  }

  function forgetClusterEndings(): void {
    for (const address of ended.keys()) if (isForgottenOnEnding(scenario, address)) ended.delete(address);
  }

  return {
    send({ type, ...step }) {
      seen = NOTHING_HAPPENS;
      if (type === 'CREATE') run = startSystem(scenario, observe);
      else if (!run) throw notCreated();
      else if (type !== 'SETTLE') run.take({ action: type, ...step } as TraceStep);
      else deepStrictEqual(run.held, [], 'Messages are still under way.');
      events.splice(0).forEach(demandSound);
      const due = scenario.invariants?.filter(({ holds }) => holds === 'always' || type === 'SETTLE') ?? [];
      if (type === 'CREATE') forgetClusterEndings();
      const own = due.filter((each) => !isShippedInvariant(each));
      const breach =
        firstBreach(due.filter(isShippedInvariant), run.system) ?? firstBreach(own, withEnded(run.system, ended));
      forgetClusterEndings();
      if (breach) throw new Error(`${breach.invariant} is broken: ${breach.detail}`);
      return seen;
    },
    stop: () => run?.system.shutDown(),
  };
}

/** Tests a path through an adapter. It rejects at the first step whose state, outputs or context differ from the model's. */
export async function testPath(path: ModelPath, adapter: Adapter): Promise<void> {
  let seen: Observation | undefined;
  const send = async ({ event }: { event: ModelEvent }): Promise<void> => {
    seen = await adapter.send(event);
  };
  const types = path.steps.map(({ event }) => event.type).filter((type) => type !== 'xstate.init');
  try {
    await path.test({
      events: Object.fromEntries(types.map((type) => [type, send])),
      states: {
        '*'({ id, value, outputs, observed }) {
          if (id === UNBORN) return;
          deepStrictEqual(seen && comparable(seen), comparable({ state: value, outputs }));
          if (observed) deepStrictEqual(plainJson({ ...observed, ...seen?.context }), observed);
        },
      },
    });
  } finally {
    await adapter.stop?.();
  }
}
