import { min, rollup } from 'd3-array';
import TinyQueue from 'tinyqueue';
import { InputError } from '../../records/errors.ts';
import { combine, NO_RESOURCE } from '../../records/resource.ts';
import { type OnBytes, progressThrough } from '../text-stream.ts';
import { filesAt } from './files.ts';
import {
  CLUSTER_RECORDS,
  describesNodes,
  formatOf,
  groupOf,
  readJobs,
  readNodes,
  WHAT_WE_READ,
  type WorkloadFormat,
} from './formats.ts';
import { containersIn, MAX_NODES, type Reading, type ReadSettings, type TraceJob, type TraceNode } from './workload.ts';

interface Source {
  readonly format: WorkloadFormat;
  readonly files: string[];
  firstMs: number;
  lastMs: number;
  /** The most by which a job is earlier than one that stands before it. */
  disorderMs: number;
  /** Its jobs, where they are small beside its files and so are kept from the first reading. */
  readonly kept?: TraceJob[];
}

/** Formats count time from different moments, but for a cluster's own records. */
const clockOf = ({ format }: Source): string => (CLUSTER_RECORDS.includes(format) ? 'cluster' : format);

const empty = (files: readonly string[]): InputError =>
  new InputError(`${files.join(', ')}: the workload is empty: no application is submitted in it. ${WHAT_WE_READ}`);

function sourcesOf(formats: ReadonlyMap<string, WorkloadFormat>): Source[] {
  // Beside a ResourceManager's log, its summaries only name the applications that the log tells more of.
  const hasLog = [...formats.values()].includes('log');
  const sources = new Map<string, Source>();
  for (const [file, own] of formats) {
    const format = own === 'summaries' && hasLog ? 'log' : own;
    const group = `${format} ${groupOf(format, file)}`;
    const kept = format === 'Spark' ? [] : undefined;
    const source = sources.get(group) ?? { format, files: [], firstMs: Infinity, lastMs: 0, disorderMs: 0, kept };
    sources.set(group, source);
    source.files.push(file);
  }
  return [...sources.values()].sort((a, b) => CLUSTER_RECORDS.indexOf(a.format) - CLUSTER_RECORDS.indexOf(b.format));
}

/** Trace files, read once for what must be known beforehand, and again each time that they are simulated. */
export class Trace {
  readonly assumptions = new Set<string>();
  /** The hosts that the workload mentions, and the nodes of any file that describes a cluster. */
  readonly mentionedNodes = new Map<string, TraceNode>();
  readonly describedNodes = new Map<string, TraceNode>();
  /** By queue and then by user, the name of one job. */
  readonly submitters = new Map<string, Map<string, string>>();
  jobs = 0;
  containers = 0;
  readonly #settings: ReadSettings;
  readonly #sources: readonly Source[];
  /** For each application in a cluster's own records, the source that tells the most of it. */
  readonly #tellers = new Map<string, Source>();

  private constructor(settings: ReadSettings, sources: readonly Source[]) {
    this.#settings = settings;
    this.#sources = sources;
  }

  static async open(
    paths: readonly string[],
    nodeFile: string | undefined,
    settings: ReadSettings,
    onProgress?: (fraction: number) => void,
  ): Promise<Trace> {
    const files = await filesAt(paths);
    const formats = new Map<string, WorkloadFormat>();
    const nodeFiles = nodeFile === undefined ? [] : [nodeFile];
    for (const file of files) {
      const format = await formatOf(file);
      if (describesNodes(format)) nodeFiles.push(file);
      else formats.set(file, format);
    }
    if (formats.size === 0) {
      throw new InputError(`${paths.join(', ') || 'simulate'}: there is no workload here. ${WHAT_WE_READ}`);
    }
    const trace = new Trace(settings, sourcesOf(formats));
    for (const file of nodeFiles) {
      await readNodes(file, trace.#readingInto(trace.describedNodes));
      if (trace.describedNodes.size === 0) throw new InputError(`${file}: there are no running nodes in it`);
    }
    const onBytes = await progressThrough(files, onProgress);
    for (const source of trace.#sources) await trace.#survey(source, onBytes);
    if (trace.jobs === 0) throw empty(paths);
    return trace;
  }

  /** In order of submission, with the first at time 0. Only jobs that are out of order are held in memory. */
  async *readJobs(): AsyncGenerator<TraceJob> {
    const reading: Reading = { ...this.#settings, assume() {}, addNode() {} };
    const sources = this.#sources.filter(({ firstMs }) => Number.isFinite(firstMs));
    const zeros = rollup(sources, (kin) => min(kin, ({ firstMs }) => firstMs), clockOf);
    const readers = sources.map((source, index) => {
      const zero = zeros.get(clockOf(source)) ?? 0;
      const jobs = this.#ownJobs(source, source.kept ?? readJobs(source.format, source.files, reading));
      return { source, index, zero, jobs, noneBefore: source.firstMs - zero };
    });
    const unread = new TinyQueue([...readers], (a, b) => a.noneBefore - b.noneBefore || a.index - b.index);
    const held = new TinyQueue<{ job: TraceJob; order: number }>(
      [],
      (a, b) => a.job.submitMs - b.job.submitMs || a.order - b.order,
    );
    try {
      for (let order = 0, reader = unread.pop(); reader; reader = unread.pop()) {
        const next = await reader.jobs.next();
        if (!next.done) {
          const job = { ...next.value, submitMs: next.value.submitMs - reader.zero };
          held.push({ job, order: order++ });
          reader.noneBefore = Math.max(reader.noneBefore, job.submitMs - reader.source.disorderMs);
          unread.push(reader);
        }
        const safe = unread.peek()?.noneBefore ?? Number.MAX_VALUE;
        for (let first = held.peek(); first && first.job.submitMs <= safe; first = held.peek()) {
          held.pop();
          yield first.job;
        }
      }
    } finally {
      await Promise.all(readers.map(({ jobs }) => jobs.return(undefined)));
    }
  }

  /** Leaves out the applications that another source has told of, and those that this one repeats. */
  async *#ownJobs(source: Source, jobs: Iterable<TraceJob> | AsyncIterable<TraceJob>): AsyncGenerator<TraceJob> {
    if (!CLUSTER_RECORDS.includes(source.format)) return yield* jobs;
    const told = new Set<string>();
    for await (const job of jobs) {
      if (!this.#tellers.has(job.id)) this.#tellers.set(job.id, source);
      if (this.#tellers.get(job.id) === source && !told.has(job.id)) yield job;
      else
        this.assumptions.add('An application that is recorded several times runs once, as its fullest record has it.');
      told.add(job.id);
    }
  }

  #readingInto(nodes: Map<string, TraceNode>): Reading {
    return {
      ...this.#settings,
      assume: (sentence) => void this.assumptions.add(sentence),
      addNode(node) {
        const known = nodes.get(node.host) ?? node;
        const held = node.held && combine(node.held, known.held ?? NO_RESOURCE, Math.max);
        nodes.set(node.host, held ? { ...known, held } : known);
        if (nodes.size > MAX_NODES) throw new InputError(`A cluster may have at most ${MAX_NODES} nodes.`);
      },
    };
  }

  async #survey(source: Source, onBytes: OnBytes | undefined): Promise<void> {
    const jobs = readJobs(source.format, source.files, this.#readingInto(this.mentionedNodes), onBytes);
    for await (const job of this.#ownJobs(source, jobs)) {
      const { queue, user, name, submitMs } = job;
      this.jobs++;
      for (const { tasks } of job.stages) this.containers += containersIn(tasks);
      source.kept?.push(job);
      source.firstMs = Math.min(source.firstMs, submitMs);
      source.lastMs = Math.max(source.lastMs, submitMs);
      source.disorderMs = Math.max(source.disorderMs, source.lastMs - submitMs);
      this.submitters.set(queue, (this.submitters.get(queue) ?? new Map<string, string>()).set(user, name));
    }
    // One among a cluster's many records may well add nothing.
    if (!Number.isFinite(source.firstMs) && !CLUSTER_RECORDS.includes(source.format)) throw empty(source.files);
  }
}
