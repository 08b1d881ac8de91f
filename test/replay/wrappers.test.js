// `replay` and `simulate` read a log alike, whatever has wrapped its lines.
import { describe, expect, test } from 'vitest';
import { replay } from '../../src/api/index.ts';
import { save, simulated } from '../simulate/fixtures.js';
import { appId, attemptId, containerId, inTimeOrder, line, walk } from './log-lines.js';

const RM = 'org.apache.hadoop.yarn.server.resourcemanager';
const STACK = [
  'org.apache.hadoop.yarn.state.InvalidStateTransitionException: Invalid event: EXPIRE at FINISHED',
  `\tat ${RM}.rmapp.attempt.RMAppAttemptImpl.handle(RMAppAttemptImpl.java:1)`,
];
const ASSIGNED = `Assigned container ${containerId(1)} of capacity <memory:3072, vCores:1> on host n1:8041, which has 1 containers, <memory:3072, vCores:1> used and <memory:1024, vCores:3> available`;
const records = inTimeOrder([
  ...walk('app', appId(1), 'NEW', 0.1, 'SUBMITTED', 1.25, 'ACCEPTED', 9.5, 'RUNNING', 30.75, 'FINISHED'),
  ...walk('attempt', attemptId(1), 'NEW', 1.3, 'SCHEDULED', 9.5, 'RUNNING', 30.5, 'FINISHED'),
  ...walk('rmContainer', containerId(1), 'NEW', 5.125, 'ALLOCATED', 30.6, 'COMPLETED'),
  line(1, 'CapacityScheduler', `Accepted application ${appId(1)} from user: ann, in queue: etl`),
  line(5.2, 'SchedulerNode', ASSIGNED),
  line(31, 'ApplicationSummary', String.raw`appId=${appId(1)},name=a\, "b" \= c,user=ann,queue=etl`),
  line(32, 'Dispatcher', "Can't handle this event at current state", 'ERROR'),
]).map((text) => {
  const [, date, level, name, message] = text.match(/^(\S+ \S+) (\w+) (\S+): (.*)/);
  const time = Date.parse(`${date.replace(',', '.')}Z`);
  return { text, date, time, level, name, message, stack: level === 'ERROR' ? STACK : undefined };
});

const iso = (time) => new Date(time).toISOString();
/** A wrapper sees each line by itself, a little late, and in another time zone. */
const wrapped = (wrap) =>
  records.flatMap(({ text, time, stack = [] }) =>
    [text, ...stack].map((each) => wrap(each, time + 5 * 3600_000 + 700)),
  );
const laidOut = (lay) => records.map((record) => JSON.stringify(lay(record)));
const log4Json = laidOut(({ name, time, date, level, message, stack }) => ({
  name,
  time,
  date,
  level,
  message,
  stack,
}));
const docker = (text, time) => JSON.stringify({ log: `${text}\n`, stream: 'stderr', time: iso(time) });
const journald = (text, time) => `Mar 01 ${iso(time).slice(11, 19)} rm1 yarn[712]: ${text}`;

const FORMS = {
  journald: ['-- Logs begin at Fri 2024-03-01 00:00:00 UTC. --', journald('Started.', 0), ...wrapped(journald)],
  'journald, short-iso': wrapped((text, time) => `${iso(time).slice(0, 19)}+0000 rm1 yarn[712]: ${text}`),
  'journald, short-full': wrapped((text, time) => `Fri 2024-03-01 ${iso(time).slice(11, 19)} UTC rm1 yarn[7]: ${text}`),
  'journald, json': wrapped((MESSAGE, time) => JSON.stringify({ __REALTIME_TIMESTAMP: `${time}000`, MESSAGE })),
  rsyslog: wrapped((text, time) => journald(text.replace('\t', '#011'), time)),
  'a container runtime': wrapped((text, time) => `${iso(time).slice(0, -1)}123456Z stderr F ${text}`),
  'docker logs --timestamps': wrapped((text, time) => `${iso(time).slice(0, -1)}123456Z ${text}`),
  "Docker's json-file": wrapped(docker).map((text) => text.replaceAll('<', '\\u003c')),
  'JSON lines with no time': wrapped((text) => JSON.stringify({ log: `${text}\n`, stream: 'stderr' })),
  Filebeat: wrapped((message, time) => JSON.stringify({ '@timestamp': iso(time), log: { offset: 1 }, message })),
  Log4Json: log4Json,
  'Log4Json as it writes, on one line': [log4Json.join('')],
  'Log4Json in Docker': log4Json.map((text) => docker(text, 0)),
  'Log4Json, cut short': [...log4Json, log4Json[0].slice(0, 50)],
  'Log4Json with text after each record': log4Json.map((text, index) => text + [',', ' \u0000junk'][index % 2]),
  Logstash: laidOut(({ name, time, level, message, stack }) => ({
    '@timestamp': iso(time),
    message,
    logger_name: name,
    level,
    stack_trace: stack?.join('\n'),
  })),
  'Log4j 2': laidOut(({ name, time, level, message, stack }) => ({
    instant: { epochSecond: Math.floor(time / 1000), nanoOfSecond: (time % 1000) * 1e6 },
    level,
    loggerName: name,
    message,
    thrown: stack?.join('\n'),
  })),
};

describe.each(Object.entries(FORMS))('%s', (_, lines) => {
  const file = save(lines.join('\n'));

  test('is replayed to the millisecond, with its stack traces', async () => {
    const { complete, timeInState, findings } = await replay([file]);
    expect(complete).toBe(true);
    expect(timeInState.find(({ state }) => state === 'ACCEPTED')).toMatchObject({ totalMs: 8250 });
    expect(findings).toMatchObject([{ kind: 'invalid-event', machine: 'app-attempt', event: 'EXPIRE' }]);
  });

  test('is simulated as the plain log is', async () => {
    const plain = await simulated([save(wrapped((text) => text).join('\n'))], { nodes: undefined });
    expect(plain.byId[appId(1)]).toMatchObject({ name: 'a, "b" = c', user: 'ann', recordedWaitMs: 3875 });
    expect(await simulated([file], { nodes: undefined })).toEqual(plain);
  });
});

test("a finding has the number of the file's line, though a record holds several", async () => {
  const twice = [log4Json.at(-1), '', log4Json.at(-1)];
  expect((await replay([save(twice.join('\n'))])).findings.map((finding) => finding.line)).toEqual([1, 3]);
});

test('a time in a message is not taken for that of the line', async () => {
  const [first, last] = walk('app', appId(1), 'NEW', 0, 'ACCEPTED', 8, 'RUNNING');
  const quoting = '2024-03-01 10:00:04 INFO Server: 2020-01-01 00:00:00,000 is when the token was made';
  const { timeInState } = await replay([save([first, quoting, last].join('\n'))]);
  expect(timeInState).toMatchObject([{ state: 'ACCEPTED', totalMs: 8000 }]);
});
