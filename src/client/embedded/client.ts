// The transport to the cluster in this process.
import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { applicationReports } from '../../actors/reports/applications.ts';
import { nodeReports, schedulerOf } from '../../actors/reports/nodes.ts';
import { reasonOf } from '../../cache/disk/files.ts';
import { checkSource, isHttp, localPath, sourceVersion } from '../../cache/download/source.ts';
import type { LiveCluster } from '../../hosts/live/live-cluster.ts';
import { logFiles, loggedContainers, logSize } from '../../hosts/live/log-files.ts';
import type { Submission } from '../../records/application.ts';
import type { ApplicationId } from '../../records/ids.ts';
import type { ActorCommand } from '../../records/launch.ts';
import type { ApplicationReport } from '../../records/reports.ts';
import type { ApplicationSummary, LeafSummary } from '../../records/summaries.ts';
import { InputError } from '../../runtime/errors.ts';
import { demandWholeNumber } from '../../runtime/whole-number.ts';
import type { QueueReport } from '../../scheduler/reader.ts';
import type { ApplicationOptions } from '../application.ts';
import type { ClusterContext, SubmittingClient } from '../cluster-client.ts';
import { currentUser } from '../defaults.ts';
import { demandRoom, requestOf } from '../placement.ts';
import { clientSettings, KILLED_BY_USER } from '../submission.ts';
import { type Locate, launchSpecOf } from '../task.ts';

function summaryOf(report: ApplicationReport, now: number): ApplicationSummary {
  const { id, name, user, queue, state, finalStatus, diagnostics, containers, startedAt, finishedAt } = report;
  return {
    ...{ id, name, user, queue, state, finalStatus, diagnostics, containers, memory: report.allocated.memory },
    elapsedMs: (finishedAt ?? now) - startedAt,
    over: finishedAt !== undefined,
    trackingUrl: report.attempts.at(-1)?.endpoint?.trackingUrl || undefined,
  };
}

function leavesOf({ path, state, applications, used, guaranteed, leaf, children }: QueueReport): LeafSummary[] {
  if (!leaf) return children.flatMap(leavesOf);
  return [{ path, state, applications, usedMemory: used.memory, guaranteedMemory: guaranteed.memory }];
}

const locator =
  (keepLocalFiles: boolean): Locate =>
  async ({ source, visibility, version }, type) => {
    checkSource(source, type);
    if (isHttp(source)) return { url: source, type, version, visibility: visibility ?? 'APPLICATION' };
    const url = localPath(source);
    try {
      statSync(url);
    } catch (failure) {
      throw new InputError(`Cannot read ${url}: ${reasonOf(failure)}.`);
    }
    const shared = visibility ?? (keepLocalFiles ? 'PRIVATE' : 'APPLICATION');
    // A copy that outlives the application must not stand in for a file that has been edited since.
    const stamp = shared === 'APPLICATION' ? undefined : await sourceVersion(url);
    return { url, type, visibility: shared, version: [version, stamp].filter(Boolean).join(' ') || undefined };
  };

function masterOf(
  { managed }: ApplicationOptions,
  command: ActorCommand,
  context: ClusterContext,
): Submission['master'] {
  if (!managed) return { managed: false, command };
  const request = requestOf(managed === true ? {} : managed);
  context.demandRoom(request);
  return { managed: true, resource: request.resource, label: request.label, launch: { command } };
}

export function embeddedClient(cluster: LiveCluster, stateDir: string | undefined): SubmittingClient {
  const { system, live, ports } = cluster;
  function find(id: ApplicationId): ApplicationReport {
    const report = cluster.report(id);
    if (!report) throw new InputError(`The cluster knows no ${id}.`);
    return report;
  }
  return {
    applications: async () => applicationReports(system).map((report) => summaryOf(report, live.now())),
    application: async (id) => summaryOf(find(id), live.now()),
    containers: async (id) =>
      cluster.containers.of(find(id).id).map(({ container, diagnostics, state, exitStatus, finishedAt }) => ({
        ...{ id: container.id, node: container.nodeId, memory: container.resource.memory, diagnostics },
        ...(state === 'COMPLETE' && { exitCode: exitStatus, finishedAt }),
      })),
    loggedContainers: async (id) => loggedContainers(`${ports.logRoot}/${find(id).id}`),
    nodes: async () =>
      nodeReports(system).map(({ id, state, containers, used, capacity }) => ({
        ...{ name: id, state, containers: containers.length, usedMemory: used.memory, memory: capacity.memory },
      })),
    queues: async () => [schedulerOf(system).queue() ?? []].flat().flatMap(leavesOf),
    why: async (id) => find(id).waiting,
    logs: (container) => logFiles(ports.logDir(container)),
    async *readLog(container, name, start, end) {
      const directory = ports.logDir(container);
      // The program may have removed its log since it was listed.
      if (await logSize(directory, name)) yield* createReadStream(`${directory}/${name}`, { start, end: end - 1 });
    },
    async kill(id) {
      if (find(id).finishedAt === undefined) await Promise.all([cluster.ended(id), cluster.kill(id, KILLED_BY_USER)]);
    },

    stateDir: stateDir && resolve(stateDir),
    keepsAllLogs: ports.keptLogs === undefined,
    system,
    logDir: ports.logDir,
    endOf: (id) => cluster.containers.get(id),
    async run(options, prepare, submitted, io) {
      const id = cluster.newApplicationId();
      submitted.id = id;
      const { name = 'yarnlet', user = currentUser(), queue = 'default' } = options;
      const { groups, priority, tags, maxAttempts, keepContainers } = options;
      if (maxAttempts !== undefined) demandWholeNumber('maxAttempts', maxAttempts, 1);
      const context: ClusterContext = {
        user,
        client: clientSettings(cluster.nodes),
        demandRoom: (request) => demandRoom(request, cluster.nodes, cluster.config.scheduler.calculator),
        launchSpec: (task) => launchSpecOf(task, locator(stateDir !== undefined)),
      };
      const master = masterOf(options, await prepare(context), context);
      const kill = (): void => cluster.kill(id, KILLED_BY_USER);
      ports.ownApplications.set(id, io);
      try {
        const submission = { id, name, user, groups, queue, priority, tags, maxAttempts, keepContainers, master };
        // Both are asked at once, because an application may end, and be forgotten, before the first answer.
        const [, { finalStatus, diagnostics, attempts }] = await Promise.all([
          cluster
            .submit({ ...submission, type: 'yarnlet' })
            .then(() => (submitted.killed.aborted ? kill() : submitted.killed.addEventListener('abort', kill))),
          cluster.ended(id),
        ]);
        await cluster.cleanedUp(id);
        return { id, finalStatus, diagnostics, attempts: attempts.length };
      } finally {
        ports.ownApplications.delete(id);
      }
    },
  };
}
