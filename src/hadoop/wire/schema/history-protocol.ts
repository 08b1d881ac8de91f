// What MapReduce's clients ask of a history server, once a job's ApplicationMaster has gone.
import { bool, enumeration, float, int32, int64, type Kind, message, protocol, string } from '../proto.ts';
import { ApplicationId } from './records.ts';

const exactInt64: Kind<number | string> = { name: 'int64' };

export const JobId = message('JobId', { application: [1, ApplicationId], sequence: [2, int32] });
const TaskType = enumeration('TaskType', { MAP: 1, REDUCE: 2 });
export const TaskId = message('TaskId', { job: [1, JobId], type: [2, TaskType], index: [3, int32] });
export const TaskAttemptId = message('TaskAttemptId', { task: [1, TaskId], attempt: [2, int32] });

const Counter = message('Counter', { name: [1, string], displayName: [2, string], value: [3, exactInt64] });
const CounterGroup = message('CounterGroup', {
  name: [1, string],
  displayName: [2, string],
  counters: [3, message('CounterEntry', { key: [1, string], value: [2, Counter] }), 'repeated'],
});
export const Counters = message('Counters', {
  groups: [1, message('CounterGroupEntry', { key: [1, string], value: [2, CounterGroup] }), 'repeated'],
});

export const JobReport = message('JobReport', {
  id: [1, JobId],
  state: [2, enumeration('JobState', { SUCCEEDED: 4, FAILED: 5, KILLED: 6, ERROR: 7 })],
  mapProgress: [3, float],
  reduceProgress: [4, float],
  startTime: [7, int64],
  finishTime: [8, int64],
  user: [9, string],
  name: [10, string],
  diagnostics: [12, string],
  jobFile: [13, string],
  submitTime: [15, int64],
  isUber: [16, bool],
  historyFile: [18, string],
});

export const TaskReport = message('TaskReport', {
  id: [1, TaskId],
  state: [2, enumeration('TaskState', { SUCCEEDED: 4, FAILED: 5, KILLED: 6 })],
  progress: [3, float],
  startTime: [4, int64],
  finishTime: [5, int64],
  counters: [6, Counters],
  successfulAttempt: [8, TaskAttemptId],
  diagnostics: [9, string, 'repeated'],
});

export const CompletionEvent = message('TaskAttemptCompletionEvent', {
  attempt: [1, TaskAttemptId],
  status: [2, enumeration('CompletionStatus', { FAILED: 1, KILLED: 2, SUCCEEDED: 3 })],
  node: [3, string],
  runTime: [4, int32],
  number: [5, int32],
});

const job = [1, JobId, 'required'] as const;

export const historyProtocol = protocol('org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB', {
  getJobReport: [{ job }, { report: [1, JobReport] }],
  getCounters: [{ job }, { counters: [1, Counters] }],
  getTaskReports: [{ job, type: [2, TaskType] }, { reports: [1, TaskReport, 'repeated'] }],
  getTaskAttemptCompletionEvents: [
    { job, from: [2, int32], most: [3, int32] },
    { events: [1, CompletionEvent, 'repeated'] },
  ],
  getDiagnostics: [{ attempt: [1, TaskAttemptId, 'required'] }, { diagnostics: [1, string, 'repeated'] }],
});
