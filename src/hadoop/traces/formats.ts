// Recognises a file by its content, and hands it to its reader.
import { stat } from 'node:fs/promises';
import { InputError } from '../../records/errors.ts';
import { isLogRecord } from '../logs/wrappers.ts';
import { type OnBytes, readText } from '../text-stream.ts';
import type { Fields } from './fields.ts';
import { jsonDocuments } from './json-documents.ts';
import { readRestNodes, restJobs } from './rest.ts';
import { loggedJobs } from './rm-log.ts';
import { rumenJobs } from './rumen.ts';
import { readSlsRack, slsJobs } from './sls.ts';
import { synthJobs } from './synth.ts';
import type { Reading, TraceJob } from './workload.ts';

export const WHAT_WE_READ =
  'A workload is an SLS, Rumen or SYNTH trace, a ResourceManager log, or /ws/v1/cluster/apps saved as JSON. ' +
  'A cluster is an SLS topology, or /ws/v1/cluster/nodes saved as JSON.';

const JOB_READERS = { SLS: slsJobs, Rumen: rumenJobs, SYNTH: synthJobs };
const NODE_READERS = { 'SLS topology': readSlsRack, 'REST nodes': readRestNodes };

export type WorkloadFormat = keyof typeof JOB_READERS | 'REST apps' | 'log';
export type Format = WorkloadFormat | keyof typeof NODE_READERS;

export const describesNodes = (format: Format): format is keyof typeof NODE_READERS => format in NODE_READERS;

function refuse({ file }: { file: string }): never {
  throw new InputError(`${file}: this is in no format that simulate reads. ${WHAT_WE_READ}`);
}

function formatOfDocument(document: Fields): Format | undefined {
  const keys = document.keys();
  if (keys.some((key) => /^(job|am|num)\./.test(key))) return 'SLS';
  if (keys.includes('jobID') || keys.includes('mapTasks')) return 'Rumen';
  if (keys.includes('workloads') || keys.includes('num_jobs')) return 'SYNTH';
  if (keys.includes('apps') || keys.includes('app')) return 'REST apps';
  if (keys.includes('rack')) return 'SLS topology';
  return keys.includes('nodes') ? 'REST nodes' : undefined;
}

async function headOf(file: string): Promise<string> {
  for await (const text of readText(file)) if (text.trim() !== '') return text.trimStart();
  return '';
}

export async function formatOf(file: string): Promise<Format> {
  const found = await stat(file).catch(() => undefined);
  if (file === '-' || (found && !found.isFile() && !found.isDirectory())) {
    throw new InputError(`${file}: a trace is read twice, so it must be a file and not a pipe`);
  }
  const head = await headOf(file);
  if (!/^(\/\/.*[\r\n]\s*)*[[\s]*(\{|\]|$)/.test(head)) return 'log';
  for await (const document of jsonDocuments(file)) {
    return formatOfDocument(document) ?? (isLogRecord(document.keys()) ? 'log' : refuse({ file }));
  }
  throw new InputError(`${file}: the file is empty`);
}

export async function readNodes(file: string, reading: Reading): Promise<void> {
  const format = await formatOf(file);
  if (!describesNodes(format)) throw new InputError(`${file}: this does not describe nodes. ${WHAT_WE_READ}`);
  for await (const document of jsonDocuments(file)) NODE_READERS[format](document, reading);
}

/** Logs and REST answers are read together, because one application may be in several. Other files are read alone. */
export const isReadTogether = (format: WorkloadFormat): boolean => format === 'log' || format === 'REST apps';

/** Roughly in order of submission. */
export async function* readJobs(
  format: WorkloadFormat,
  files: readonly string[],
  reading: Reading,
  onBytes?: OnBytes,
): AsyncGenerator<TraceJob> {
  if (format === 'log') return yield* loggedJobs(files, reading, refuse, onBytes);
  if (format === 'REST apps') return yield* restJobs(files, reading, onBytes);
  let position = 0;
  for (const file of files) {
    for await (const document of jsonDocuments(file, onBytes))
      yield* JOB_READERS[format](document, ++position, reading);
  }
}
