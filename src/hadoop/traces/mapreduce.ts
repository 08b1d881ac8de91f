// What MapReduce jobs have in common, whether Rumen has digested their histories or not.
import { describeResource, type Resource } from '../../records/resource.ts';
import { type Fields, known } from './fields.ts';
import { MAP_PRIORITY, REDUCE_PRIORITY, type Reading, type Stage, type TraceTask } from './workload.ts';

export const PRIORITIES = { map: MAP_PRIORITY, reduce: REDUCE_PRIORITY };

const SIZE_KEYS = {
  map: ['mapreduce.map.memory.mb', 'mapreduce.map.cpu.vcores'],
  reduce: ['mapreduce.reduce.memory.mb', 'mapreduce.reduce.cpu.vcores'],
  master: ['yarn.app.mapreduce.am.resource.mb', 'yarn.app.mapreduce.am.resource.cpu-vcores'],
} as const;
const MB_PER_UNIT: Readonly<Record<string, number>> = { '': 2 ** -20, k: 2 ** -10, m: 1, g: 2 ** 10 };
const USUAL = { memory: 1024, heapRatio: 0.8 };

type Role = keyof typeof SIZE_KEYS;

/** Hadoop 3 leaves a task's memory at -1, and works it out from the task's heap. */
function memoryFromHeap(properties: Fields, role: Role): number | undefined {
  if (role === 'master' || !properties.has(SIZE_KEYS[role][0])) return undefined;
  const options =
    properties.optionalText(`mapreduce.${role}.java.opts`) ?? properties.optionalText('mapred.child.java.opts');
  const [, amount, unit = ''] = [...(options ?? '').matchAll(/-Xmx(\d{1,12})([kmg]?)/gi)].at(-1) ?? [];
  const ratio = properties.optionalNumber('mapreduce.job.heap.memory-mb.ratio') || USUAL.heapRatio;
  return amount ? Math.ceil((Number(amount) * (MB_PER_UNIT[unit.toLowerCase()] ?? 1)) / ratio) : USUAL.memory;
}

export function sizeOf(properties: Fields | undefined, role: Role, reading: Reading): Resource {
  const usual = role === 'master' ? reading.master : reading.container;
  const [given, vcores] = SIZE_KEYS[role].map((key) => properties && known(properties, key));
  const memory = given ?? (properties && memoryFromHeap(properties, role));
  if (!memory)
    reading.assume(`Where a job's properties lack ${SIZE_KEYS[role][0]}, the size is ${describeResource(usual)}.`);
  return { memory: memory || usual.memory, vcores: vcores ?? usual.vcores };
}

export interface Run extends TraceTask {
  readonly start: number;
}

/** A task would rather run where its data is; failing that knowledge, SLS asks for the host on which it ran. */
export const preferredHost = (withData: readonly string[], ranOn: string | undefined): string | undefined =>
  withData.length === 0 || withData.includes(ranOn ?? '') ? ranOn : withData[0];

export function mapReduceStages(maps: readonly Run[], reduces: readonly Run[], reading: Reading): Stage[] {
  const firstReduceAt = reduces.reduce((first, { start }) => Math.min(first, start), Number.POSITIVE_INFINITY);
  const mapsBefore = maps.filter(({ start, durationMs }) => start + durationMs <= firstReduceAt).length;
  if (reduces.length > 0) reading.assume('Reduces are asked for once as many maps have finished as had in the trace.');
  return [
    { after: 0, delayMs: 0, tasks: maps },
    { after: mapsBefore, delayMs: 0, tasks: reduces },
  ];
}
