/** Bad usage or unreadable input. Its message is all that the user sees, so it names the cause. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Another cluster refused a call, or could not be reached. Its message is all that the user sees. */
export class ClusterError extends Error {}

export const messageOf = (failure: unknown): string => (failure instanceof Error ? failure.message : String(failure));

/** What a number must be, for a refusal. */
export const wholeNumberRange = (least: number, most: number): string =>
  `a whole number ${most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`}`;
