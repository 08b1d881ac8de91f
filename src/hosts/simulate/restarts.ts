import type { RMContainerContext } from '../../machines/rm-container.ts';
import { rm } from '../../records/addresses.ts';
import { type Completion, ExitStatus } from '../../records/container.ts';
import { type ApplicationId, applicationOfContainer, type ContainerId } from '../../records/ids.ts';
import { serviceChildren } from '../../runtime/service.ts';
import type { World } from './simulated-master.ts';

const aborted = (id: ContainerId): Completion => ({ id, exitStatus: ExitStatus.ABORTED, diagnostics: '' });

/** Crashes the ResourceManager and brings it back, and follows the containers that none knows meanwhile. */
export class Restarts {
  readonly #world: World;
  readonly #onEnd: (context: RMContainerContext, completion: Completion) => void;
  readonly #unrecovered = new Map<ContainerId, RMContainerContext>();
  /** What clients will send when it is back. */
  readonly #waiting: (() => void)[] = [];
  /** How many outages hold it down. */
  #open = 0;

  constructor(world: World, onEnd: (context: RMContainerContext, completion: Completion) => void) {
    this.#world = world;
    this.#onEnd = onEnd;
  }

  crash(): void {
    if (this.#open++ > 0) return;
    const { host } = this.#world;
    const scheduler = host.system.unsummarized.snapshot(rm.scheduler);
    const containers = [...(scheduler ? serviceChildren(scheduler) : [])].map(({ snapshot }) => snapshot);
    host.stopResourceManager();
    for (const { value, context } of containers as { value?: string; context: RMContainerContext }[]) {
      const { id } = context.container;
      if (value === 'ALLOCATED') this.#onEnd(context, aborted(id));
      else if (value !== 'RESERVED') this.#unrecovered.set(id, context);
    }
  }

  /** The nodes and the ApplicationMasters all find it at once. */
  end(): void {
    if (--this.#open > 0) return;
    const { host, nodes, masters } = this.#world;
    const earlierMasters = [...masters.values()];
    host.startResourceManager();
    for (const node of nodes.values()) if (node.isUp) node.register();
    for (const master of earlierMasters) master.resync();
    host.settle();
    for (const send of this.#waiting.splice(0)) send();
  }

  whenUp(send: () => void): void {
    if (this.#open > 0) this.#waiting.push(send);
    else send();
  }

  noteRecovered(id: ContainerId): void {
    this.#unrecovered.delete(id);
  }

  /** A container has ended. If it has an rm-container, that tells of it. */
  noteEnd(completion: Completion): void {
    const context = this.#unrecovered.get(completion.id);
    if (context && this.#unrecovered.delete(completion.id)) this.#onEnd(context, completion);
  }

  noteApplicationEnd(application: ApplicationId): void {
    for (const id of this.#unrecovered.keys())
      if (applicationOfContainer(id) === application) this.noteEnd(aborted(id));
  }
}
