// MapReduce's history server, which answers from the files that each job's ApplicationMaster leaves as it ends.
import { applicationIdFromWire } from '../../hadoop/wire/convert/ids.ts';
import {
  completionsToWire,
  countersToWire,
  jobReportToWire,
  outcomeOf,
  taskAttemptIdToWire,
  taskReportToWire,
} from '../../hadoop/wire/convert/job-history.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import type { Read } from '../../hadoop/wire/proto.ts';
import { historyProtocol, type JobId } from '../../hadoop/wire/schema/history-protocol.ts';
import { hasAccess } from '../application-access.ts';
import { JobHistories } from '../job-histories.ts';
import type { Service } from './connection.ts';
import type { RpcContext } from './context.ts';

export function historyService(context: RpcContext, directory: string): Service<typeof historyProtocol, string> {
  const { cluster } = context;
  const histories = new JobHistories(context, directory);

  async function find(job: Read<typeof JobId> | undefined, user: string) {
    const id = applicationIdFromWire(job?.application);
    const report = cluster.report(id);
    if (report && !(await hasAccess(context, report, user, 'VIEW_APP'))) {
      throw exception('AccessControlException', `User ${user} cannot perform operation VIEW_JOB on ${id}`);
    }
    return { report, ...(await histories.find(id, report?.user ?? user)) };
  }

  return {
    protocol: historyProtocol,
    secretManager: context.authority.clientSecretManager(),
    admit: (claim) => context.users.admit(claim),
    handlers: {
      async getJobReport({ job }, user) {
        const { history, file, jobFile, report } = await find(job, user);
        if (history) return { report: { ...jobReportToWire(job, history), jobFile, historyFile: file } };
        if (report?.type !== 'MAPREDUCE') return {};
        // The job put its history elsewhere. Whoever waits for it must still learn how it ended.
        const { name, diagnostics, startedAt: startTime, finishedAt: finishTime, finalStatus } = report;
        return {
          report: {
            id: job,
            state: outcomeOf(finalStatus),
            user: report.user,
            name,
            diagnostics,
            startTime,
            finishTime,
          },
        };
      },

      async getCounters({ job }, user) {
        // With none in the answer, a client says that they are not available.
        const groups = (await find(job, user)).history?.job.totalCounters?.groups;
        return { counters: groups && countersToWire(groups) };
      },

      async getTaskReports({ job, type }, user) {
        const tasks = [...((await find(job, user)).history?.tasks.values() ?? [])];
        return { reports: tasks.map((task) => taskReportToWire(job, task)).filter(({ id }) => id?.type === type) };
      },

      async getTaskAttemptCompletionEvents({ job, from = 0, most = 0 }, user) {
        const { history } = await find(job, user);
        return { events: history ? completionsToWire(job, history).slice(from, from + most) : [] };
      },

      async getDiagnostics({ attempt: { task: wanted, attempt: number = 0 } }, user) {
        const attempts = [...((await find(wanted?.job, user)).history?.attempts ?? [])];
        const [, found] =
          attempts.find(([id]) => {
            const { task, attempt } = taskAttemptIdToWire({}, id);
            return task.type === wanted?.type && task.index === (wanted.index ?? 0) && attempt === number;
          }) ?? [];
        return { diagnostics: found?.error ? [found.error] : [] };
      },
    },
  };
}
