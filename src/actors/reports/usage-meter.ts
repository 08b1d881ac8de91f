import type { Container } from '../../records/container.ts';
import { type ApplicationId, applicationOfContainer } from '../../records/ids.ts';
import { minus, NO_RESOURCE, plus, type Resource } from '../../records/resource.ts';
import { OrderedMap, remember } from '../../runtime/canonical.ts';

const APPLICATIONS_REMEMBERED = 10_000;

export interface AggregateUsage {
  readonly memorySeconds: number;
  readonly vcoreSeconds: number;
}

interface Reading extends AggregateUsage {
  readonly at: number;
  readonly held: Resource;
}

/** The containers that were preempted, their sizes, and what they had held until then. */
export interface Preempted extends AggregateUsage {
  readonly containers: number;
  readonly resource: Resource;
}

const NONE_PREEMPTED: Preempted = { containers: 0, resource: NO_RESOURCE, memorySeconds: 0, vcoreSeconds: 0 };

function advance(reading: Reading | undefined, at: number): Reading {
  if (!reading) return { at, held: NO_RESOURCE, memorySeconds: 0, vcoreSeconds: 0 };
  const { held, memorySeconds, vcoreSeconds } = reading;
  const seconds = (at - reading.at) / 1000;
  return {
    at,
    held,
    memorySeconds: memorySeconds + held.memory * seconds,
    vcoreSeconds: vcoreSeconds + held.vcores * seconds,
  };
}

/** What each application's containers have held on their nodes, summed over time. */
export class UsageMeter {
  readonly #readings = new OrderedMap<ApplicationId, Reading>();
  readonly #preempted = new OrderedMap<ApplicationId, Preempted>();

  record({ id, resource }: Container, change: 'started' | 'ended', at: number): void {
    const application = applicationOfContainer(id);
    const reading = advance(this.#readings.get(application), at);
    const held = (change === 'started' ? plus : minus)(reading.held, resource);
    remember(this.#readings, application, { ...reading, held }, APPLICATIONS_REMEMBERED);
  }

  recordPreemption({ id, resource }: Container, ranMs: number): void {
    const application = applicationOfContainer(id);
    const before = this.preemptedOf(application);
    const { memorySeconds, vcoreSeconds } = advance({ ...before, at: 0, held: resource }, ranMs);
    const seconds = { memorySeconds: Math.floor(memorySeconds), vcoreSeconds: Math.floor(vcoreSeconds) };
    const after = { ...seconds, containers: before.containers + 1, resource: plus(before.resource, resource) };
    remember(this.#preempted, application, after, APPLICATIONS_REMEMBERED);
  }

  preemptedOf(application: ApplicationId): Preempted {
    return this.#preempted.get(application) ?? NONE_PREEMPTED;
  }

  of(application: ApplicationId, now: number): AggregateUsage {
    const { memorySeconds, vcoreSeconds } = advance(this.#readings.get(application), now);
    return { memorySeconds: Math.floor(memorySeconds), vcoreSeconds: Math.floor(vcoreSeconds) };
  }
}
