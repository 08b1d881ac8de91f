import { InputError } from '../../runtime/errors.ts';
import type { SystemView } from '../../runtime/view.ts';
import { type Component, isActor } from './components.ts';

/** What some invariants have declared in `reads`. */
export class Reading {
  readonly #reader: string;
  readonly #reads: ReadonlySet<string>;

  constructor(reader: string, reads: readonly string[]) {
    this.#reader = reader;
    this.#reads = new Set(reads);
  }

  covers(component: Component): boolean {
    if (isActor(component)) return this.#reads.has(component.content.kind);
    if (component.type === 'channel')
      return component.content.some(({ envelope }) => this.coversMessage(envelope.message.type));
    return component.type === 'request' && this.coversRequests;
  }

  get coversRequests(): boolean {
    return this.#reads.has('requests');
  }

  coversMessage(type: string): boolean {
    return this.#reads.has('messages') || this.#reads.has(`messages:${type}`);
  }

  /** The view, with only the messages that were declared. It refuses whatever else was not. */
  restrict(view: SystemView): SystemView {
    return {
      snapshot: view.snapshot,
      actors: (kind) => {
        if (kind !== undefined) this.demand(kind);
        return view.actors(kind);
      },
      messages: () => {
        this.demand('messages');
        return view.messages().filter(({ message }) => this.coversMessage(message.type));
      },
      requests: () => {
        this.demand('requests');
        return view.requests();
      },
    };
  }

  /** A verdict is reused wherever what was declared is the same, so reading anything else would miss violations. */
  demand(name: string): void {
    if (this.#reads.has(name) || [...this.#reads].some((each) => each.startsWith(`${name}:`))) return;
    throw new InputError(`Invariant ${this.#reader} reads "${name}", which its \`reads\` does not list.`);
  }
}
