import type { Machine } from '../../hadoop/logs/transitions.ts';

export type FindingKind = 'invalid-event' | 'stuck' | 'repeated-completion' | 'failed-download' | 'failed-launch';

export interface HistoryStep {
  readonly from: string;
  readonly to: string;
  readonly event?: string;
  readonly file: string;
  readonly line: number;
  readonly time?: string;
}

export interface ReplayFinding {
  readonly kind: FindingKind;
  readonly file: string;
  readonly line: number;
  /** As the log has it, with no time zone. */
  readonly time?: string;
  /** The line itself. */
  readonly text: string;
  readonly message: string;
  readonly machine?: Machine;
  readonly id?: string;
  /** Set if the log does not name the entity, and `id` is the last of its kind to have moved, into that state. */
  readonly guessed?: boolean;
  readonly state?: string;
  readonly event?: string;
  readonly history: readonly HistoryStep[];
}

export interface Stay {
  readonly machine: Machine;
  readonly id: string;
  readonly state: string;
  readonly ms: number;
  readonly file: string;
  readonly line: number;
}

/** The stays in one state whose beginning and end are both in the logs. */
export interface StateTime {
  readonly machine: Machine;
  readonly state: string;
  count: number;
  totalMs: number;
  longest: Stay;
}

/** From an application's submission until its ApplicationMaster registered. */
export interface SlowStart {
  readonly id: string;
  readonly ms: number;
  /** Stays of the application, of its attempt, and of the ApplicationMaster's container on its node. They overlap. */
  readonly stays: readonly Stay[];
}

export interface ReplayReport {
  /** Whether every file was checked. If not, a lack of findings says nothing about the others. */
  readonly complete: boolean;
  /** A file is `checked` if it has YARN's lines, and times on them. Blank lines are not counted. */
  readonly files: readonly { file: string; lines: number; transitions: number; checked: boolean }[];
  readonly transitions: number;
  readonly machines: Readonly<Record<Machine, { entities: number; transitions: number }>>;
  readonly findings: readonly ReplayFinding[];
  /** By kind, including those past the limit, which `findings` leaves out. */
  readonly findingCounts: Readonly<Partial<Record<FindingKind, number>>>;
  readonly timeInState: readonly StateTime[];
  readonly slowestStarts: readonly SlowStart[];
  /** The longest waits that were still open when the logs ended or broke off. They are not findings. */
  readonly openWaits: readonly Stay[];
  readonly notes: readonly string[];
}

export const timeOf = (at: number): string | undefined =>
  at ? new Date(at).toISOString().slice(0, -1).replace('T', ' ') : undefined;
