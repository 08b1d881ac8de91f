// The file that `yarnlet snapshot` writes: a ResourceManager's answers in their own shapes, without its users' secrets.
import { InputError, messageOf } from '../../records/errors.ts';
import { readText } from '../text-stream.ts';
import { Fields } from '../traces/fields.ts';
import { readSchedulerAnswer, type SchedulerAnswer } from './scheduler.ts';

export const SNAPSHOT_VERSION = 1;
/** Below the longest string that Node can hold, and ten times what 10,000 nodes take. */
export const MAX_SNAPSHOT_BYTES = 500 * 2 ** 20;
const MAX_NESTING = 256;

/** Plain JSON. The answers are typed by those who read them. */
export interface ClusterSnapshot {
  readonly yarnletSnapshot: typeof SNAPSHOT_VERSION;
  /** In milliseconds since 1970. */
  readonly takenAt: number;
  /** The ResourceManager's URL. */
  readonly source: string;
  /** Who asked. */
  readonly user: string;
  readonly hadoopVersion: string;
  /** The scheduler's keys in `/conf`, without those of any queue. Absent if that was denied. */
  readonly conf?: Readonly<Record<string, string>>;
  readonly scheduler: unknown;
  readonly nodes: unknown;
  readonly apps: unknown;
  /** From `/get-node-labels`. */
  readonly labels?: unknown;
  /** By application, its latest attempt. Only those that had asks open are here. */
  readonly attempts?: Readonly<Record<string, unknown>>;
}

/** The only fields whose text is kept. Any other may hold a command, an environment or a link with a token in it. */
const TEXT_FIELDS = new Set(
  `type queueName queuePath state mode queueType creationMethod autoCreationEligibility orderingPolicyInfo
  defaultNodeLabelExpression nodeLabels partitionName configuredCapacityVector username accessType accessControlList
  schedulingPolicy name value units id rack nodeHostName healthReport allocationTag user queue finalStatus
  applicationType masterNodeId appNodeLabelExpression amNodeLabelExpression resourceName nodeLabelExpression
  executionType placementConstraint allocationTags blacklistedNodes nodesBlacklistedBySystem`.split(/\s+/),
);

/** What the schedulers write in the diagnostics of an application that has yet to start. The rest may quote its output. */
export const DIAGNOSTICS = {
  inactive: /is not yet activated/,
  active: /Application is Activated/,
  held: /has reached the maximum limit of runnable applications/,
  masterLimit: /exceeds maximum AM resource allowed/,
  masterSize: /Resource [rR]equest(?::| =) <memory:(\d+), vCores:(\d+)/,
};

const SITE_KEYS =
  /^yarn\.(scheduler\.(?!capacity\.root\.|configuration\.|fair\.allocation\.file|queue-placement-rules)|resource-types|resourcemanager\.(monitor\.capacity\.preemption\.|scheduler\.monitor\.enable$|nodemanagers\.heartbeat-interval-ms$)|cluster\.max-application-priority$|acl\.enable$|nm\.liveness-monitor\.expiry-interval-ms$)/;

/** Whether a snapshot keeps this key of `/conf`. */
export const isSiteKey = (key: string): boolean => SITE_KEYS.test(key);

/** An answer with its numbers and flags, and only the text that is known to be harmless. */
export function withoutSecrets(value: unknown, field = '', depth = 0): unknown {
  if (depth > MAX_NESTING) return undefined;
  if (typeof value === 'string') {
    if (field !== 'diagnostics') return TEXT_FIELDS.has(field) ? value : undefined;
    return Object.values(DIAGNOSTICS)
      .flatMap((phrase) => phrase.exec(value)?.[0] ?? [])
      .join('; ');
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.flatMap((item) => [withoutSecrets(item, field, depth + 1) ?? []].flat());
  const kept = Object.entries(value).map(([name, each]) => [name, withoutSecrets(each, name, depth + 1)] as const);
  return Object.fromEntries(kept.filter(([, each]) => each !== undefined));
}

export function parseAnswer(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (failure) {
    const isCut = !/[}\]]\s*$/.test(text.slice(-64)) || /end of JSON/.test(messageOf(failure));
    const position = Number(/position (\d+)/.exec(messageOf(failure))?.[1]);
    const cause =
      isCut || position >= text.trimEnd().length ? 'the JSON is cut short' : `malformed JSON: ${messageOf(failure)}`;
    throw new InputError(`${file}: ${cause}`);
  }
}

/** A snapshot whose version is known, and the name by which messages call it. */
export interface OpenSnapshot {
  readonly name: string;
  readonly fields: Fields;
  readonly scheduler: SchedulerAnswer;
}

export function openSnapshot(snapshot: unknown, name: string): OpenSnapshot {
  const fields = new Fields(snapshot, name);
  if (!fields.has('yarnletSnapshot'))
    throw new InputError(`${name}: this is not a snapshot. \`yarnlet snapshot --connect DIR FILE\` makes one`);
  const version = fields.whole('yarnletSnapshot', { least: 1 });
  if (version > SNAPSHOT_VERSION)
    throw new InputError(
      `${name}: this snapshot has version ${version}, and this yarnlet reads up to ${SNAPSHOT_VERSION}. Use a newer yarnlet`,
    );
  const conf = fields.has('conf') ? fields.object('conf') : undefined;
  const site =
    conf && Object.fromEntries(conf.keys().flatMap((key) => (isSiteKey(key) ? [[key, conf.texts(key).join()]] : [])));
  return { name, fields, scheduler: readSchedulerAnswer(fields.object('scheduler').object('schedulerInfo'), site) };
}

/** The file may be gzipped, or a pipe. */
export async function readSnapshot(file: string): Promise<OpenSnapshot> {
  let text = '';
  for await (const piece of readText(file)) {
    if (text.length + piece.length > MAX_SNAPSHOT_BYTES)
      throw new InputError(`${file}: a snapshot may hold at most ${MAX_SNAPSHOT_BYTES / 2 ** 20} MB`);
    if (text === '' && !/^\s*(\{|$)/.test(piece)) return openSnapshot({}, file);
    text += piece;
  }
  if (!/\S/.test(text)) throw new InputError(`${file}: the file is empty`);
  return openSnapshot(parseAnswer(text, file), file);
}
