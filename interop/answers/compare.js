// Compares two transcripts field by field, once what differs from run to run has been taken out.

/** What only a clock or a machine decides. Only whether it is there is compared. */
const MEASURED = /^(elapsedTime|remaining_time|remainingTimeInSeconds|(memory|vcore)_?[sS]econds)$/;
const SECONDS = /^(application_resource_usage_map|resourceSecondsMap)$/;
const IS_A_TIME = 1e12;

const plainText = (text) =>
  text
    .replace(/\d{13}/g, 'TIME')
    .replace(/20[1-9]\d-\d\d-\d\d[T ][\d:.]+(\+0000)?/g, 'DATE')
    .replace(/(127\.0\.0\.1|localhost)(:\d{4,5})?/g, (_, __, port) => (port ? 'HOST:PORT' : 'HOST'));

/** What tells the items of a list apart. Hadoop's lists are in the order of its hash tables. */
const KEYS = [
  'id',
  'applicationId',
  'container_id',
  'containerId',
  'application_attempt_id',
  'queueName',
  'key',
  'name',
];
const keyOf = (item) =>
  JSON.stringify(item?.[KEYS.find((key) => item?.[key] !== undefined)] ?? item?.username ?? item?.state ?? item);

export function normalize(value, name = '') {
  if (Buffer.isBuffer(value) || value instanceof Uint8Array) return value.length > 0 ? 'BYTES' : [];
  if (MEASURED.test(name) && Number(value) >= 0) return 'MEASURED';
  if (typeof value === 'string') return plainText(value);
  if (typeof value === 'number') {
    if (value > IS_A_TIME && value < 3 * IS_A_TIME) return 'TIME';
    return name === 'port' && value > 1 ? 'PORT' : Number.isInteger(value) ? value : Number(value.toPrecision(5));
  }
  if (value === null || typeof value !== 'object') return value;
  if (SECONDS.test(name))
    return normalize(JSON.parse(JSON.stringify(value, (key, each) => (key === 'value' ? 'MEASURED' : each))));
  if (Array.isArray(value))
    return value.map((item) => normalize(item)).sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, normalize(each, key)]));
}

/** We may add advice to what Hadoop says, since a test that looks for its words still finds them. */
const PROSE = /(message|diagnostics|diagnosticsInfo|diagnostics_info)$/;

const isObject = (value) => value !== null && typeof value === 'object';

/** `{ path, hadoop, yarnlet }` for each difference. A path leaves out the places in lists. */
export function* differences(hadoop, yarnlet, path = '') {
  const isList = Array.isArray(hadoop);
  if (
    !isObject(hadoop) ||
    !isObject(yarnlet) ||
    isList !== Array.isArray(yarnlet) ||
    hadoop.length !== yarnlet.length
  ) {
    const isAmplified =
      PROSE.test(path) && hadoop && typeof hadoop === 'string' && String(yarnlet).startsWith(hadoop.trim());
    if (hadoop !== yarnlet && !isAmplified) yield { path, hadoop, yarnlet };
    return;
  }
  // The rest of an answer follows from how the call ended.
  const outcome =
    path === '' &&
    ['exception', 'status'].find((key) => !isObject(hadoop[key] ?? yarnlet[key]) && hadoop[key] !== yarnlet[key]);
  if (outcome) {
    yield { path: 'outcome', hadoop, yarnlet };
    return;
  }
  for (const key of new Set([...Object.keys(hadoop), ...Object.keys(yarnlet)])) {
    yield* differences(hadoop[key], yarnlet[key], isList ? path : `${path}${path && '.'}${key}`);
  }
}

/** Stops where the two were granted different containers or given different calls, since the rest follows. */
export function* compare(ofHadoop, ofYarnlet) {
  for (let step = 0; step < Math.max(ofHadoop.length, ofYarnlet.length); step++) {
    const [{ call, detail, answer } = {}, ours] = [ofHadoop[step], ofYarnlet[step]];
    if (call !== ours?.call) {
      yield { step, call, detail, path: 'sequence', hadoop: call, yarnlet: ours?.call };
      return;
    }
    const all = [...differences(answer, ours.answer)];
    yield* all.map((found) => ({ step, call, detail, ...found }));
    if (all.some(({ path }) => path === 'allocated_containers')) return;
  }
}
