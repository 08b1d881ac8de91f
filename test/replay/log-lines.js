// Writes log lines as Hadoop words them.
const START = Date.UTC(2024, 2, 1, 10);
const RM = 'org.apache.hadoop.yarn.server.resourcemanager';
const NM = 'org.apache.hadoop.yarn.server.nodemanager.containermanager';
const pad = (number, width) => String(number).padStart(width, '0');

export const stamp = (seconds) =>
  new Date(START + Math.round(seconds * 1000)).toISOString().replace('T', ' ').replace('.', ',').slice(0, -1);
export const line = (seconds, logger, message, level = 'INFO') => `${stamp(seconds)} ${level} ${logger}: ${message}`;

export const appId = (n) => `application_1700000000000_${pad(n, 4)}`;
export const attemptId = (n) => `appattempt_1700000000000_${pad(n, 4)}_000001`;
export const containerId = (n, k = 1) => `container_e02_1700000000000_${pad(n, 4)}_01_${pad(k, 6)}`;

const wording = {
  app: [`${RM}.rmapp.RMAppImpl`, (id) => `${id} State change`],
  attempt: [`${RM}.rmapp.attempt.RMAppAttemptImpl`, (id) => `${id} State change`],
  rmContainer: [`${RM}.rmcontainer.RMContainerImpl`, (id) => `${id} Container Transitioned`],
  node: [`${RM}.rmnode.RMNodeImpl`, (id) => `${id} Node Transitioned`],
  application: [`${NM}.application.ApplicationImpl`, (id) => `Application ${id} transitioned`],
  container: [`${NM}.container.ContainerImpl`, (id) => `Container ${id} transitioned`],
  resource: [`${NM}.localizer.LocalizedResource`, (id) => `Resource ${id} transitioned`],
};

/** The lines of one life: `walk('app', id, 'NEW', 0, 'SUBMITTED', 2, 'ACCEPTED')`, with times in seconds. */
export function walk(machine, id, from, seconds, to, ...rest) {
  if (to === undefined) return [];
  const [logger, subject] = wording[machine];
  return [line(seconds, logger, `${subject(id)} from ${from} to ${to}`), ...walk(machine, id, to, ...rest)];
}

/** A line a minute about something else, which shows that the log has no gap. */
export const chatter = (from, to) =>
  Array.from({ length: (to - from) / 60 + 1 }, (_, n) => line(from + n * 60, 'ipc.Server', 'Auth successful'));

export const inTimeOrder = (lines) => lines.toSorted((a, b) => Date.parse(iso(a)) - Date.parse(iso(b)));
const iso = (text) => `${text.slice(0, 23).replace(' ', 'T').replace(',', '.')}Z`;

/** An application with one container, on both daemons, that lasts 100 seconds from `t`. */
export const healthyApplication = (n, t) =>
  inTimeOrder([
    ...walk(
      'app',
      appId(n),
      'NEW',
      t,
      'SUBMITTED',
      t + 1,
      'ACCEPTED',
      t + 30,
      'RUNNING',
      t + 90,
      'FINISHING',
      t + 98,
      'FINISHED',
    ),
    ...walk(
      'attempt',
      attemptId(n),
      'NEW',
      t + 1,
      'SCHEDULED',
      t + 4,
      'LAUNCHED',
      t + 30,
      'RUNNING',
      t + 97,
      'FINISHED',
    ),
    ...walk(
      'rmContainer',
      containerId(n),
      'NEW',
      t + 3,
      'ALLOCATED',
      t + 3,
      'ACQUIRED',
      t + 5,
      'RUNNING',
      t + 96,
      'COMPLETED',
    ),
    ...walk('application', appId(n), 'NEW', t + 4, 'INITING', t + 4, 'RUNNING', t + 100, 'FINISHED'),
    ...walk(
      'container',
      containerId(n),
      'NEW',
      t + 5,
      'LOCALIZING',
      t + 25,
      'SCHEDULED',
      t + 26,
      'RUNNING',
      t + 95,
      'DONE',
    ),
    ...walk('resource', `hdfs://nn/${n}/job.jar`, 'INIT', t + 5, 'DOWNLOADING', t + 25, 'LOCALIZED'),
  ]);
