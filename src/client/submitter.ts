import { Subject } from 'rxjs';
import type { ApplicationResult } from '../records/reports.ts';
import type { Running, Submitted } from './application.ts';
import type { SubmittingClient } from './cluster-client.ts';
import { type MasterFunction, type MasterOptions, runMaster } from './hosted-master.ts';
import { type Job, type JobOptions, runJob, type TaskEvent } from './job.ts';

/** What the embedded cluster and a connected one have in common. Code that keeps to this runs on either. */
export class Submitter implements AsyncDisposable {
  /** @internal */
  readonly client: SubmittingClient;
  readonly #running = new Set<Running<unknown>>();

  /** @internal */
  constructor(client: SubmittingClient) {
    this.client = client;
  }

  /**
   * Runs a command in one container or many. The result says how each ended; a job that fails is no exception.
   * Options that could never work, such as a missing file, reject with an `InputError`.
   */
  submit(job: JobOptions): Job {
    const events = new Subject<TaskEvent>();
    const running = this.#start((submitted) =>
      runJob(this.client, job, events, submitted).finally(() => events.complete()),
    );
    return Object.assign(running, { tasks$: events.asObservable() });
  }

  /** Runs an application whose ApplicationMaster is your own function. */
  runMaster(main: MasterFunction, options: MasterOptions = {}): Running<ApplicationResult> {
    return this.#start((submitted) => runMaster(this.client, main, options, submitted));
  }

  /** @internal */
  get hasApplications(): boolean {
    return this.#running.size > 0;
  }

  /** Kills the applications that were started here, waits for them to end, and closes every connection. */
  async stop(): Promise<void> {
    for (const application of this.#running) application.kill();
    await Promise.allSettled(this.#running);
    await this.client.close?.();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  #start<Result>(run: (submitted: Submitted) => Promise<Result>): Running<Result> {
    const kills = new AbortController();
    const submitted: Submitted = { id: '', killed: kills.signal };
    const application = Object.assign(run(submitted), { id: '', kill: () => kills.abort() });
    const forget = (): boolean => this.#running.delete(application);
    this.#running.add(application);
    application.then(forget, forget);
    return Object.defineProperty(application, 'id', { get: () => submitted.id });
  }
}
