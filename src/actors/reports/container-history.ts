import { type Completion, ExitStatus } from '../../records/container.ts';
import type { ContainerUpdate } from '../../records/container-update.ts';
import { type ApplicationId, applicationOfContainer, type ContainerId } from '../../records/ids.ts';
import type { ContainerReport } from '../../records/reports.ts';
import type { TimelineEvent } from '../../records/timeline.ts';
import { OrderedMap, remember } from '../../runtime/canonical.ts';
import { UsageMeter } from './usage-meter.ts';

const ENDED_REMEMBERED = 1000;

/** The containers that nodes have been given, running and lately ended, as the daemons have published them. */
export class ContainerHistory {
  readonly usage = new UsageMeter();
  readonly #running = new Map<ContainerId, ContainerReport>();
  readonly #ended = new OrderedMap<ContainerId, ContainerReport>();

  record(event: TimelineEvent, at: number): void {
    if (event.type === 'CONTAINER_STARTED') {
      const { container, user } = event;
      this.#running.set(container.id, { container, user, state: 'RUNNING', startedAt: at, diagnostics: '' });
      this.usage.record(container, 'started', at);
    } else if (event.type === 'CONTAINER_UPDATED') this.#resize(event.update, at);
    else if (event.type === 'CONTAINER_DONE') this.#end(event.completion, at);
    else if (event.type === 'CONTAINER_FINISHED') {
      const { id, exitStatus, diagnostics } = event.completion;
      const running = this.#running.get(id);
      if (running) this.#running.set(id, { ...running, exitStatus, diagnostics });
    }
  }

  get(id: ContainerId): ContainerReport | undefined {
    return this.#running.get(id) ?? this.#ended.get(id);
  }

  all(): ContainerReport[] {
    return [...this.#ended.values(), ...this.#running.values()];
  }

  /** In the order of their ids. */
  of(application: ApplicationId): ContainerReport[] {
    return this.all()
      .filter(({ container }) => applicationOfContainer(container.id) === application)
      .sort((a, b) => (a.container.id < b.container.id ? -1 : 1));
  }

  #resize(update: ContainerUpdate, at: number): void {
    const running = this.#running.get(update.id);
    if (!running) return;
    const container = { ...running.container, ...update };
    this.#running.set(update.id, { ...running, container });
    this.usage.record(running.container, 'ended', at);
    this.usage.record(container, 'started', at);
  }

  #end({ id, exitStatus, diagnostics }: Completion, finishedAt: number): void {
    const running = this.#running.get(id);
    if (!running) return;
    this.#running.delete(id);
    this.usage.record(running.container, 'ended', finishedAt);
    if (running.exitStatus === ExitStatus.PREEMPTED)
      this.usage.recordPreemption(running.container, finishedAt - running.startedAt);
    // The node knows only that the ResourceManager wanted it killed; the ResourceManager has said why.
    const isExplained = exitStatus === ExitStatus.KILLED_BY_RESOURCEMANAGER && running.exitStatus !== undefined;
    const ending = isExplained ? {} : { exitStatus, diagnostics };
    remember(this.#ended, id, { ...running, ...ending, state: 'COMPLETE', finishedAt }, ENDED_REMEMBERED);
  }
}
