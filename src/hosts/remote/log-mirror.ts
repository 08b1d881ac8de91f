import { appendFileSync, mkdirSync } from 'node:fs';
import pLimit from 'p-limit';
import { messageOf } from '../../records/errors.ts';
import type { ContainerId } from '../../records/ids.ts';
import { PRIVATE_DIRECTORY, PRIVATE_FILE } from '../live/disk/files.ts';
import { readLog } from './node-logs.ts';
import type { RemoteSettings } from './settings.ts';

const POLL_MS = 1000;
const COPIES_AT_ONCE = 8;

interface Mirrored {
  readonly httpAddress: string;
  readonly offsets: Record<'stdout' | 'stderr', number>;
  started: boolean;
  /** Gives the failure, if the copy had one. */
  copying?: Promise<unknown>;
}

/** Copies containers' logs from their nodes as they grow, so that they lie where an embedded cluster's would. */
export class LogMirror {
  readonly #settings: RemoteSettings;
  readonly #logDir: (id: ContainerId) => string;
  readonly #warn: (warning: string) => void;
  readonly #containers = new Map<ContainerId, Mirrored>();
  readonly #limit = pLimit(COPIES_AT_ONCE);
  readonly #timer = setInterval(() => this.#copyAll(), POLL_MS).unref();

  constructor(settings: RemoteSettings, logDir: (id: ContainerId) => string, warn: (warning: string) => void) {
    this.#settings = settings;
    this.#logDir = logDir;
    this.#warn = warn;
  }

  expect(id: ContainerId, httpAddress: string): void {
    if (!this.#containers.has(id))
      this.#containers.set(id, { httpAddress, offsets: { stdout: 0, stderr: 0 }, started: false });
  }

  start(id: ContainerId): void {
    const mirrored = this.#containers.get(id);
    if (!mirrored) return;
    mirrored.started = true;
    mkdirSync(this.#logDir(id), { recursive: true, mode: PRIVATE_DIRECTORY });
    for (const name of Object.keys(mirrored.offsets))
      appendFileSync(`${this.#logDir(id)}/${name}`, '', { mode: PRIVATE_FILE });
  }

  /** Copies the rest, and follows the container no further. One that did not exit by itself may have no logs to copy. */
  async finish(id: ContainerId, exited = false): Promise<void> {
    const mirrored = this.#containers.get(id);
    this.#containers.delete(id);
    if (!mirrored?.started) return;
    await mirrored.copying;
    const failure = await this.#copy(id, mirrored);
    if (failure && exited) this.#warn(`the logs of ${id} may be incomplete: ${messageOf(failure)}`);
  }

  async finishAll(): Promise<void> {
    await Promise.all([...this.#containers.keys()].map((id) => this.finish(id)));
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #copyAll(): void {
    for (const [id, mirrored] of this.#containers) if (mirrored.started) void this.#copy(id, mirrored);
  }

  #copy(containerId: ContainerId, mirrored: Mirrored): Promise<unknown> {
    const { httpAddress, offsets } = mirrored;
    const copy = async (name: keyof typeof offsets): Promise<void> => {
      for await (const chunk of readLog(this.#settings, { containerId, httpAddress, name }, offsets[name])) {
        appendFileSync(`${this.#logDir(containerId)}/${name}`, chunk);
        offsets[name] += chunk.length;
      }
    };
    mirrored.copying ??= this.#limit(() => Promise.allSettled([copy('stdout'), copy('stderr')])).then((outcomes) => {
      mirrored.copying = undefined;
      return outcomes.find((outcome) => outcome.status === 'rejected')?.reason;
    });
    return mirrored.copying;
  }
}
