// Which applications ended without success and without any client learning of it, so that `up` can answer for them.
import { admissionOf, applicationReports } from '../actors/reports/applications.ts';
import type { AppManagerState } from '../actors/resource-manager/app-manager.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import { rm } from '../records/addresses.ts';
import type { ApplicationId, AttemptId } from '../records/ids.ts';
import type { ApplicationReport } from '../records/reports.ts';
import type { AppRecord } from '../records/resource-manager-messages.ts';
import { OrderedMap, remember } from '../runtime/canonical.ts';
import { serviceAt } from '../runtime/view.ts';

const MOST_REMEMBERED = 1000;

export type Failure = Pick<AppRecord, 'id' | 'finalStatus' | 'diagnostics'>;

export class ApplicationResults {
  readonly #cluster: LiveCluster;
  readonly #failures = new Map<ApplicationId, Failure>();
  /** Not yet over, but a client knows how they end: it was told, or it asked for the kill. */
  readonly #known = new Set<ApplicationId>();
  /** Not yet over, and a client has their ApplicationMaster's address, where it hears the outcome instead of from us. */
  readonly #followed = new Set<ApplicationId>();
  /** Their results count, whoever sees them. */
  #awaited: ReadonlySet<ApplicationId> = new Set();
  readonly #unregistered = new OrderedMap<ApplicationId, number>();
  readonly #masterConnections = new Map<AttemptId, number>();
  /** Those that were stored before this start. They are nobody's here to wait or answer for. */
  readonly #earlier: ReadonlySet<ApplicationId>;

  constructor(cluster: LiveCluster, earlier: ReadonlySet<ApplicationId>) {
    this.#cluster = cluster;
    this.#earlier = earlier;
    cluster.applicationEnded$.subscribe((record) => this.#noteEnd(record));
  }

  /** A client has been given this report. */
  noteShown({ id, state, type, finishedAt }: ApplicationReport): void {
    if (this.#awaited.has(id)) return;
    if (finishedAt !== undefined) this.#failures.delete(id);
    else if (state === 'FINISHED') this.#known.add(id);
    else if (state === 'RUNNING' && type === 'MAPREDUCE') this.#followed.add(id);
  }

  /** A client has asked for the end of this application, which is not over. */
  noteKill(id: ApplicationId): void {
    if (!this.#awaited.has(id)) this.#known.add(id);
  }

  noteUnregistered(id: ApplicationId): void {
    if (!this.#unregistered.has(id)) remember(this.#unregistered, id, this.#cluster.live.now(), MOST_REMEMBERED);
  }

  /** When its ApplicationMaster unregistered over RPC, if that was lately. */
  unregisteredAt(id: ApplicationId): number | undefined {
    return this.#unregistered.get(id);
  }

  /** Call what it gives when the connection closes. */
  noteMasterConnection(id: AttemptId): () => void {
    const count = (change: number): void => {
      const open = (this.#masterConnections.get(id) ?? 0) + change;
      if (open > 0) this.#masterConnections.set(id, open);
      else this.#masterConnections.delete(id);
    };
    count(1);
    return () => count(-1);
  }

  isMasterConnected({ attempts }: ApplicationReport): boolean {
    return this.#masterConnections.has(attempts.at(-1)?.id ?? '');
  }

  underWay(): ApplicationReport[] {
    const { system } = this.#cluster;
    return applicationReports(system, [...(serviceAt<AppManagerState>(system, rm.apps)?.live.keys() ?? [])]);
  }

  /** Whether it was submitted since this start. */
  isOwn({ id }: Pick<ApplicationReport, 'id'>): boolean {
    return !this.#earlier.has(id);
  }

  /** Those under way whose outcome no client has. */
  unfinished(): ApplicationReport[] {
    return this.underWay().filter(
      ({ id, state }) =>
        !this.#earlier.has(id) && !this.#known.has(id) && !(state === 'FINISHED' && this.#followed.has(id)),
    );
  }

  /** From now on, the result of each application that is unfinished now counts, even if a client sees or causes it. */
  awaitUnfinished(): void {
    this.#awaited = new Set(this.unfinished().map(({ id }) => id));
    for (const id of this.#awaited) this.#followed.delete(id);
  }

  /** Ends this start's applications in the state store too, so that the next does not take them up. */
  async killOwn(): Promise<void> {
    const cluster = this.#cluster;
    await cluster.stored();
    const unended = this.underWay().filter((each) => this.isOwn(each) && each.state !== 'FINISHED');
    for (const { id } of unended) cluster.kill(id, 'The cluster was stopped.');
    // One whose master has unregistered meanwhile ignores the kill, and its result is stored.
    const isOver = ({ id }: ApplicationReport): boolean =>
      ['FINISHED', 'FAILED', 'KILLED'].includes(cluster.report(id)?.state ?? 'KILLED');
    while (!unended.every(isOver)) await cluster.stored();
    await cluster.stored();
  }

  /** Oldest first. */
  failures(): Failure[] {
    return [...this.#failures.values()];
  }

  #noteEnd({ id, state, finalStatus, diagnostics }: AppRecord): void {
    const [isKnown, isFollowed] = [this.#known.delete(id), this.#followed.delete(id)];
    // An unmanaged ApplicationMaster runs in its client, which therefore knows what it declared.
    const isOwnWord = state === 'FINISHED' && (isFollowed || admissionOf(this.#cluster.system, id)?.managed === false);
    if (this.#earlier.has(id)) return;
    if (finalStatus === 'SUCCEEDED' || (!this.#awaited.has(id) && (isKnown || isOwnWord))) return;
    this.#failures.set(id, { id, finalStatus, diagnostics });
    const [oldest = id] = this.#failures.keys();
    if (this.#failures.size > MOST_REMEMBERED) this.#failures.delete(oldest);
  }
}
