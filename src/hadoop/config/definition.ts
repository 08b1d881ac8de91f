import { InputError } from '../../records/errors.ts';
import { describeFinding } from '../../records/finding.ts';

/** One `<property>`, as it was written. */
export interface Definition {
  readonly key: string;
  /** Hadoop passes over a property whose value is empty. */
  readonly value: string;
  readonly final?: boolean;
  readonly file?: string;
  readonly line?: number;
  /** What is odd about how it was written, if Hadoop would say nothing of it. */
  readonly warning?: string;
}

/** For all the files of one configuration together; also for what variables, or entities, expand to. */
export const MAX_BYTES = 64 * 2 ** 20;

export const lineAt = (text: string, index: number): number => text.slice(0, index).split('\n').length;

export const unreadable = (file: string, line: number | undefined, message: string, key = ''): InputError =>
  new InputError(describeFinding({ file, line, key, message }));

/** A user's text, short enough for a message and with its spaces visible. */
export const quoted = (text: string): string => JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);

/** For a file that was pasted from a ticket or a chat with the marks around it. */
export function refuseFenced(text: string, file: string): void {
  if (/^\s*```/.test(text))
    throw unreadable(file, undefined, 'this is wrapped in the ``` lines of Markdown; delete them');
}
