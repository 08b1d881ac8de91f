import { sum } from 'd3-array';
import { RequestTable, type Row, rowKey } from '../../actors/master/request-table.ts';
import type { TraceTask } from '../../hadoop/traces/workload.ts';
import type { Ask, ContainerRequest, Topology } from '../../records/ask.ts';
import type { Container } from '../../records/container.ts';
import { isSame } from '../../records/resource.ts';

/** A task, and how many more containers it wants. */
export interface Wanted {
  readonly task: TraceTask;
  count: number;
}

/** Tasks that follow one another and ask for the same share a request. */
interface TaskRequest extends ContainerRequest {
  /** The next last. */
  readonly wanted: Wanted[];
  readonly askedAt: number;
}

const asksTheSame = (a: TraceTask, b: TraceTask): boolean =>
  a.host === b.host && a.priority === b.priority && a.allocationId === b.allocationId && isSame(a.resource, b.resource);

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

  add(wanted: readonly Wanted[], askedAt: number): void {
    let start = 0;
    for (const [index, { task }] of wanted.entries()) {
      const next = wanted[index + 1];
      if (next && asksTheSame(task, next.task)) continue;
      this.#addRequest(task, wanted.slice(start, index + 1).reverse(), askedAt);
      start = index + 1;
    }
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  /** Takes the task that a grant is for. With `resends`, its rows are sent again even if the scheduler has them right. */
  take(container: Container, resends = false): { task: TraceTask; askedAt: number } | undefined {
    const open = this.#table.match(container);
    if (!open) return undefined;
    this.#table.retire(open, 1);
    // The scheduler has lowered the rows that the grant itself matched.
    if (resends || (open.request.hosts && container.locality !== 'NODE_LOCAL')) this.#noteChange(open.request);
    const { wanted, askedAt } = open.request as TaskRequest;
    const next = wanted.at(-1) as Wanted;
    if (--next.count === 0) wanted.pop();
    return { task: next.task, askedAt };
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

  #addRequest({ resource, priority, allocationId = -1, host }: TraceTask, wanted: Wanted[], askedAt: number): void {
    const kind = `${allocationId} ${resource.memory} ${resource.vcores} ${resource.custom && JSON.stringify(resource.custom)}`;
    const allocationRequestId = this.#allocationIds.get(kind) ?? this.#allocationIds.size;
    this.#allocationIds.set(kind, allocationRequestId);
    const hosts = host === undefined ? undefined : [this.#placement.hostFor(host)];
    const [id, count] = [String(this.#added++), sum(wanted, (each) => each.count)];
    const request: TaskRequest = { id, resource, count, priority, allocationRequestId, hosts, wanted, askedAt };
    this.#table.add(request);
    this.#noteChange(request);
  }

  #noteChange(request: ContainerRequest): void {
    for (const row of this.#table.rowsOf(request)) this.#changed.set(rowKey(row, row.location), row);
  }
}
