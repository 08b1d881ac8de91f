// A ResourceManager that has taken over learns of containers from their nodes. So it never tells of those that a node
// has lost, or was told to forget, and their master has to find them.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Completion, ExitStatus } from '../../records/container.ts';
import type { ContainerId } from '../../records/ids.ts';

const SETTLING_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export const lostInFailover = (id: ContainerId): Completion => ({
  id,
  exitStatus: ExitStatus.ABORTED,
  diagnostics: 'Its node was lost during a failover.',
});

export interface Recount {
  /** How long a node that is silent may still come back with its containers. */
  readonly nodeExpiryMs: number;
  readonly signal: AbortSignal;
  isHeld(id: ContainerId): boolean;
  /** By the ResourceManager. */
  listed(): Promise<ContainerId[]>;
  /** By their nodes' own word. */
  endsAmong(ids: readonly ContainerId[]): Promise<Completion[]>;
}

/** Gives the ends of those `earlier` containers that the ResourceManager does not know, as it finds them. */
export async function* untoldEnds(earlier: readonly ContainerId[], recount: Recount): AsyncGenerator<Completion[]> {
  const { nodeExpiryMs, signal, isHeld } = recount;
  const deadline = performance.now() + nodeExpiryMs;
  let unknown = earlier;
  for (let pauseMs = SETTLING_MS; unknown.some(isHeld); pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const leftMs = Math.max(0, deadline - performance.now());
    await sleep(Math.min(pauseMs, leftMs), undefined, { signal });
    const isLast = leftMs <= pauseMs;
    // Until the last round a node's word decides, and the list only saves asking.
    const listed = new Set(await (isLast ? recount.listed() : recount.listed().catch(() => [])));
    unknown = unknown.filter((id) => isHeld(id) && !listed.has(id));
    const ends = isLast ? unknown.map(lostInFailover) : await recount.endsAmong(unknown);
    if (ends.length === 0) continue;
    // The end of one that has just left the list is still on its way to the attempt.
    await sleep(SETTLING_MS, undefined, { signal });
    yield ends;
    const ended = new Set(ends.map(({ id }) => id));
    unknown = unknown.filter((id) => !ended.has(id));
  }
}
