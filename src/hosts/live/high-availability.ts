import { BehaviorSubject } from 'rxjs';

/** Hadoop's names for the two, in its own examples. */
const IDS = ['rm1', 'rm2'] as const;

export type ResourceManagerId = (typeof IDS)[number];
export type HaState = 'ACTIVE' | 'STANDBY' | 'STOPPED';

/** The actors at `rm`. Starting them while they run, or stopping them while they do not, does nothing. */
interface Daemon {
  startResourceManager(): void;
  stopResourceManager(): void;
}

/**
 * A cluster's one or two ResourceManagers. A standby holds nothing, as in Hadoop, so there is only ever one set of
 * actors: they run while one of the two is active, and start afresh from the state store at each change.
 */
export class HighAvailability {
  readonly ids: readonly ResourceManagerId[];
  readonly states$ = new BehaviorSubject<Readonly<Record<ResourceManagerId, HaState>>>({
    rm1: 'STOPPED',
    rm2: 'STOPPED',
  });
  readonly #daemon: Daemon;
  /** The one that is active, or was last. */
  #latest: ResourceManagerId = 'rm1';

  constructor(daemon: Daemon, hasStandby = false) {
    this.#daemon = daemon;
    this.ids = hasStandby ? IDS : ['rm1'];
  }

  get enabled(): boolean {
    return this.ids.length > 1;
  }

  get active(): ResourceManagerId | undefined {
    return this.stateOf(this.#latest) === 'ACTIVE' ? this.#latest : undefined;
  }

  stateOf(id: ResourceManagerId): HaState {
    return this.states$.value[id];
  }

  /** Starts whichever is stopped. If none is active, the one that was last becomes so. */
  start(): void {
    this.transitionToActive(this.#latest);
    for (const id of this.ids) if (this.stateOf(id) === 'STOPPED') this.#set(id, 'STANDBY');
  }

  /** Stops the active one. The other does not take over by itself. */
  stop(): void {
    this.#stepDown('STOPPED');
  }

  /** Without a standby, a fresh one takes over at the same addresses. */
  failover(): void {
    this.#stepDown('STANDBY');
    this.transitionToActive(this.ids.find((id) => id !== this.#latest) ?? this.#latest);
  }

  /** Another that is active is fenced, and becomes a standby. */
  transitionToActive(id: ResourceManagerId): void {
    if (this.active === id) return;
    this.#stepDown('STANDBY');
    this.#latest = id;
    this.#daemon.startResourceManager();
    this.#set(id, 'ACTIVE');
  }

  transitionToStandby(id: ResourceManagerId): void {
    if (this.active === id) this.#stepDown('STANDBY');
  }

  #stepDown(state: HaState): void {
    if (!this.active) return;
    this.#set(this.#latest, state);
    this.#daemon.stopResourceManager();
  }

  #set(id: ResourceManagerId, state: HaState): void {
    this.states$.next({ ...this.states$.value, [id]: state });
  }
}
