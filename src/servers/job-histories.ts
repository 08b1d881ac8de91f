// The files that MapReduce's ApplicationMasters leave as they end, in a directory for each user.
import { readdir, rm } from 'node:fs/promises';
import { posix } from 'node:path';
import { createInterface } from 'node:readline';
import { pathOf } from '../cache/download/filesystem.ts';
import { type JobHistory, readJobHistory } from '../hadoop/logs/job-history.ts';
import { configuredUrl } from '../hadoop/wire/convert/launch.ts';
import type { ApplicationId } from '../records/ids.ts';
import { isLocalFilesystem, LOCAL_FS } from './client-settings.ts';
import type { ServerContext } from './lookups.ts';

/** Of those on this machine. Any others are the user's to clear. */
const JOBS_KEPT = 1000;

interface Found {
  readonly history?: JobHistory;
  /** The URLs of the history, and of the job's configuration. */
  readonly file?: string;
  readonly jobFile?: string;
}

const isOf = (id: ApplicationId, name: string): boolean =>
  new RegExp(`^${id.replace('application', 'job')}[-_.]`).test(name);

export class JobHistories {
  readonly #context: ServerContext;
  readonly #url: string;
  /** A client makes several calls in a row about one job. */
  #latest: Found = {};

  constructor(context: ServerContext, directory: string) {
    const { cluster, terms } = context;
    this.#context = context;
    this.#url = configuredUrl(directory, terms.defaultFs ?? LOCAL_FS);
    if (terms.defaultFs !== undefined || !isLocalFilesystem(directory)) return;
    const ended: { id: ApplicationId; user: string }[] = [];
    cluster.applicationEnded$.subscribe(({ id }) => {
      const report = cluster.report(id);
      const oldest = report?.type === 'MAPREDUCE' && ended.push({ id, user: report.user }) > JOBS_KEPT && ended.shift();
      if (oldest) this.#remove(oldest.id, oldest.user).catch(() => {});
    });
  }

  /** Empty if the job left nothing that its `user` can list. */
  async find(id: ApplicationId, user: string): Promise<Found> {
    const directory = posix.join(pathOf(this.#url), user);
    const finished = new AbortController();
    try {
      const fileSystem = await this.#context.fileSystems.open(this.#url, user, finished.signal).catch(() => undefined);
      const entries = (await fileSystem?.list(directory).catch(() => undefined)) ?? [];
      const names = entries.map(({ name }) => name).filter((name) => isOf(id, name));
      const [name, conf] = ['.jhist', '_conf.xml'].map((end) => names.findLast((each) => each.endsWith(end)));
      if (!fileSystem || !name) return {};
      const [file, jobFile] = [name, conf].map((each) => each && `${this.#url}/${user}/${each}`);
      if (this.#latest.file === file) return this.#latest;
      const history = await readJobHistory(createInterface(await fileSystem.open(`${directory}/${name}`)));
      this.#latest = { history, file, jobFile };
      return this.#latest;
    } finally {
      finished.abort();
    }
  }

  async #remove(id: ApplicationId, user: string): Promise<void> {
    const directory = posix.join(pathOf(this.#url), user);
    for (const name of await readdir(directory)) if (isOf(id, name)) await rm(`${directory}/${name}`);
  }
}
