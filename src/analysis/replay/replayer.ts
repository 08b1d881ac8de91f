import type { InvalidEvent } from '../../hadoop/logs/invalid-events.ts';
import type { LifecycleEntry, Moment } from '../../hadoop/logs/lifecycle-entries.ts';
import type { Machine, Transition } from '../../hadoop/logs/transitions.ts';
import { containerId } from '../../records/ids.ts';
import { applicationOf, type Daemon, Entities, type Entity } from './entities.ts';
import { Findings, type OnFound } from './findings.ts';
import { daemonNameOf } from './log-names.ts';
import type { ReplayFinding, ReplayReport, Stay } from './report.ts';
import { givesUp, isInitial, MACHINES, STATES } from './states.ts';
import { keepLongest, stayFrom, Timing } from './timing.ts';

const HISTORY_KEPT = 32;
/** A longer silence may be a piece cut out of the log. */
const LONGEST_SILENCE_MS = 5 * 60_000;
/** Threads write their lines a little out of order. */
const LONGEST_STEP_BACK_MS = 60_000;

/** Is told of each step as it is taken. */
export interface ReplayObserver {
  stepped(entity: Entity): void;
  refused(report: InvalidEvent, daemon: Daemon): void;
  /** A daemon stopped or started, and so these are no more. */
  restarted(line: Moment, ended: readonly Entity[]): void;
  /** A finding may yet be reworded, so it is given whole only at the end. */
  readonly found: OnFound;
  noteFindings(findings: readonly ReplayFinding[]): void;
}

/** Follows every entity through its lines. Where lines may be missing it concludes nothing from their absence. */
export class Replayer {
  readonly transitionsByFile = new Map<string, number>();
  readonly #entities = new Entities();
  readonly #findings = new Findings((...found) => this.#observer?.found(...found));
  readonly #timing = new Timing();
  readonly #daemons = new Map<string, Daemon>();
  readonly #daemonOfFile = new Map<string, Daemon>();
  readonly #openWaits: Stay[] = [];
  readonly #machines = Object.fromEntries(MACHINES.map((name) => [name, { entities: 0, transitions: 0 }])) as Record<
    Machine,
    { entities: number; transitions: number }
  >;
  readonly #stuckAfterMs: number;
  readonly #observer: ReplayObserver | undefined;

  constructor(stuckAfterMs: number, observer?: ReplayObserver) {
    this.#stuckAfterMs = stuckAfterMs;
    this.#observer = observer;
  }

  take(entry: LifecycleEntry): void {
    const daemon = this.#daemonOf(entry.file);
    switch (entry.type) {
      case 'transition':
        this.#transition(entry, daemon);
        break;
      case 'tick':
        if (entry.at - daemon.now > LONGEST_SILENCE_MS || daemon.now - entry.at > LONGEST_STEP_BACK_MS) {
          this.#breakOff(daemon);
        }
        daemon.now = entry.at;
        break;
      case 'restart':
        this.#observer?.restarted(entry, [...daemon.live]);
        this.#endRun(daemon);
        break;
      case 'invalid-event':
        this.#invalidEvent(entry, daemon);
        break;
      case 'download-failed': {
        const resource = this.#entities.find('localized-resource', entry.url, daemon);
        this.#findings.failedDownload(entry, daemon, entry.url, entry.cause, resource);
        break;
      }
      case 'launch-failed':
        this.#findings.failedLaunch(entry, this.#entities.find('app-attempt', entry.id, daemon));
        break;
      case 'late-completion':
        this.#findings.lateCompletion(entry, daemon, entry.id, this.#entities.find('rm-container', entry.id, daemon));
        break;
    }
  }

  finish(): Omit<ReplayReport, 'complete' | 'files' | 'notes'> {
    for (const daemon of this.#daemons.values()) this.#breakOff(daemon);
    this.#reportOverdue([...this.#daemons.values()].flatMap(({ live }) => [...live]));
    return {
      transitions: [...this.transitionsByFile.values()].reduce((sum, count) => sum + count, 0),
      machines: this.#machines,
      findings: this.#findings.list,
      findingCounts: this.#findings.counts,
      timeInState: this.#timing.timeInState,
      slowestStarts: this.#timing.slowestStarts,
      openWaits: this.#openWaits,
    };
  }

  #daemonOf(file: string): Daemon {
    const known = this.#daemonOfFile.get(file);
    if (known) return known;
    const name = daemonNameOf(file);
    const daemon = this.#daemons.get(name) ?? {
      name,
      now: 0,
      run: 0,
      live: new Set(),
      watched: new Set(),
      lastToMove: new Map(),
    };
    this.#daemons.set(name, daemon);
    this.#daemonOfFile.set(file, daemon);
    return daemon;
  }

  #transition(step: Transition, daemon: Daemon): void {
    const { machine, id, from, to, at, file } = step;
    this.#machines[machine].transitions++;
    this.transitionsByFile.set(file, (this.transitionsByFile.get(file) ?? 0) + 1);
    if (to === 'null') return;
    const known = this.#entities.find(machine, id, daemon);
    if (known?.isLive && from === known.last.to && at >= known.last.at) {
      this.#noteStay(known, step);
      this.#enter(known, step);
    } else if (known && isOldNews(known, step)) {
      // The line that follows this one may have been passed over as well.
      daemon.watched.delete(known);
    } else if (!known || isInitial(from) || known.run !== known.daemon.run) {
      if (known) this.#entities.end(known);
      else this.#machines[machine].entities++;
      const entity = this.#entities.create(step, daemon);
      if (!isInitial(from) && shouldHaveSeenBirth(entity)) this.#breakOff(daemon);
      this.#enter(entity, step);
    } else if (known.isLive) {
      this.#breakOff(daemon);
      this.#enter(known, step);
    } else if (to === known.last.to && machine.endsWith('container')) this.#findings.endedAgain(step, known);
  }

  #noteStay(entity: Entity, next: Transition): void {
    const { machine, last } = entity;
    const ms = next.at - last.at;
    this.#timing.addStay(last, next.at);
    // An application's wait is its attempt's too, and the attempt's state says more.
    if (ms < this.#stuckAfterMs || !last.at || !givesUp(next.to) || last.to === 'ACCEPTED') return;
    if (STATES[machine].passing.has(last.to)) this.#findings.stuck(entity, ms, `and then went to ${next.to}`);
  }

  #enter(entity: Entity, step: Transition): void {
    const { machine, daemon, history } = entity;
    const { final, passing } = STATES[machine];
    // The text of lines would add up, so only that of a wait which may yet be found stuck is kept.
    if (entity.last !== step) entity.last.text = '';
    // Nor need each step keep its own copy of the id.
    step.id = entity.id;
    entity.last = step;
    entity.overdueMs = undefined;
    if (history.push(step) > HISTORY_KEPT) history.shift();
    daemon.lastToMove.set(machine, entity);
    if (isApplication(machine) && step.from === 'NEW') daemon.firstBorn ??= entity.id;
    if (entity.family && showsProgress(step)) entity.family.progressedAt = step.at;
    this.#observer?.stepped(entity);
    if (passing.has(step.to) && step.at) daemon.watched.add(entity);
    else daemon.watched.delete(entity);

    if (machine === 'app' && step.to === 'RUNNING') this.#timing.addStart(entity, () => this.#masterOf(entity));
    else if (step.to === 'LOCALIZATION_FAILED') this.#findings.failedLocalization(entity);
    else if (machine === 'localized-resource' && step.to === 'FAILED') {
      this.#findings.failedDownload(step, daemon, entity.id, '', entity);
    }
    if (!passing.has(step.to)) step.text = '';
    if (!final.has(step.to)) return;
    if (isApplication(machine)) for (const member of entity.family ?? []) this.#dismiss(member);
    this.#entities.end(entity);
  }

  /** For an entity whose application has ended. Its last lines may be yet to come, but are no longer waited for. */
  #dismiss(entity: Entity): void {
    entity.overdueMs = undefined;
    entity.daemon.watched.delete(entity);
    // Nothing is logged when a reservation is dropped.
    if (entity.last.to === 'RESERVED') this.#entities.end(entity);
  }

  #masterOf(app: Entity): Entity[] {
    const attempt = [...(app.family ?? [])].findLast(({ machine }) => machine === 'app-attempt');
    if (!attempt) return [];
    const suffix = containerId(attempt.id, 1).slice('container'.length);
    const id = [...(app.family ?? [])].find((member) => member.id.endsWith(suffix))?.id;
    const container = id && this.#entities.find('container', id, app.daemon);
    return container ? [attempt, container] : [attempt];
  }

  #invalidEvent(report: InvalidEvent, daemon: Daemon): void {
    const { machine, id, state } = report;
    const latest = machine && daemon.lastToMove.get(machine);
    const guess = latest && latest.last.to === state ? latest : undefined;
    const entity = machine && id ? this.#entities.find(machine, id, daemon) : guess;
    this.#observer?.refused(report, daemon);
    this.#findings.invalidEvent(report, entity);
  }

  /** Lines may be missing from here on, so the waits that are open count only as far as they have been seen. */
  #breakOff(daemon: Daemon): void {
    for (const entity of daemon.watched) {
      const ms = daemon.now - entity.last.at;
      if (ms >= this.#stuckAfterMs) entity.overdueMs = ms;
    }
    daemon.watched.clear();
    daemon.lastToMove.clear();
  }

  #endRun(daemon: Daemon): void {
    this.#breakOff(daemon);
    const entities = [...daemon.live];
    this.#reportOverdue(entities);
    for (const entity of entities) this.#entities.end(entity);
    daemon.run++;
  }

  #reportOverdue(entities: readonly Entity[]): void {
    for (const entity of entities) {
      const { machine, last, daemon, overdueMs, family } = entity;
      if (!last.at || !STATES[machine].passing.has(last.to)) continue;
      const waitsForAnother =
        isApplication(machine) &&
        [...(family ?? [])].some((member) => member !== entity && STATES[member.machine].passing.has(member.last.to));
      const hasMovedUnseen = !machine.endsWith('container') && (family?.progressedAt ?? 0) > last.at;
      if (waitsForAnother || hasMovedUnseen) continue;
      if (overdueMs) this.#findings.stuck(entity, overdueMs, 'and never left that state');
      else keepLongest(this.#openWaits, daemon.now - last.at, () => stayFrom(last, daemon.now));
    }
  }
}

/** Whether the line is a copy of one that we have seen, or belongs before it. */
function isOldNews({ last, history }: Entity, step: Transition): boolean {
  if (step.at !== last.at) return step.at < last.at;
  return isInitial(step.from) || history.some(({ from, to }) => from === step.to || to === step.to);
}

/** At the start of an excerpt it is ordinary to meet an entity in mid-life. Later on it shows that lines are missing. */
function shouldHaveSeenBirth({ machine, id, daemon: { run, firstBorn } }: Entity): boolean {
  const application = applicationOf(machine, id);
  if (run > 0 || !firstBorn || !application) return run > 0;
  return (application.length - firstBorn.length || Number(application >= firstBorn)) > 0;
}

const isApplication = (machine: Machine): boolean => machine === 'app' || machine === 'application';

/** The first container runs before its ApplicationMaster registers, and so shows nothing. */
const showsProgress = ({ machine, id, to }: Transition): boolean =>
  !STATES[machine].passing.has(to) &&
  to !== 'RESERVED' &&
  !(machine === 'rm-container' && to === 'RUNNING' && id.endsWith('_000001'));
