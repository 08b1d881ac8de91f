// Recognises a file by its content, and hands it to its reader.
import { stat } from 'node:fs/promises';
import { InputError } from '../../records/errors.ts';
import { refuseFenced } from '../config/definition.ts';
import { isLogRecord } from '../logs/wrappers.ts';
import type { OnBytes } from '../text-stream.ts';
import { documentsIn, headOf, isXml } from './documents.ts';
import { dynoYarnJobs } from './dynoyarn.ts';
import type { Fields } from './fields.ts';
import { historyJobs, isJobHistory } from './job-history.ts';
import { jsonDocuments } from './json-documents.ts';
import { readRestNodes, restJobs } from './rest.ts';
import { loggedJobs } from './rm-log.ts';
import { rumenJobs } from './rumen.ts';
import { readSlsRack, slsJobs } from './sls.ts';
import { sparkJobs } from './spark.ts';
import { eventLogOf, eventTypeOf } from './spark-events.ts';
import { hasOnlySummaries, summaryJobs } from './summaries.ts';
import { isSwim, swimJobs } from './swim.ts';
import { synthJobs } from './synth.ts';
import type { Reading, TraceJob } from './workload.ts';

export const WHAT_WE_READ =
  "A workload is a ResourceManager's log or its ApplicationSummary lines, a saved /ws/v1/cluster/apps, Spark event " +
  "logs, MapReduce's .jhist files, or a DynoYARN, SWIM, SLS, Rumen or SYNTH trace. " +
  'A cluster is an SLS topology or a saved /ws/v1/cluster/nodes.';

type JobReader = (files: readonly string[], reading: Reading, onBytes?: OnBytes) => AsyncIterable<TraceJob>;

function refuse({ file }: { file: string }): never {
  throw new InputError(`${file}: this is in no format that simulate reads. ${WHAT_WE_READ}`);
}

const ofEachDocument = (
  read: (document: Fields, position: number, reading: Reading) => Iterable<TraceJob>,
): JobReader =>
  async function* (files, reading, onBytes) {
    let position = 0;
    for (const file of files) {
      for await (const document of jsonDocuments(file, onBytes)) yield* read(document, ++position, reading);
    }
  };

const JOB_READERS = {
  log: (files, reading, onBytes) => loggedJobs(files, reading, refuse, onBytes),
  summaries: summaryJobs,
  'REST apps': restJobs,
  Spark: sparkJobs,
  jhist: historyJobs,
  SLS: ofEachDocument(slsJobs),
  Rumen: ofEachDocument(rumenJobs),
  SYNTH: ofEachDocument(synthJobs),
  DynoYARN: ofEachDocument(dynoYarnJobs),
  SWIM: swimJobs,
} satisfies Record<string, JobReader>;
const NODE_READERS = { 'SLS topology': readSlsRack, 'REST nodes': readRestNodes };

export type WorkloadFormat = keyof typeof JOB_READERS;
export type Format = WorkloadFormat | keyof typeof NODE_READERS;

/** These have a cluster's own times and ids, so they can be mixed. The one that tells the most comes first. */
export const CLUSTER_RECORDS: readonly WorkloadFormat[] = ['jhist', 'Spark', 'REST apps', 'summaries'];

export const describesNodes = (format: Format): format is keyof typeof NODE_READERS => format in NODE_READERS;

function formatOfDocument(document: Fields, file: string): Format {
  const keys = document.keys();
  if (keys.some((key) => /^(job|am|num)\./.test(key))) return 'SLS';
  if (keys.includes('jobID') || keys.includes('mapTasks')) return 'Rumen';
  if (keys.includes('workloads') || keys.includes('num_jobs')) return 'SYNTH';
  if (keys.includes('resourceRequestSpecs') || keys.includes('amResourceRequest')) return 'DynoYARN';
  if (keys.includes('apps')) return 'REST apps';
  // A log shipper's record may name an `app` too.
  if (isLogRecord(keys)) return 'log';
  if (keys.includes('app')) return 'REST apps';
  if (keys.includes('rack')) return 'SLS topology';
  if (keys.includes('nodes')) return 'REST nodes';
  if (keys.includes('Event')) return 'Spark';
  if (!document.has('RemoteException')) refuse({ file });
  const error = document.object('RemoteException');
  throw new InputError(
    `${file}: this is the ResourceManager's refusal, and no answer: ${error.optionalText('message') ?? error.text('exception')}`,
  );
}

async function formatOfContent(file: string): Promise<Format> {
  const head = await headOf(file);
  // A log's lines are picked out from whatever else stands between them.
  if (!/^```.*\s+\d{2,4}[-/]/.test(head)) refuseFenced(head, file);
  if (isSwim(head)) return 'SWIM';
  if (isJobHistory(head)) return 'jhist';
  if (eventTypeOf(head)) return 'Spark';
  if (/^(<\?xml[^>]*>\s*)?<(!doctype )?html/i.test(head)) {
    throw new InputError(`${file}: this is a web page, such as one that asks you to log in. ${WHAT_WE_READ}`);
  }
  if (!isXml(head) && !/^((\/\/|\/\*).*[\r\n]\s*)*[[\s]*(\{|\]|$)/.test(head)) return 'log';
  for await (const document of documentsIn(file)) return formatOfDocument(document, file);
  throw new InputError(`${file}: the file is empty`);
}

export async function formatOf(file: string): Promise<Format> {
  const found = await stat(file).catch(() => undefined);
  if (file === '-' || (found && !found.isFile() && !found.isDirectory())) {
    throw new InputError(`${file}: a trace is read twice, so it must be a file and not a pipe`);
  }
  const format = await formatOfContent(file);
  return format === 'log' && (await hasOnlySummaries(file)) ? 'summaries' : format;
}

export async function readNodes(file: string, reading: Reading): Promise<void> {
  const format = await formatOf(file);
  if (!describesNodes(format)) throw new InputError(`${file}: this does not describe nodes. ${WHAT_WE_READ}`);
  for await (const document of documentsIn(file)) NODE_READERS[format](document, reading);
}

/** Files of one format and one group are read together, because one application may be in several of them. */
export function groupOf(format: WorkloadFormat, file: string): string {
  if (format === 'Spark') return eventLogOf(file);
  return format === 'log' || format === 'REST apps' ? '' : file;
}

/** Roughly in order of submission. */
export const readJobs = (
  format: WorkloadFormat,
  files: readonly string[],
  reading: Reading,
  onBytes?: OnBytes,
): AsyncIterable<TraceJob> => JOB_READERS[format](files, reading, onBytes);
