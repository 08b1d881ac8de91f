// A real cluster at one moment, as a run of no steps whose only actor is the scheduler.
import type { RebuiltCluster } from '../analysis/cluster/rebuilt.ts';
import type { WhyReport } from '../analysis/cluster/why.ts';
import { rm } from '../records/addresses.ts';
import { counted } from '../records/counted.ts';
import type { SchedulerSummary } from '../scheduler/reader.ts';
import type { Recorder } from './recorder.ts';
import type { Table } from './recording.ts';

/** Of the containers on a node, only the masters are known. */
function summaryOf({ present, live }: RebuiltCluster, { applications }: WhyReport): SchedulerSummary {
  const summary = present.summary();
  const remedies = new Map(applications.map(({ id, remedy }) => [id, remedy?.sentences.join(' ')]));
  const masterNodes = new Map(
    [...live.values()].map(({ id, masterNode }) => [id.slice('application'.length), masterNode]),
  );
  return {
    ...summary,
    containers: [...live.values()].reduce((sum, { containers }) => sum + containers, 0),
    nodeReports: summary.nodeReports.map(({ reservation, ...node }) => ({
      ...node,
      containers: node.containers.filter(
        ({ id, master }) => master && masterNodes.get(id.replace(/^container|_\d+_\d+$/g, '')) === node.id,
      ),
    })),
    applicationReports: summary.applicationReports.map((app) => {
      const [first] = app.waiting;
      const message = remedies.get(app.id);
      return first && message ? { ...app, waiting: [...app.waiting, { ...first, message }] } : app;
    }),
  };
}

export function recordCluster(recorder: Recorder, cluster: RebuiltCluster, report: WhyReport) {
  const { source, takenAt, hadoopVersion } = report.cluster;
  recorder.show(rm.scheduler, 'scheduler', takenAt, summaryOf(cluster, report));
  const waiting = report.applications.filter(({ reasons }) => reasons.length > 0);
  const lacks = [
    ...report.lacks.map((lack) => ['The cluster', lack]),
    ...report.applications.flatMap(({ id, lacks: own }) => own.map((lack) => [id, lack])),
  ];
  const rows = waiting.map(({ id, queue, reasons: [first], remedy }) => [
    ...[id, queue, first?.limit ?? '', first?.message ?? ''],
    remedy?.sentences.join(' ') ?? 'Not tried',
  ]);
  const tables: Table[] = [
    { title: 'Waiting', rows: [['Application', 'Queue', 'Limit', 'Reason', 'Remedy'], ...rows] },
    { title: 'What the answers do not tell', rows: [['Of', 'What'], ...lacks] },
  ];
  return {
    description: `Hadoop ${hadoopVersion} at ${source}, as of ${new Date(takenAt).toISOString()}, with ${counted(waiting.length, 'application')} waiting.`,
    tables: tables.filter(({ rows: all }) => all.length > 1),
  };
}
