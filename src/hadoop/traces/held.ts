// A job's own history names the hosts that it ran on, and not their sizes. They had room for what it held there.
import { group } from 'd3-array';
import { combine, minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import type { Reading } from './workload.ts';

/** The usual yarn.scheduler.minimum-allocation-mb, to a multiple of which containers are rounded up. */
const STEP_MB = 1024;

export interface Stay {
  readonly host: string | undefined;
  readonly rack?: string;
  readonly resource: Resource;
  readonly start: number;
  readonly end: number;
}

const granted = ({ memory, vcores }: Resource): Resource => ({ memory: Math.ceil(memory / STEP_MB) * STEP_MB, vcores });

/** Each host gets room for the ApplicationMaster too, since the simulation may put it on any. */
export function addHosts(stays: readonly Stay[], master: Resource | undefined, reading: Reading): void {
  for (const [host, here] of group(stays, (stay) => stay.host)) {
    if (host === undefined) continue;
    const changes = [
      ...here.map(({ resource, start, end }) => ({ at: Math.max(end, start + 1), resource, apply: minus })),
      ...here.map(({ resource, start }) => ({ at: start, resource, apply: plus })),
    ].sort((a, b) => a.at - b.at);
    let now = granted(master ?? NO_RESOURCE);
    let held = now;
    for (const { resource, apply } of changes) {
      now = apply(now, granted(resource));
      held = combine(held, now, Math.max);
    }
    reading.addNode({ host, rack: here.find(({ rack }) => rack)?.rack, held });
  }
}
