// Writes workloads as Spark, MapReduce and the ResourceManager keep them.
import avro from 'avsc';
import { appId, line } from '../replay/log-lines.js';

export const START = Date.UTC(2024, 2, 1, 10);
const at = (seconds) => START + seconds * 1000;

/** The line of an application that was submitted at `seconds`, waited 2 s and ran for 58. */
export function summary(n, seconds, more) {
  const fields = {
    appId: appId(n),
    name: `job${n}`,
    user: 'ann',
    queue: 'etl',
    state: 'FINISHED',
    submitTime: at(seconds),
    startTime: at(seconds),
    launchTime: at(seconds + 2),
    finishTime: at(seconds + 60),
    finalStatus: 'SUCCEEDED',
    memorySeconds: 4096 * 58,
    vcoreSeconds: 4 * 58,
    ...more,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const text = given.map(([name, value]) => `${name}=${String(value).replace(/[,=\\]/g, '\\$&')}`);
  return line(seconds + 60, 'resourcemanager.RMAppManager$ApplicationSummary', text.join());
}

const sparkEvent = (type, fields) => JSON.stringify({ Event: `SparkListener${type}`, ...fields });

export const spark = {
  event: sparkEvent,
  start: (n, seconds, more) =>
    sparkEvent('ApplicationStart', {
      'App Name': `job${n}`,
      'App ID': appId(n),
      Timestamp: at(seconds),
      User: 'ann',
      ...more,
    }),
  settings: (properties) => sparkEvent('EnvironmentUpdate', { 'Spark Properties': properties }),
  added: (id, seconds, more) =>
    sparkEvent('ExecutorAdded', {
      Timestamp: at(seconds),
      'Executor ID': String(id),
      'Executor Info': { Host: 'n1', 'Total Cores': 1, ...more },
    }),
  removed: (id, seconds) => sparkEvent('ExecutorRemoved', { Timestamp: at(seconds), 'Executor ID': String(id) }),
  taskEnd: (seconds, more) => sparkEvent('TaskEnd', { 'Task Info': { 'Finish Time': at(seconds) }, ...more }),
  end: (seconds) => sparkEvent('ApplicationEnd', { Timestamp: at(seconds) }),
};

const NAMESPACE = 'org.apache.hadoop.mapreduce.jobhistory';
const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const COUNTER = record('JhCounter', { value: 'long' });
const RECORDS = {
  AMStarted: { startTime: 'long' },
  JobSubmitted: { jobid: 'string', jobName: 'string', userName: 'string', submitTime: 'long', jobQueueName: 'string' },
  JobQueueChange: { jobQueueName: 'string' },
  JobInited: { launchTime: 'long', uberized: 'boolean' },
  TaskStarted: { taskid: 'string', splitLocations: 'string' },
  TaskAttemptStarted: {
    taskid: 'string',
    taskType: 'string',
    attemptId: 'string',
    startTime: 'long',
    trackerName: 'string',
  },
  TaskAttemptFinished: { attemptId: 'string', finishTime: 'long', counters: { type: 'array', items: COUNTER } },
  JobFinished: { finishTime: 'long' },
};
const SCHEMA = {
  ...record('Event', { type: 'string', event: Object.entries(RECORDS).map((entry) => record(...entry)) }),
  namespace: NAMESPACE,
};
const long = avro.types.LongType.__with({
  toBuffer: (value) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer),
  fromBuffer: (bytes) => Number(bytes.readBigInt64LE()),
  fromJSON: Number,
  toJSON: Number,
  isValid: Number.isInteger,
  compare: (a, b) => a - b,
});
const eventType = avro.Type.forSchema(SCHEMA, { registry: { long } });
const historyEvent = (type, name, fields) => ({ type, event: { [`${NAMESPACE}.${name}`]: fields } });

export const jobId = (n) => appId(n).replace('application', 'job');

/** Each attempt is `[type, from, to]`, in seconds from the submission. The job ends at 60. */
export function historyEvents(n, seconds, attempts, { uberized = false, values = [2 ** 60] } = {}) {
  const counters = values.map((value) => ({ value }));
  const submitted = { jobid: jobId(n), jobName: `job${n}`, userName: 'ann', jobQueueName: 'default' };
  return [
    historyEvent('AM_STARTED', 'AMStarted', { startTime: at(seconds + 3) }),
    historyEvent('JOB_SUBMITTED', 'JobSubmitted', { ...submitted, submitTime: at(seconds) }),
    historyEvent('JOB_QUEUE_CHANGED', 'JobQueueChange', { jobQueueName: 'etl' }),
    historyEvent('JOB_INITED', 'JobInited', { launchTime: at(seconds + 5), uberized }),
    ...attempts.flatMap(([taskType, from, to], index) => {
      const [taskid, attemptId] = [`task_${index}`, `attempt_${index}`];
      const started = { taskid, taskType, attemptId, startTime: at(seconds + from), trackerName: 'n1' };
      return [
        historyEvent('TASK_STARTED', 'TaskStarted', { taskid, splitLocations: 'n2,n3' }),
        historyEvent(`${taskType}_ATTEMPT_STARTED`, 'TaskAttemptStarted', started),
        historyEvent(`${taskType}_ATTEMPT_FINISHED`, 'TaskAttemptFinished', {
          attemptId,
          finishTime: at(seconds + to),
          counters,
        }),
      ];
    }),
    historyEvent('JOB_FINISHED', 'JobFinished', { finishTime: at(seconds + 60) }),
  ];
}

export const jhist = {
  json: (events) =>
    Buffer.from(`Avro-Json\n${[SCHEMA, ...events].map((each) => JSON.stringify(each)).join('\n \n')}\n`),
  binary: (events) =>
    Buffer.concat([
      Buffer.from(`Avro-Binary\n${JSON.stringify(SCHEMA)}\n`),
      ...events.map((each) => eventType.toBuffer(each)),
    ]),
};

/** An object as the REST API writes it in XML. */
export const xml = (value) =>
  typeof value !== 'object'
    ? String(value).replaceAll('&', '&amp;')
    : Object.entries(value)
        .flatMap(([name, items]) => [items].flat().map((item) => `<${name}>${xml(item)}</${name}>`))
        .join('');
