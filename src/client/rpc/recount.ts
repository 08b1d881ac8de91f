// A ResourceManager that has taken over learns of containers from their nodes. So it never tells of those that a node
// lost meanwhile, and their master has to find them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ContainerId } from '../../records/ids.ts';

const SETTLING_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export interface Recount {
  /** How long a node that is silent may still come back with its containers. */
  readonly nodeExpiryMs: number;
  readonly signal: AbortSignal;
  isHeld(id: ContainerId): boolean;
  /** By the ResourceManager. */
  listed(): Promise<ContainerId[]>;
  /** By their nodes' own word. */
  lostAmong(ids: readonly ContainerId[]): Promise<ContainerId[]>;
}

/** Gives those of the `earlier` containers that are lost, as it finds them. */
export async function* lostContainers(
  earlier: readonly ContainerId[],
  recount: Recount,
): AsyncGenerator<ContainerId[]> {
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
    const lost = new Set(isLast ? unknown : await recount.lostAmong(unknown));
    if (lost.size === 0) continue;
    // The end of one that has just left the list is still on its way to the attempt.
    await sleep(SETTLING_MS, undefined, { signal });
    yield [...lost];
    unknown = unknown.filter((id) => !lost.has(id));
  }
}
