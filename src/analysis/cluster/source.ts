// Where a cluster's state comes from: its ResourceManager, or a snapshot of that.
import { open, stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import {
  type ActiveResourceManager,
  AnswerRefused,
  activeResourceManager,
  CLUSTER_PATH,
  isUrl,
} from '../../client/rest/resource-manager.ts';
import type { SecurityOptions } from '../../client/security/security.ts';
import {
  type ClusterSnapshot,
  isSiteKey,
  type OpenSnapshot,
  openSnapshot,
  readSnapshot,
  SNAPSHOT_VERSION,
  withoutSecrets,
} from '../../hadoop/answers/snapshot.ts';
import { listIn } from '../../hadoop/answers/values.ts';
import type { Conf } from '../../hadoop/config/read.ts';
import { readText } from '../../hadoop/text-stream.ts';
import { Fields } from '../../hadoop/traces/fields.ts';
import { byAge, isApplicationId } from '../../records/ids.ts';

/** A ResourceManager's URL, the cluster's configuration, a snapshot's file, or a snapshot. */
export type ClusterSource = Conf | ClusterSnapshot;

export interface SnapshotOptions extends SecurityOptions {
  /** Whether to ask for the applications that have ended too, which only `simulate` needs. Default true. */
  readonly ended?: boolean;
  /** An application, by its id or number, whose blacklist is asked for however many others wait. */
  readonly first?: string;
}

const UNDER_WAY = 'NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING';
/** Each blacklist takes a call of its own, and a ResourceManager has other work. */
const MOST_BLACKLISTS = 200;
const CALLS_AT_ONCE = 4;
const MARK = /"yarnletSnapshot"\s*:/;
const END_BYTES = 256;

const unlessRefused = (failure: unknown): undefined => {
  if (!(failure instanceof AnswerRefused)) throw failure;
};

/** Only what somebody has set. */
function siteKeysIn(conf: Fields): Record<string, string> {
  const isSet = (property: Fields): boolean => !property.optionalText('resource')?.endsWith('-default.xml');
  const kept = conf.objects('properties').filter((property) => isSiteKey(property.text('key')) && isSet(property));
  return Object.fromEntries(kept.map((property) => [property.text('key'), property.texts('value').join()]));
}

function askingApplications(apps: Fields, first = ''): string[] {
  const isAsking = (app: Fields): boolean =>
    app.objects('resourceRequests').some((request) => request.optionalNumber('numContainers'));
  const isFirst = (id: string): number => Number(id === first || Number(id.split('_')[2]) === Number(first));
  const ids = listIn(apps, 'apps', 'app').flatMap((app) => (isAsking(app) ? app.text('id') : []));
  return ids
    .filter(isApplicationId)
    .sort((a, b) => isFirst(b) - isFirst(a) || byAge(a, b))
    .slice(0, MOST_BLACKLISTS);
}

/** It only reads, and asks for nothing that takes an administrator. */
export async function snapshotFrom(
  { web, hadoopVersion }: ActiveResourceManager,
  { ended = true, first }: SnapshotOptions = {},
): Promise<ClusterSnapshot> {
  const takenAt = Date.now();
  const get = (path: string, query?: Record<string, string>) => web.get(CLUSTER_PATH + path, query);
  // Asked for together, they are as nearly of one moment as they can be.
  const [scheduler, nodes, apps, labels, conf] = await Promise.all([
    get('/scheduler'),
    get('/nodes'),
    get('/apps', ended ? {} : { states: UNDER_WAY }),
    get('/get-node-labels').catch(unlessRefused),
    web.get('/conf', { format: 'json' }).catch(unlessRefused),
  ]);
  async function latestAttempt(id: string) {
    const answer = await get(`/apps/${id}/appattempts`).catch(unlessRefused);
    const all = listIn(new Fields(answer ?? {}, web.url), 'appAttempts', 'appAttempt');
    return [id, withoutSecrets(all.sort((a, b) => b.whole('id') - a.whole('id'))[0]?.toJSON())] as const;
  }
  const limit = pLimit(CALLS_AT_ONCE);
  const asking = askingApplications(new Fields(apps, web.url), first);
  const attempts = await Promise.all(asking.map((id) => limit(latestAttempt, id)));
  // Hadoop writes null for a list that is empty.
  const inside = (answer: unknown, name: string): unknown =>
    withoutSecrets((answer as Record<string, unknown>)[name] ?? {});
  const snapshot: ClusterSnapshot = {
    yarnletSnapshot: SNAPSHOT_VERSION,
    takenAt,
    source: web.url,
    user: web.user,
    hadoopVersion,
    conf: conf === undefined ? undefined : siteKeysIn(new Fields(conf, `${web.url}/conf`)),
    scheduler: inside(scheduler, 'scheduler'),
    labels: withoutSecrets(labels),
    nodes: inside(nodes, 'nodes'),
    apps: inside(apps, 'apps'),
    attempts: Object.fromEntries(attempts),
  };
  // A snapshot that could not be read is refused now, while the cluster can still be asked again.
  openSnapshot(snapshot, web.url);
  return snapshot;
}

export const takeSnapshot = async (cluster: Conf, options?: SnapshotOptions): Promise<ClusterSnapshot> =>
  snapshotFrom(await activeResourceManager(cluster, options), options);

async function endOf(path: string, size: number): Promise<string> {
  const file = await open(path);
  const { buffer } = await file
    .read(Buffer.alloc(END_BYTES), 0, END_BYTES, Math.max(0, size - END_BYTES))
    .finally(() => file.close());
  return buffer.toString();
}

/** By its version, which comes first, or last once its keys have been sorted. */
export async function isSnapshotFile(path: string): Promise<boolean> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) return false;
  for await (const opening of readText(path))
    return /^\s*\{/.test(opening) && (MARK.test(opening) || MARK.test(await endOf(path, found.size)));
  return false;
}

const isSnapshot = (source: unknown): source is ClusterSnapshot =>
  typeof source === 'object' && source !== null && 'yarnletSnapshot' in source;

/** Whether it stands for a cluster where a configuration would stand for itself. */
export const isCluster = async (source: ClusterSource): Promise<boolean> =>
  isSnapshot(source) || isUrl(source) || (typeof source === 'string' && isSnapshotFile(source));

export async function snapshotOf(source: ClusterSource, options?: SnapshotOptions): Promise<OpenSnapshot> {
  if (isSnapshot(source)) return openSnapshot(source, source.source ?? 'The snapshot');
  if (typeof source === 'string' && (await isSnapshotFile(source))) return readSnapshot(source);
  const snapshot = await takeSnapshot(source, options);
  return openSnapshot(snapshot, snapshot.source);
}
