// The thread of a `SecondRun`.
import { workerData } from 'node:worker_threads';
import type { SimulateOptions } from './options.ts';
import { openTrace, prepare } from './prepare.ts';
import type { SimulatedAppResult } from './results.ts';
import type { SecondRunNews, SecondRunOrder } from './second-run.ts';

const NEWS_EVERY_MS = 100;

const { traces, reading, settings, options, sendsApplications, port } = workerData as SecondRunOrder;
const applications: SimulatedAppResult[] = [];
const assumptions = new Set<string>();
let progress: SecondRunNews['progress'];
let sentAt = 0;

function send(end?: SecondRunNews['end']): void {
  sentAt = performance.now();
  port.postMessage({ applications: applications.splice(0), progress, end } satisfies SecondRunNews);
}

const listeners: SimulateOptions = {
  onApplication: sendsApplications ? (application) => applications.push(application) : undefined,
  onProgress(latest) {
    progress = latest;
    if (performance.now() - sentAt >= NEWS_EVERY_MS) send();
  },
};
const trace = await openTrace(traces, reading, options);
const side = await prepare(trace, settings, { ...options, ...listeners }, 1, (sentence) => assumptions.add(sentence))();
send({ side, assumptions: [...assumptions] });
