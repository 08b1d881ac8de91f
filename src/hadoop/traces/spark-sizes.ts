// The containers that Spark asks YARN for, from an application's settings.
import type { Resource } from '../../records/resource.ts';
import { type Fields, known } from './fields.ts';

const MB_PER_UNIT: Readonly<Record<string, number>> = { b: 2 ** -20, k: 2 ** -10, m: 1, g: 2 ** 10, t: 2 ** 20 };
const USUAL = { memory: 1024, clientModeMasterMemory: 512, overheadFactor: 0.1, leastOverhead: 384 };
/** Spark's names for the resources that YARN has its own names for. */
const YARN_NAMES: Readonly<Record<string, string>> = { 'yarn.io/gpu': 'gpu', 'yarn.io/fpga': 'fpga' };

function megabytes(properties: Fields, key: string, usualUnit = 'm'): number | undefined {
  const text = properties.optionalText(key);
  if (text === undefined) return undefined;
  const [, amount, unit = usualUnit] = /^(\d{1,15})(?:([bkmgt])b?)?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) properties.fail(key, `must be a size such as 4g, and is "${text.slice(0, 40)}"`);
  return Math.floor(Number(amount) * (MB_PER_UNIT[unit] ?? 1));
}

function overheadOf(properties: Fields, role: string, heap: number): number {
  const factor = properties.optionalNumber(`spark.${role}.memoryOverheadFactor`) ?? USUAL.overheadFactor;
  const least = megabytes(properties, `spark.${role}.minMemoryOverhead`) ?? USUAL.leastOverhead;
  return (
    megabytes(properties, `spark.${role}.memoryOverhead`) ??
    // Its name before Spark 2.3, which later versions still take.
    megabytes(properties, `spark.yarn.${role}.memoryOverhead`) ??
    Math.max(least, Math.floor(heap * factor))
  );
}

const isOn = (properties: Fields, key: string): boolean => properties.optionalText(key)?.toLowerCase() === 'true';

/** In cluster mode the driver runs in it. Absent if it is unmanaged. */
export function masterSize(properties: Fields, isClusterMode: boolean): Resource | undefined {
  if (!isClusterMode && isOn(properties, 'spark.yarn.unmanagedAM.enabled')) return undefined;
  const role = isClusterMode ? 'driver' : 'yarn.am';
  const heap =
    megabytes(properties, `spark.${role}.memory`) ?? (isClusterMode ? USUAL.memory : USUAL.clientModeMasterMemory);
  return { memory: heap + overheadOf(properties, role, heap), vcores: known(properties, `spark.${role}.cores`) ?? 1 };
}

/** `requests` are those of the executor's resource profile, which stand before the application's settings. */
export function executorSize(
  properties: Fields,
  requests: Fields | undefined,
  vcores: number,
  resourceTypes: readonly string[],
): Resource {
  const requested = (name: string): number | undefined =>
    requests?.has(name) ? requests.object(name).whole('Amount') : undefined;
  const usualHeap = megabytes(properties, 'spark.executor.memory') ?? USUAL.memory;
  const parts = [
    requested('memory') ?? usualHeap,
    // Spark does not work it out again for a profile's heap.
    requested('memoryOverhead') ?? overheadOf(properties, 'executor', usualHeap),
    isOn(properties, 'spark.memory.offHeap.enabled') &&
      (requested('offHeap') ?? megabytes(properties, 'spark.memory.offHeap.size', 'b')),
    isOn(properties, 'spark.yarn.isPython') &&
      (requested('pyspark.memory') ?? megabytes(properties, 'spark.executor.pyspark.memory')),
  ];
  const memory = parts.reduce<number>((sum, part) => sum + (part || 0), 0);
  const custom = resourceTypes.flatMap((type) => {
    const name = YARN_NAMES[type] ?? type;
    const amount =
      requested(name) ??
      known(properties, `spark.executor.resource.${name}.amount`) ??
      known(properties, `spark.yarn.executor.resource.${type}.amount`);
    return amount ? [[type, amount] as const] : [];
  });
  return custom.length > 0 ? { memory, vcores, custom: Object.fromEntries(custom) } : { memory, vcores };
}
