import { type Container, ExitStatus } from '../../records/container.ts';
import type { ContainerId } from '../../records/ids.ts';
import type { Resource } from '../../records/resource.ts';
import type { TimedEvent } from './event-queue.ts';
import type { Process, SimulatedNode } from './simulated-node.ts';
import type { VirtualSystem } from './virtual-system.ts';

/** A task that runs for its time. There is one for every container, so it is kept small. */
export class TaskProcess implements Process {
  readonly id: ContainerId;
  readonly resource: Resource;
  readonly priority: number;
  readonly #node: SimulatedNode;
  readonly #end: TimedEvent;

  constructor({ id, resource, priority }: Container, node: SimulatedNode, host: VirtualSystem, durationMs: number) {
    this.id = id;
    this.resource = resource;
    this.priority = priority;
    this.#node = node;
    this.#end = host.expect(durationMs, this.#exit.bind(this));
  }

  killed(): void {
    this.#end.act = undefined;
  }

  #exit(): void {
    this.#node.end(this, ExitStatus.SUCCESS);
  }
}
