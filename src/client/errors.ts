import { ClusterError } from '../runtime/errors.ts';

/** No server answered in the time allowed. */
export class UnreachableError extends ClusterError {
  override readonly name = 'UnreachableError';
}
