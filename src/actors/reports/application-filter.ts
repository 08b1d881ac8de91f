import type { ApplicationState, FinalStatus } from '../../records/application.ts';
import type { ApplicationReport } from '../../records/reports.ts';
import type { SystemView } from '../../runtime/view.ts';
import { applicationIds, applicationReport } from './applications.ts';

/** A list that is empty or absent lets every application pass. Times are inclusive. */
export interface ApplicationFilter {
  /** Hadoop's callers may also name ENDED, which no application here ever has. */
  readonly states?: readonly ApplicationState[];
  readonly finalStatuses?: readonly (FinalStatus | 'ENDED')[];
  readonly users?: readonly string[];
  /** By name or path. A parent stands for all beneath it. */
  readonly queues?: readonly string[];
  readonly types?: readonly string[];
  readonly tags?: readonly string[];
  readonly name?: string;
  readonly startedFrom?: number;
  readonly startedTo?: number;
  readonly finishedFrom?: number;
  readonly finishedTo?: number;
  readonly limit?: number;
}

const anyOf = <Each>(wanted: readonly Each[] | undefined, test: (each: Each) => boolean): boolean =>
  !wanted?.length || wanted.some(test);
const sameWord = (a: string, b = ''): boolean => a.toLowerCase() === b.toLowerCase();
const within = (time: number, from = 0, to = Number.POSITIVE_INFINITY): boolean => time >= from && time <= to;

const passes = (filter: ApplicationFilter, app: ApplicationReport): boolean =>
  anyOf(filter.states, (state) => state === app.state) &&
  anyOf(filter.finalStatuses, (status) => status === app.finalStatus) &&
  anyOf(filter.users, (user) => user === app.user) &&
  anyOf(filter.queues, (queue) => `.${app.queue}.`.includes(`.${queue}.`)) &&
  anyOf(filter.types, (type) => sameWord(type, app.type)) &&
  anyOf(filter.tags, (tag) => app.tags?.includes(tag) ?? false) &&
  within(app.startedAt, filter.startedFrom, filter.startedTo) &&
  within(app.finishedAt ?? 0, filter.finishedFrom, filter.finishedTo) &&
  (filter.name === undefined || filter.name === app.name);

/** Oldest first. A report is made only when it is taken, and the filter's `limit` is left to the taker. */
export function* matchingApplications(view: SystemView, filter: ApplicationFilter): Generator<ApplicationReport> {
  for (const id of applicationIds(view)) {
    const report = applicationReport(view, id);
    if (report && passes(filter, report)) yield report;
  }
}

export function findApplications(view: SystemView, filter: ApplicationFilter): ApplicationReport[] {
  const found: ApplicationReport[] = [];
  for (const report of matchingApplications(view, filter)) {
    if (found.length >= (filter.limit ?? Number.POSITIVE_INFINITY)) break;
    found.push(report);
  }
  return found;
}
