// What the page of applications asks for. Hadoop's routes would not do: a failure that they report counts as known to
// a client, and so an open page would change the exit code of `yarnlet up`.
import { Hono } from 'hono';
import { applicationReports } from '../../actors/reports/applications.ts';
import { loggedContainers } from '../../hosts/live/log-files.ts';
import { culpritAmong, describeExit, failedByItself } from '../../records/exits.ts';
import { type ApplicationId, applicationOfContainer, attemptOfContainer, type NodeId } from '../../records/ids.ts';
import type { ApplicationReport } from '../../records/reports.ts';
import {
  APPLICATIONS_PATH,
  type ApplicationDetails,
  type ApplicationList,
  type ApplicationRow,
  type ContainerRow,
} from '../../viewer/applications.ts';
import type { Update } from '../../viewer/recording.ts';
import { redactText } from '../../viewer/redact.ts';
import { findApplication, type ServerContext } from '../lookups.ts';
import { hadoopNodeId, onceRecovered } from './context.ts';

/** Each node by the name that Hadoop's clients print. */
export const nodeAliases = (context: ServerContext): Update['aliases'] =>
  context.cluster.nodes.map(({ id }) => [hadoopNodeId(context, id), id]);

function rowOf(report: ApplicationReport): ApplicationRow {
  const { id, name, user, queue, state, finalStatus, startedAt, finishedAt, diagnostics } = report;
  const waiting = [...new Set(report.waiting.map(({ message }) => message))];
  return { id, name, user, queue, state, finalStatus, startedAt, finishedAt, waiting, diagnostics };
}

function list(context: ServerContext): ApplicationList {
  const { containers, system, live } = context.cluster;
  const nodes = new Map<ApplicationId, Set<NodeId>>();
  for (const { container } of containers.all()) {
    const id = applicationOfContainer(container.id);
    nodes.set(id, (nodes.get(id) ?? new Set<NodeId>()).add(container.nodeId));
  }
  const applications = applicationReports(system).map((report) => ({
    ...rowOf(report),
    diagnostics: redactText(report.diagnostics.trim()),
    nodes: [...(nodes.get(report.id) ?? [])],
  }));
  return { now: live.now(), aliases: nodeAliases(context), applications };
}

async function details(context: ServerContext, id: ApplicationId): Promise<ApplicationDetails> {
  const { containers, ports, live } = context.cluster;
  const logged = await loggedContainers(`${ports.logRoot}/${findApplication(context, id).id}`);
  const report = findApplication(context, id);
  const masters = new Set(report.attempts.map(({ masterContainer }) => masterContainer?.id));
  const ids = [...new Set([...logged, ...containers.of(id).map(({ container }) => container.id)])].sort();
  const endings = ids.map((each) => {
    const { container, startedAt, finishedAt, exitStatus: exitCode, diagnostics } = containers.get(each) ?? {};
    return {
      id: each,
      node: container?.nodeId,
      memory: container?.resource.memory,
      startedAt,
      finishedAt,
      exitCode,
      diagnostics,
    };
  });
  const rows = endings.map(
    ({ exitCode, ...rest }): ContainerRow => ({
      ...rest,
      isMaster: masters.has(rest.id),
      failed: failedByItself({ id: rest.id, exitCode }),
      exit: exitCode === undefined ? undefined : describeExit(exitCode),
    }),
  );
  return {
    ...rowOf(report),
    now: live.now(),
    aliases: nodeAliases(context),
    type: report.type,
    progress: report.progress,
    trackingUrl: report.attempts.at(-1)?.endpoint?.trackingUrl,
    culprit: report.finalStatus === 'FAILED' ? culpritAmong(endings)?.id : undefined,
    attempts: report.attempts.map(({ id, state, diagnostics }) => ({
      id,
      state,
      diagnostics,
      containers: rows.filter((row) => attemptOfContainer(row.id) === id),
    })),
  };
}

export const pageRoutes = (context: ServerContext): Hono =>
  new Hono()
    .use(`${APPLICATIONS_PATH}/*`, onceRecovered(context))
    .get(APPLICATIONS_PATH, ({ json }) => json(list(context)))
    .get(`${APPLICATIONS_PATH}/:id`, async ({ req, json }) => json(await details(context, req.param('id'))));
