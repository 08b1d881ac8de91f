import { RequestTable, type Row, rowKey } from '../../actors/master/request-table.ts';
import type { TraceTask } from '../../hadoop/traces/workload.ts';
import type { Ask, ContainerRequest, Topology } from '../../records/ask.ts';
import type { Container } from '../../records/container.ts';

interface TaskRequest extends ContainerRequest {
  readonly task: TraceTask;
  readonly askedAt: number;
}

/** Where the hosts that tasks prefer are in the simulated cluster. */
export interface TaskPlacement {
  readonly topology: Topology;
  hostFor(preferred: string): string;
}

/** The tasks for which an attempt has asked, and the rows that the scheduler has yet to hear. */
export class TaskRequests {
  readonly #table: RequestTable;
  readonly #placement: TaskPlacement;
  readonly #changed = new Map<string, Row>();
  /** The scheduler keeps one size per allocation id, so each kind of task gets an id of its own. */
  readonly #allocationIds = new Map<string, number>();
  #added = 0;

  constructor(placement: TaskPlacement) {
    this.#placement = placement;
    this.#table = new RequestTable(placement.topology);
  }

  add(task: TraceTask, count: number, askedAt: number): void {
    const { resource, priority, allocationId = -1, host } = task;
    const kind = `${allocationId} ${resource.memory} ${resource.vcores} ${resource.custom && JSON.stringify(resource.custom)}`;
    const allocationRequestId = this.#allocationIds.get(kind) ?? this.#allocationIds.size;
    this.#allocationIds.set(kind, allocationRequestId);
    const hosts = host === undefined ? undefined : [this.#placement.hostFor(host)];
    const id = String(this.#added++);
    const request: TaskRequest = { id, resource, count, priority, allocationRequestId, hosts, task, askedAt };
    this.#table.add(request);
    this.#noteChange(request);
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  /** Takes the request that a grant is for. With `resends`, its rows are sent again even if the scheduler has them right. */
  take(container: Container, resends = false): TaskRequest | undefined {
    const open = this.#table.match(container);
    if (!open) return undefined;
    this.#table.retire(open, 1);
    // The scheduler has lowered the rows that the grant itself matched.
    if (resends || (open.request.hosts && container.locality !== 'NODE_LOCAL')) this.#noteChange(open.request);
    return open.request as TaskRequest;
  }

  /** For a scheduler that has heard none of them. */
  takeAll(): Ask[] {
    for (const { request } of this.#table.requests.values()) this.#noteChange(request);
    return this.takeChanges();
  }

  takeChanges(): Ask[] {
    const asks = [...this.#changed.values()].map((row) => this.#table.ask(row));
    this.#changed.clear();
    return asks;
  }

  #noteChange(request: ContainerRequest): void {
    for (const row of this.#table.rowsOf(request)) this.#changed.set(rowKey(row, row.location), row);
  }
}
