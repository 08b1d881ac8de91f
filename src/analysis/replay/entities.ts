import type { Machine, Transition } from '../../hadoop/logs/transitions.ts';
import { applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import { isOnNode, MACHINES } from './states.ts';

/** Ended entities are remembered for a while, because lines about them still come. */
const ENDED_REMEMBERED = 5000;
/** As many as a ResourceManager keeps by default. Each has a longer history than a container. */
const ENDED_APPLICATIONS_REMEMBERED = 1000;

const rememberedOf = (machine: Machine): number =>
  machine.startsWith('app') ? ENDED_APPLICATIONS_REMEMBERED : ENDED_REMEMBERED;

/** One daemon's log, which may be several rotated files. */
export interface Daemon {
  readonly name: string;
  /** The time of the latest line. */
  now: number;
  readonly live: Set<Entity>;
  /** Its entities in a passing state, whose every line since they entered it has been seen, as far as we can tell. */
  readonly watched: Set<Entity>;
  /** Counts its starts and stops. */
  run: number;
  /** The entity of each machine that moved last, unless lines may be missing since. */
  readonly lastToMove: Map<Machine, Entity>;
  /** The first application whose birth the log shows. */
  firstBorn?: string;
  lastFailedDownloadAt?: number;
}

/** The live entities of one application, on the ResourceManager or on one node. */
class Family extends Set<Entity> {
  /** When one of them last did what it could not have done if the application were held up. */
  progressedAt = 0;
}

/** One life of one machine. */
export interface Entity {
  readonly machine: Machine;
  readonly id: string;
  readonly key: string;
  readonly daemon: Daemon;
  readonly run: number;
  readonly history: Transition[];
  last: Transition;
  isLive: boolean;
  family?: Family;
  /** For how long it was seen to stay in its present state, if that was too long. */
  overdueMs?: number;
}

/** The newest entries of a map: at least `limit` of them, and at most twice that. */
export class Recent<Value> {
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();
  readonly #limit: number;

  constructor(limit = ENDED_REMEMBERED) {
    this.#limit = limit;
  }

  get(key: string): Value | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  set(key: string, value: Value): void {
    if (this.#young.size >= this.#limit) [this.#old, this.#young] = [this.#young, new Map()];
    this.#young.set(key, value);
  }
}

/** Every node has an application and a resource of the same name. */
const keyOf = (machine: Machine, id: string, daemon: Daemon): string =>
  machine === 'application' || machine === 'localized-resource' ? `${id} ${daemon.name}` : id;

export function applicationOf(machine: Machine, id: string): string | undefined {
  if (machine === 'app' || machine === 'application') return id;
  if (machine === 'app-attempt') return applicationOfAttempt(id);
  if (machine === 'rm-node' || machine === 'localized-resource') return undefined;
  return applicationOfContainer(id);
}

const familyKey = (machine: Machine, id: string, daemon: Daemon): string | undefined => {
  const application = applicationOf(machine, id);
  return application && isOnNode(machine) ? `${application} ${daemon.name}` : application;
};

/** The live entities, and those that ended lately. */
export class Entities {
  readonly #tables = Object.fromEntries(
    MACHINES.map((machine) => [
      machine,
      { live: new Map<string, Entity>(), ended: new Recent<Entity>(rememberedOf(machine)) },
    ]),
  ) as Record<Machine, { live: Map<string, Entity>; ended: Recent<Entity> }>;
  readonly #families = new Map<string, Family>();

  find(machine: Machine, id: string, daemon: Daemon): Entity | undefined {
    const key = keyOf(machine, id, daemon);
    const { live, ended } = this.#tables[machine];
    return live.get(key) ?? ended.get(key);
  }

  create(first: Transition, daemon: Daemon): Entity {
    const { machine, id } = first;
    const key = keyOf(machine, id, daemon);
    const name = familyKey(machine, id, daemon);
    let family = name === undefined ? undefined : this.#families.get(name);
    if (name !== undefined && !family) {
      family = new Family();
      this.#families.set(name, family);
    }
    const entity: Entity = {
      machine,
      id,
      key,
      daemon,
      run: daemon.run,
      history: [],
      last: first,
      family,
      isLive: true,
    };
    family?.add(entity);
    daemon.live.add(entity);
    this.#tables[machine].live.set(key, entity);
    return entity;
  }

  end(entity: Entity): void {
    if (!entity.isLive) return;
    entity.isLive = false;
    const { machine, id, key, daemon, family } = entity;
    this.#tables[machine].live.delete(key);
    this.#tables[machine].ended.set(key, entity);
    daemon.live.delete(entity);
    daemon.watched.delete(entity);
    family?.delete(entity);
    if (family?.size === 0) this.#families.delete(familyKey(machine, id, daemon) ?? '');
    entity.family = undefined;
  }
}
