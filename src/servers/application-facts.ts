// What Hadoop's reports say of an application beyond our own, for RPC and REST alike.
import { schedulerOf } from '../actors/reports/nodes.ts';
import { ExitStatus } from '../records/container.ts';
import { NO_LABEL } from '../records/queue-config.ts';
import type { ApplicationReport, AttemptReport } from '../records/reports.ts';
import { plus, type Resource } from '../records/resource.ts';
import type { ServerContext } from './lookups.ts';
import { proxied } from './web-proxy.ts';

/** Hadoop's word for what an ApplicationMaster has yet to say. */
export const UNKNOWN = 'N/A';
const LAUNCHED = 'AM container is launched, waiting for AM container to Register with RM';
const NOT_TOLD: Resource = { memory: -1, vcores: -1 };

/** What Hadoop says for an application that has no attempt in the scheduler. */
export const NO_USAGE = {
  usedContainers: -1,
  reservedContainers: -1,
  used: NOT_TOLD,
  reserved: NOT_TOLD,
  needed: NOT_TOLD,
  queuePercent: 0,
  clusterPercent: 0,
};

/** Tests look for Hadoop's words, so these come before ours. */
const REJECTIONS: readonly (readonly [RegExp, (app: ApplicationReport, queue?: string) => string])[] = [
  [
    /rejected: unknown queue/,
    ({ id, user, queue }) => `Application ${id} submitted by user ${user} to unknown queue: ${queue}`,
  ],
  [
    /rejected: \S+ is not a leaf/,
    ({ id, user, queue }) => `Application ${id} submitted by user : ${user} to non-leaf queue : ${queue}`,
  ],
  [
    /rejected: (\S+) is STOPPED/,
    ({ id }, queue) =>
      `org.apache.hadoop.security.AccessControlException: Queue ${queue} is STOPPED. Cannot accept submission of application: ${id}`,
  ],
];

export const attemptDiagnostics = ({ diagnostics, state }: AttemptReport): string =>
  diagnostics || (state === 'LAUNCHED' ? LAUNCHED : '');

function diagnosticsOf(app: ApplicationReport): string {
  const attempt = app.attempts.at(-1);
  if (attempt) return app.diagnostics || attemptDiagnostics(attempt);
  for (const [pattern, words] of REJECTIONS) {
    const found = pattern.exec(app.diagnostics);
    if (found) return `${words(app, found[1])}\n${app.diagnostics}`;
  }
  return app.diagnostics;
}

/** `web` is the web server's `host:port`. */
export function endpointOf(
  context: ServerContext,
  app: ApplicationReport,
  attempt: AttemptReport | undefined,
  web: string,
) {
  const origin = `http://${web}`;
  const { host = UNKNOWN, rpcPort = -1, trackingUrl: own } = attempt?.endpoint ?? {};
  const hasFailed = attempt?.state === 'FAILED' || attempt?.state === 'KILLED';
  const given = hasFailed ? `${origin}/cluster/app/${app.id}` : own;
  const standIn = app.managed || !attempt ? `${origin}/proxy/${app.id}/` : UNKNOWN;
  const endpoint = { host, rpcPort, trackingUrl: given || standIn, originalTrackingUrl: given || UNKNOWN };
  return { ...endpoint, ...proxied(context, web, app) };
}

const masterOf = ({ cluster }: ServerContext, attempt?: AttemptReport) =>
  attempt?.masterContainer && cluster.containers.get(attempt.masterContainer.id);

/** An attempt starts as the one before it ends. 0, as in Hadoop, is a time that has not come. */
export function attemptTimes(context: ServerContext, app: ApplicationReport, { id }: AttemptReport) {
  let times = { startTime: 0, finishTime: app.startedAt };
  for (const attempt of app.attempts) {
    const startTime = times.finishTime;
    const end = attempt === app.attempts.at(-1) ? app.finishedAt : masterOf(context, attempt)?.finishedAt;
    const hasEnded = ['FINISHED', 'FAILED', 'KILLED'].includes(attempt.state);
    times = { startTime, finishTime: hasEnded ? (end ?? startTime) : 0 };
    if (attempt.id === id) break;
  }
  return times;
}

function usageOf({ cluster }: ServerContext, app: ApplicationReport): typeof NO_USAGE {
  if (app.finishedAt !== undefined || app.attempts.length === 0) return NO_USAGE;
  const scheduler = schedulerOf(cluster.system);
  const { allocated: used, reserved } = app;
  const { total } = scheduler.totals();
  const types =
    cluster.config.scheduler.calculator === 'default' ? (['memory'] as const) : (['memory', 'vcores'] as const);
  const clusterPercent = 100 * Math.max(...types.map((type) => (total[type] > 0 ? used[type] / total[type] : 0)));
  const share = scheduler.capacitiesOf(app.queue)[0]?.absoluteCapacity ?? 0;
  return {
    usedContainers: app.containers,
    reservedContainers: app.reservations,
    used,
    reserved,
    needed: plus(used, reserved),
    queuePercent: share > 0 ? clusterPercent / share : 0,
    clusterPercent,
  };
}

/** Java's parser wants the zone as digits. */
export const timeToText = (time: number): string => new Date(time).toISOString().replace('Z', '+0000');

export function lifetimeOf({ cluster }: ServerContext, { expiresAt, finishedAt }: ApplicationReport) {
  if (expiresAt === undefined) return { type: 'LIFETIME', expiry: 'UNLIMITED', secondsLeft: -1 } as const;
  const secondsLeft = finishedAt === undefined ? Math.max(0, Math.floor((expiresAt - cluster.live.now()) / 1000)) : 0;
  return { type: 'LIFETIME', expiry: timeToText(expiresAt), secondsLeft } as const;
}

export function factsOf(context: ServerContext, app: ApplicationReport) {
  const { cluster, results } = context;
  const now = cluster.live.now();
  const { masterContainer } = app.attempts.at(-1) ?? {};
  const masters = app.attempts.map((attempt) => masterOf(context, attempt));
  const ofNode = masterContainer && cluster.nodes.find(({ id }) => id === masterContainer.nodeId);
  return {
    diagnostics: diagnosticsOf(app),
    progress: app.state === 'FAILED' || (app.managed && !masterContainer) ? 0 : app.progress,
    queue: schedulerOf(cluster.system).pathOf(app.queue) ?? app.queue,
    launchTime: app.managed || masters.length === 0 ? (masters[0]?.startedAt ?? 0) : -1,
    // It is over for its clients when its ApplicationMaster unregisters, though that has yet to exit.
    finishTime: results.unregisteredAt(app.id) ?? app.finishedAt ?? (app.state === 'FINISHED' ? now : 0),
    masterLabel: app.managed ? ((ofNode ? ofNode.label : app.label) ?? NO_LABEL) : undefined,
    usage: usageOf(context, app),
    seconds: cluster.containers.usage.of(app.id, now),
    preempted: cluster.containers.usage.preemptedOf(app.id),
    preemptedMasters: masters.filter((master) => master?.exitStatus === ExitStatus.PREEMPTED).length,
  };
}
