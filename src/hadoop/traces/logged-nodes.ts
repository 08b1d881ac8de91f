import type { Resource } from '../../records/resource.ts';
import type { TraceNode } from './workload.ts';

interface LoggedNode {
  readonly capacity: Resource;
  readonly label?: string;
}

/** The cluster that a log shows. Nodes come and go, and return on new ports, so it is taken at its largest. */
export class LoggedNodes {
  readonly racks = new Map<string, string>();
  readonly #live = new Map<string, LoggedNode>();
  #memory = 0;
  #largest = new Map<string, LoggedNode>();
  #largestMemory = 0;

  add(id: string, node: LoggedNode): void {
    if (this.#live.has(id)) return;
    this.#live.set(id, node);
    this.#memory += node.capacity.memory;
  }

  remove(id: string): void {
    this.#notePeak();
    this.#memory -= this.#live.get(id)?.capacity.memory ?? 0;
    this.#live.delete(id);
  }

  removeAll(): void {
    for (const id of this.#live.keys()) this.remove(id);
  }

  nodes(): TraceNode[] {
    this.#notePeak();
    const hosts = new Set<string>();
    return [...this.#largest].map(([id, { capacity, label }]) => {
      const name = id.replace(/:\d+$/, '');
      const host = hosts.has(name) ? id : name;
      hosts.add(host);
      return { host, rack: this.racks.get(name), capacity, label };
    });
  }

  #notePeak(): void {
    if (this.#memory <= this.#largestMemory) return;
    this.#largestMemory = this.#memory;
    this.#largest = new Map(this.#live);
  }
}
