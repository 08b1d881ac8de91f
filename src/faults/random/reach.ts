import { wiring } from '../../actors/wiring.ts';
import type { StepObserver } from '../../explorer/system/scenario.ts';
import { Coverage } from '../../hosts/explore/models/coverage.ts';
import { machines } from '../../machines/charts.ts';
import type { AnySystemEvent } from '../../runtime/system-events.ts';
import type { ActorView } from '../../runtime/view.ts';

/** What no run has reached, each as `KIND: TRANSITION` or `KIND: MESSAGE`. */
export interface Unreached {
  readonly transitions: readonly string[];
  readonly handlers: readonly string[];
}

const HANDLERS = Object.entries(wiring.logic).flatMap(([kind, logic]) => {
  const { definition } = logic as { definition?: { on?: object } };
  return machines.has(kind) ? [] : Object.keys(definition?.on ?? {}).map((type) => `${kind}: ${type}`);
});

/** Counts the transitions of yarnlet's charts, and the handlers of its services, that runs have reached. */
export class Reach implements StepObserver {
  readonly coverage = new Coverage();
  /** The kinds of actor that have started. */
  readonly started = new Set<string>();
  readonly #handled = new Set<string>();

  resume(actor: ActorView): void {
    this.coverage.resume(actor);
  }

  observe(event: AnySystemEvent): void {
    this.coverage.observe(event);
    if (event.type === 'spawned') this.started.add(event.kind);
    if (event.type === 'stepped') this.#handled.add(`${event.kind}: ${event.message.type}`);
  }

  unreached(): Unreached {
    return { transitions: this.coverage.missing(), handlers: HANDLERS.filter((each) => !this.#handled.has(each)) };
  }
}
