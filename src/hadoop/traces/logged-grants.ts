// What was going on around a grant, which tells whether its application had been waiting for it.
import type { Reading } from './workload.ts';

/** Things that lie this close together are taken for cause and effect. */
export const closeTogetherMs = ({ heartbeatMs }: Reading): number => heartbeatMs * 1.5;

interface Served {
  readonly acceptedAt: number;
  readonly at: number;
}

export class LoggedGrants {
  readonly #roomOnNode = new Map<string, number>();
  readonly #roomInQueue = new Map<string, number>();
  /** By queue and user, the grants since which no later application has had one. The last grant is last. */
  readonly #served = new Map<string, Served[]>();
  readonly #closeMs: number;
  #roomAnywhere: number | undefined;

  constructor(reading: Reading) {
    this.#closeMs = closeTogetherMs(reading);
  }

  release(queue: string, nodeId: string | undefined, at: number): void {
    this.#roomAnywhere = at;
    this.#roomInQueue.set(queue, at);
    if (nodeId) this.#roomOnNode.set(nodeId, at);
  }

  /** For a grant whose node is not known. The Fair Scheduler of Hadoop 3 logs no task's node. */
  followsAnyRelease(at: number): boolean {
    return this.#isRecent(this.#roomAnywhere, at);
  }

  /** A node gives out one container a heartbeat, so what a grant leaves of fresh room stays fresh. */
  followsReleaseNearby(queue: string, nodeId: string, at: number): boolean {
    const isFreshOnNode = this.#isRecent(this.#roomOnNode.get(nodeId), at);
    if (isFreshOnNode) this.#roomOnNode.set(nodeId, at);
    return isFreshOnNode || this.#isRecent(this.#roomInQueue.get(queue), at);
  }

  /** Notes a task's grant, and gives the time of the last one to a later application of the same queue and user. */
  serve({ queue, user, acceptedAt = 0 }: { queue: string; user: string; acceptedAt?: number }, at: number) {
    const key = `${queue} ${user}`;
    const served = this.#served.get(key) ?? [];
    this.#served.set(key, served);
    served.length = served.findLastIndex((grant) => grant.acceptedAt > acceptedAt) + 1;
    const passedOverAt = served.at(-1)?.at;
    served.push({ acceptedAt, at });
    return passedOverAt;
  }

  #isRecent(since: number | undefined, at: number): boolean {
    return since !== undefined && at - since <= this.#closeMs;
  }
}
