/** Bad usage or unreadable input. Its message is all that the user sees, so it names the cause. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

export const messageOf = (failure: unknown): string => (failure instanceof Error ? failure.message : String(failure));
