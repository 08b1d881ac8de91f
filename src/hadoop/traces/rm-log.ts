import { applicationOfAttempt, applicationOfContainer } from '../../records/ids.ts';
import { type LogFile, LogScan } from '../logs/scan.ts';
import { type SchedulerEntry, schedulerParser } from '../logs/scheduler-entries.ts';
import type { Transition } from '../logs/transitions.ts';
import type { OnBytes } from '../text-stream.ts';
import { jobFromLog, type LoggedApp } from './logged-app.ts';
import { LoggedGrants } from './logged-grants.ts';
import { LoggedNodes } from './logged-nodes.ts';
import type { Reading, TraceJob } from './workload.ts';

const APP_ENDS = ['FINISHED', 'FAILED', 'KILLED'];
const CONTAINER_ENDS = ['COMPLETED', 'EXPIRED', 'RELEASED', 'KILLED'];
const NODE_ENDS = ['DECOMMISSIONED', 'LOST', 'REBOOTED', 'SHUTDOWN'];
/** An application's name, and the ends of the containers that it left running, are logged just after its own end. */
const AFTERWORD_MS = 5000;

/** Gathers each application's lines until it has ended. */
class LogReader {
  readonly nodes = new LoggedNodes();
  /** For the caller to take. */
  readonly jobs: TraceJob[] = [];
  readonly #apps = new Map<string, LoggedApp>();
  readonly #ended = new Set<LoggedApp>();
  readonly #grants: LoggedGrants;
  readonly #reading: Reading;
  #now = 0;

  constructor(reading: Reading) {
    this.#reading = reading;
    this.#grants = new LoggedGrants(reading);
  }

  take(entry: SchedulerEntry): void {
    switch (entry.type) {
      case 'transition':
        this.#transition(entry);
        break;
      case 'accepted':
        Object.assign(this.#apps.get(entry.id) ?? {}, { user: entry.user, queue: entry.queue });
        break;
      case 'named':
        Object.assign(this.#apps.get(entry.id) ?? {}, { name: entry.name });
        break;
      case 'satisfied':
        Object.assign(this.#apps.get(entry.id) ?? {}, { satisfiedAt: entry.at });
        break;
      case 'sized': {
        const app = this.#apps.get(applicationOfContainer(entry.id));
        const container = app?.containers.get(entry.id);
        if (!app || !container) break;
        container.resource ??= entry.resource;
        container.priority ??= entry.priority;
        if (container.nodeId || !entry.nodeId) break;
        container.nodeId = entry.nodeId;
        // A line that comes only with the container's end can no longer tell what went before its grant.
        if (container.acquiredAt !== undefined) break;
        container.followsRelease = this.#grants.followsReleaseNearby(app.queue, entry.nodeId, container.allocatedAt);
        break;
      }
      case 'node':
        this.nodes.add(entry.nodeId, entry);
        break;
      case 'rack':
        this.nodes.racks.set(entry.host, entry.rack);
        break;
      case 'restart':
        this.nodes.removeAll();
        this.closeAll(entry.file);
        break;
      case 'tick':
        for (const app of this.#ended) if (entry.at - (app.endedAt ?? 0) > AFTERWORD_MS) this.#close(app);
        break;
    }
    if (entry.type !== 'tick') this.#now = entry.at;
  }

  closeAll(file?: string): void {
    for (const app of this.#apps.values()) if (file === undefined || app.file === file) this.#close(app);
  }

  #close(app: LoggedApp): void {
    this.#apps.delete(app.id);
    this.#ended.delete(app);
    if (app.acceptedAt === undefined) return;
    if (!app.endedAt) this.#reading.assume('Applications that had not ended run only for as long as they had so far.');
    this.jobs.push(jobFromLog(app, app.acceptedAt, app.endedAt ?? this.#now, this.#reading));
  }

  #transition(step: Transition): void {
    if (step.machine === 'app') this.#appMoved(step);
    else if (step.machine === 'app-attempt') this.#attemptMoved(step);
    else if (step.machine === 'rm-container') this.#containerMoved(step);
    else if (step.machine === 'rm-node' && NODE_ENDS.includes(step.to)) this.nodes.remove(step.id);
  }

  #appMoved({ id, from, to, at, file }: Transition): void {
    const app = this.#apps.get(id);
    if (app) {
      if (to === 'ACCEPTED') app.acceptedAt ??= at;
      if (!APP_ENDS.includes(to)) return;
      app.endedAt = at;
      this.#ended.add(app);
    } else if (from === 'NEW' && (to === 'NEW_SAVING' || to === 'SUBMITTED')) {
      this.#apps.set(id, { id, file, name: '', user: 'default', queue: 'default', containers: new Map() });
    } else this.#reading.assume('Applications whose submission is not in the log are left out.');
  }

  #attemptMoved({ id, from, to, at }: Transition): void {
    const app = this.#apps.get(applicationOfAttempt(id));
    if (!app) return;
    if (to === 'LAUNCHED_UNMANAGED_SAVING') app.isUnmanaged = true;
    else if (to === 'SCHEDULED') app.awaitsMaster = true;
    else if (to === 'RUNNING') app.registeredAt ??= at;
    else if (from === 'RUNNING') app.unregisteredAt = at;
  }

  #containerMoved({ id, to, at }: Transition): void {
    const app = this.#apps.get(applicationOfContainer(id));
    if (!app) return;
    const container = app.containers.get(id);
    if (!container) {
      if (to !== 'ALLOCATED') return;
      const followsRelease = this.#grants.followsAnyRelease(at);
      // The scheduler's thread can log the first container before the attempt has logged that it waits for one.
      const isMaster = !app.isUnmanaged && (app.containers.size === 0 || app.awaitsMaster === true);
      const passedOverAt = isMaster ? undefined : this.#grants.serve(app, at);
      app.containers.set(id, { allocatedAt: at, isMaster, followsRelease, passedOverAt, satisfiedAt: app.satisfiedAt });
      app.awaitsMaster = false;
    } else if (to === 'ACQUIRED') {
      container.acquiredAt = at;
      if (container.isMaster) app.awaitsMaster = false;
    } else if (to === 'RUNNING') container.hasRun = true;
    else if (CONTAINER_ENDS.includes(to)) {
      container.endedAt ??= at;
      container.endedAs ??= to;
      this.#grants.release(app.queue, container.nodeId, at);
    }
  }
}

/** The applications in ResourceManager logs, each as it ends. `refuse` is called for a file that is no log. */
export async function* loggedJobs(
  files: readonly string[],
  reading: Reading,
  refuse: (file: LogFile) => never,
  onBytes?: OnBytes,
): AsyncGenerator<TraceJob> {
  const scan = new LogScan(files, schedulerParser, onBytes);
  const reader = new LogReader(reading);
  for await (const entries of scan) {
    for (const entry of entries) reader.take(entry);
    yield* reader.jobs.splice(0);
  }
  for (const file of scan.files) if (!file.timed) refuse(file);
  reader.closeAll();
  yield* reader.jobs;
  for (const node of reader.nodes.nodes()) reading.addNode(node);
  reading.assume(
    'A log does not show when containers were asked for, so that is worked out from when they were granted and ' +
      'when room was made. Each runs as long as it did, and prefers no host.',
  );
}
