import { describe, expect, test } from 'vitest';
import { rmContainer } from '../../src/machines/rm-container.ts';
import { drive, testChart } from './drive.js';
import { APP, ATTEMPT, C1, event, grant, to } from './fixtures.js';

const container = { ...grant(C1), locality: 'NODE_LOCAL' };
const completion = { id: C1, exitStatus: -102, diagnostics: 'Over.' };
const ATTEMPT_ADDRESS = `rm/apps/${APP}/${ATTEMPT}`;

const RESERVED = event('RESERVED');
const START = event('START', { locality: 'NODE_LOCAL' });
const ACQUIRED = event('ACQUIRED');
const LAUNCHED = event('LAUNCHED');
const ends = (type) => event(type, { completion });

const stopOnNode = to('rm/nodes/node1', 'CLEANUP_CONTAINER', { containerId: C1 });
const finishedForService = (more) =>
  to('rm/am-service', 'CONTAINER_FINISHED', { applicationId: APP, completion, ...more });
const finishedForAttempt = to(ATTEMPT_ADDRESS, 'CONTAINER_FINISHED', { completion });

testChart(rmContainer, 'rm-container', ['COMPLETED', 'EXPIRED', 'RELEASED', 'KILLED']);

describe.each([
  {
    owner: 'a task',
    master: false,
    offer: [],
    handover: [],
    // The AM service acknowledges to the node, once the ApplicationMaster has heard.
    completed: [finishedForService({ reportedBy: 'node1' })],
    ended: finishedForService(),
    neverCollected: to('rm/scheduler', 'ASK_UNMET'),
  },
  {
    owner: 'an ApplicationMaster',
    master: true,
    offer: [to(ATTEMPT_ADDRESS, 'CONTAINER_ALLOCATED')],
    handover: [to(ATTEMPT_ADDRESS, 'CONTAINER_ACQUIRED', { container })],
    completed: [finishedForAttempt, to('rm/nodes/node1', 'FINISHED_CONTAINERS_PULLED_BY_AM', { containerIds: [C1] })],
    ended: finishedForAttempt,
    neverCollected: finishedForAttempt,
  },
])('the container of $owner', ({ master, offer, handover, completed, ended, neverCollected }) => {
  const fresh = () => drive(rmContainer, { container, master });
  const acquired = () => fresh().after(START, ACQUIRED);

  test('is allocated, collected, run and completed', () => {
    fresh()
      .takes(START, 'ALLOCATED', ...offer)
      .takes(ACQUIRED, 'ACQUIRED', ...handover)
      .takes(LAUNCHED, 'RUNNING')
      .takes(ends('FINISHED'), 'COMPLETED', ...completed);
  });

  test('can complete before it was ever reported running', () => {
    acquired().takes(ends('FINISHED'), 'COMPLETED', ...completed);
  });

  test('can be reserved first, and takes the locality of its final placement', () => {
    const { context } = fresh()
      .takes(RESERVED, 'RESERVED')
      .ignores(RESERVED)
      .takes({ ...START, locality: 'OFF_SWITCH' }, 'ALLOCATED', ...offer);
    expect(context.container).toEqual({ ...container, locality: 'OFF_SWITCH' });
  });

  test('ends with no word to anyone while it is only reserved', () => {
    fresh().after(RESERVED).takes(ends('RELEASED'), 'RELEASED');
    fresh().after(RESERVED).takes(ends('KILL'), 'KILLED');
  });

  test('leaves nobody waiting if it is killed before it is collected', () => {
    fresh().after(START).takes(ends('KILL'), 'KILLED', neverCollected);
  });

  test.each([
    ['RELEASED', 'RELEASED'],
    ['EXPIRE', 'EXPIRED'],
    ['KILL', 'KILLED'],
  ])('on %s before its launch is stopped on its node, in case it has just started', (type, state) => {
    acquired().takes(ends(type), state, stopOnNode, ended);
  });

  test.each([
    ['RELEASED', 'RELEASED'],
    ['KILL', 'KILLED'],
  ])('on %s while it runs keeps its room on the node', (type, state) => {
    acquired().after(LAUNCHED).takes(ends(type), state, to('rm/scheduler', 'SPACE_STILL_OCCUPIED'), stopOnNode, ended);
  });

  test('cannot run before it is collected, nor expire once it runs', () => {
    fresh().after(START).refuses(LAUNCHED, START).after(ACQUIRED, LAUNCHED).refuses(ends('EXPIRE'), ACQUIRED);
  });
});

test('one that an earlier ResourceManager granted is taken up as running, or handed to its attempt', () => {
  const fresh = () => drive(rmContainer, { container, master: true });
  fresh().takes(event('RECOVER'), 'RUNNING');
  fresh().takes(ACQUIRED, 'ACQUIRED', to(ATTEMPT_ADDRESS, 'CONTAINER_ACQUIRED', { container }));
});

test.each([
  ['ACQUIRED', []],
  ['RUNNING', [LAUNCHED]],
])('it takes a new size in %s', (state, route) => {
  const size = { resource: { memory: 2048, vcores: 2 }, version: 1 };
  const { context } = drive(rmContainer, { container, master: false })
    .after(START, ACQUIRED, ...route)
    .takes(event('CHANGE_RESOURCE', size), state);
  expect(context.container).toEqual({ ...container, ...size });
});
