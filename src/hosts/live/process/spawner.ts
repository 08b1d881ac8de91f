import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { sendSignal } from './process-group.ts';
import { type GroupEvent, type GroupSpec, spawnGroup } from './spawn-group.ts';

/** A second Node process costs about as much to start as this many spawns. */
const SPAWNS_BEFORE_HELP = 24;
const IDLE_MS = 2000;

export interface SpawnOrder {
  readonly id: number;
  readonly spec: GroupSpec;
}

export type SpawnReport = 'ready' | { readonly id: number; readonly event: GroupEvent };

type Tell = (event: GroupEvent) => void;

/**
 * Spawns process groups. A fork blocks its caller for longer the more memory that holds, and slows its next writes too,
 * so once there have been many, a small process takes them over until things go quiet.
 */
export class Spawner {
  readonly #env: () => Record<string, string>;
  #assistant: Assistant | undefined;
  #ownSpawns = 0;

  /** `env` gives that process's variables. */
  constructor(env: () => Record<string, string>) {
    this.#env = env;
  }

  spawn(spec: GroupSpec, tell: Tell): void {
    if (this.#assistant?.isReady) {
      this.#assistant.spawn(spec, tell);
      return;
    }
    spawnGroup(spec, tell);
    if (this.#assistant || ++this.#ownSpawns < SPAWNS_BEFORE_HELP) return;
    this.#ownSpawns = 0;
    this.#assistant = new Assistant(this.#env());
    void this.#assistant.ended.then(() => {
      this.#assistant = undefined;
    });
  }

  async close(): Promise<void> {
    this.#assistant?.dismiss();
    await this.#assistant?.ended;
  }
}

class Assistant {
  readonly ended: Promise<void>;
  isReady = false;
  readonly #child: ChildProcess;
  readonly #orders = new Map<number, { tell: Tell; group?: number }>();
  readonly #idle: NodeJS.Timeout;
  #lastId = 0;

  constructor(env: Record<string, string>) {
    const script = createRequire(import.meta.url).resolve('#dist/hosts/live/process/spawner-process.js');
    // A small young generation keeps it small, and its forks quick.
    const args = ['--max-semi-space-size=1', script];
    this.#child = spawn(process.execPath, args, { env, detached: true, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    this.#idle = setTimeout(() => this.#orders.size === 0 && this.dismiss(), IDLE_MS);
    this.#child.on('message', (report: SpawnReport) => this.#hear(report));
    this.ended = new Promise((resolve) => this.#child.on('error', resolve).on('close', resolve)).then(() =>
      this.#abandon(),
    );
  }

  spawn(spec: GroupSpec, tell: Tell): void {
    this.#orders.set(++this.#lastId, { tell });
    this.#child.send({ id: this.#lastId, spec } satisfies SpawnOrder, () => {});
  }

  dismiss(): void {
    this.isReady = false;
    this.#child.kill('SIGKILL');
  }

  #hear(report: SpawnReport): void {
    this.#idle.refresh();
    if (report === 'ready') {
      this.isReady = !this.#child.killed;
      return;
    }
    const { id, event } = report;
    const order = this.#orders.get(id);
    if (order && event.type === 'started') order.group = event.group;
    else this.#orders.delete(id);
    order?.tell(event);
  }

  /** If it was killed with containers running, nobody can learn how they end, so they are ended. */
  #abandon(): void {
    this.isReady = false;
    clearTimeout(this.#idle);
    for (const { tell, group } of this.#orders.values()) {
      if (group !== undefined) sendSignal(-group, 'SIGKILL');
      const lost: GroupEvent = { type: 'failed', message: 'the process that was to start it died' };
      tell(group === undefined ? lost : { type: 'exited', code: null, signal: 'SIGKILL' });
    }
    this.#orders.clear();
  }
}
