/** A source could not be fetched or unpacked. The message names it, without its credentials, and the cause. */
export class DownloadError extends Error {
  override readonly name = 'DownloadError';
  /** The HTTP status, if the server refused. */
  readonly status: number | undefined;
  /** The system's error code, such as `ENOSPC` or `ECONNREFUSED`, if there was one. */
  readonly code: string | undefined;

  constructor(message: string, { status, code }: { status?: number; code?: string } = {}) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** A failure of the network or the server, after which another attempt may do better. */
export class TransientFailure extends DownloadError {}
