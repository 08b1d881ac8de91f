import { on } from 'node:events';
import { createRequire } from 'node:module';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import type { Side } from './comparison.ts';
import type { Assume } from './layout.ts';
import type { SimulateOptions } from './options.ts';
import type { SimulatedAppResult } from './results.ts';
import type { Settings } from './settings.ts';

export interface SecondRunOrder {
  readonly traces: readonly string[];
  readonly reading: Settings['reading'];
  readonly settings: [Settings, Settings];
  readonly options: Omit<SimulateOptions, 'conf' | 'compare' | `on${string}`>;
  readonly sendsApplications: boolean;
  readonly port: MessagePort;
}

export interface SecondRunNews {
  readonly applications: readonly SimulatedAppResult[];
  readonly progress?: Parameters<NonNullable<SimulateOptions['onProgress']>>[0];
  readonly end?: { readonly side: Side; readonly assumptions: readonly string[] };
}

/** The second run of a comparison, on a thread of its own. Its news waits, so that callers hear of one run at a time. */
export class SecondRun {
  readonly #options: SimulateOptions;
  readonly #news: MessagePort;
  readonly #worker: Worker;
  /** Settles when the thread has ended. */
  readonly #failure: Promise<Error>;

  constructor(
    traces: readonly string[],
    reading: Settings['reading'],
    settings: [Settings, Settings],
    options: SimulateOptions,
  ) {
    const { nodes, seed, scale, mapQueues, failures, everyHeartbeat, onApplication } = options;
    const { port1, port2: port } = new MessageChannel();
    const workerData: SecondRunOrder = {
      traces,
      reading,
      settings,
      options: { nodes, seed, scale, mapQueues, failures, everyHeartbeat },
      sendsApplications: onApplication !== undefined,
      port,
    };
    const script = createRequire(import.meta.url).resolve('#dist/hosts/simulate/worker.js');
    this.#options = options;
    this.#news = port1;
    this.#worker = new Worker(script, { workerData, transferList: [port], execArgv: [] });
    this.#failure = new Promise((resolve) =>
      this.#worker.on('error', resolve).on('exit', () => resolve(new Error('The second run was cut short.'))),
    );
  }

  async side(assume: Assume): Promise<Side> {
    const { onApplication, onProgress } = this.#options;
    for await (const [news] of on(this.#news, 'message', { close: ['close'] })) {
      const { applications, progress, end } = news as SecondRunNews;
      for (const application of applications) onApplication?.(application, 1);
      if (progress) onProgress?.(progress);
      if (!end) continue;
      end.assumptions.forEach(assume);
      return end.side;
    }
    throw await this.#failure;
  }

  async stop(): Promise<void> {
    this.#news.close();
    await this.#worker.terminate();
  }
}
