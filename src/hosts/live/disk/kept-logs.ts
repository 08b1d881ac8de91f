import { readdirSync } from 'node:fs';
import { type ApplicationId, byAge } from '../../../records/ids.ts';
import { removeTree } from './files.ts';

/** A configuration may keep no history at all, and a job's caller must still find its logs. */
const FEWEST_KEPT = 100;

/** Keeps a log directory to the applications that ended last, those of earlier runs included. */
export class KeptLogs {
  readonly #root: string;
  readonly #limit: number;
  /** Oldest first. */
  readonly #ended: ApplicationId[];
  #removing = Promise.resolve();

  constructor(root: string, limit: number) {
    this.#root = root;
    this.#limit = Math.max(limit, FEWEST_KEPT);
    this.#ended = readdirSync(root)
      .filter((name) => /^application_\d+_\d+$/.test(name))
      .sort(byAge);
  }

  noteEnded(id: ApplicationId): void {
    this.#ended.push(id);
    for (const old of this.#ended.splice(0, this.#ended.length - this.#limit)) {
      this.#removing = this.#removing.then(() => removeTree(`${this.#root}/${old}`));
    }
  }

  /** Resolves when all that is due to go has gone. */
  tidied(): Promise<void> {
    return this.#removing;
  }
}
