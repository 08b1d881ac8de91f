// Holds the seven charts to Hadoop's own state tables. Every difference is listed here with its reason.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { generateTests } from '../../src/api/testing.ts';

const { machines: tables } = JSON.parse(readFileSync('../shared/reference/yarn-transitions.json', 'utf8'));

/** What an owner gets in place of a message for a child that has gone. Hadoop's dispatchers drop such events. */
const OWNERS_EVENT = 'UNDELIVERED';

/** With no state store to wait for, an eventless transition leaves each saving state. */
const WITHOUT_STORE = 'always';

// `added` and `dropped` are changes of state. Events that leave the state as it is are not compared.
const CHARTS = {
  'localized-resource': { table: 'LocalizedResource' },
  container: {
    table: 'ContainerImpl',
    // One whose process outlived its NodeManager starts where it was. Hadoop takes it through its launch again.
    addedEvents: ['always'],
    added: ['NEW always → KILLING', 'NEW always → RUNNING'],
    // Containers are not upgraded or paused. Hadoop itself never enters the last of these.
    absentStates: [
      'REINITIALIZING',
      'REINITIALIZING_AWAITING_KILL',
      'PAUSING',
      'PAUSED',
      'RESUMING',
      'CONTAINER_RESOURCES_CLEANINGUP',
    ],
    dropped: [
      // A malformed URL fails as a download does.
      'NEW INIT_CONTAINER → LOCALIZATION_FAILED',
      // Containers do not outlive their NodeManager, and no upgrade is rolled back.
      'NEW INIT_CONTAINER → DONE',
      'RUNNING CONTAINER_EXITED_WITH_FAILURE → SCHEDULED',
      // A signal from outside is reported as a failure in the first place.
      'RUNNING CONTAINER_KILLED_ON_REQUEST → EXITED_WITH_FAILURE',
    ],
  },
  // Likewise one that has such containers.
  application: { table: 'ApplicationImpl', addedEvents: ['always'], added: ['NEW always → RUNNING'] },
  'rm-node': {
    table: 'RMNodeImpl',
    // Hadoop takes a retried registration for a reconnection.
    addedEvents: ['REGISTRATION_REPEATED'],
    added: [
      // The chart checks response ids itself, where Hadoop's tracker service does so and sends REBOOTING.
      'RUNNING STATUS_UPDATE → REBOOTED',
      'UNHEALTHY STATUS_UPDATE → REBOOTED',
      'DECOMMISSIONING STATUS_UPDATE → REBOOTED',
      // A node that is not in the scheduler has nothing to drain, and may leave at once.
      'NEW GRACEFUL_DECOMMISSION → DECOMMISSIONED',
      'NEW SHUTDOWN → SHUTDOWN',
      'UNHEALTHY GRACEFUL_DECOMMISSION → DECOMMISSIONED',
    ],
    dropped: [
      'UNHEALTHY GRACEFUL_DECOMMISSION → DECOMMISSIONING',
      // The heartbeat that follows a reconnection decides this.
      'DECOMMISSIONING RECONNECTED → DECOMMISSIONED',
    ],
  },
  'rm-container': {
    table: 'RMContainerImpl',
    dropped: [
      // A container leaves NEW in the step that creates it.
      'NEW KILL → KILLED',
      // One that has ended needs no rm-container to pass that on.
      'NEW RECOVER → COMPLETED',
      // The time to launch counts from its collection.
      'ALLOCATED EXPIRE → EXPIRED',
    ],
  },
  'app-attempt': {
    table: 'RMAppAttemptImpl',
    // Hadoop calls the scheduler to collect the ApplicationMaster's container. Here that is a message and its answer.
    // Its launcher's RPC proxy retries a launch, where the attempt here has a timer.
    addedEvents: [OWNERS_EVENT, WITHOUT_STORE, 'CONTAINER_ACQUIRED', 'LAUNCH_DUE'],
    added: [
      'SCHEDULED CONTAINER_ACQUIRED → ALLOCATED_SAVING',
      // In Hadoop nobody has a token to register with yet. A message to the AM service needs none.
      'SCHEDULED REGISTERED → FINAL_SAVING',
      'ALLOCATED_SAVING REGISTERED → FINAL_SAVING',
      // A recovered master that its node never had is launched, where Hadoop waits for it to expire.
      'LAUNCHED CONTAINER_ACQUIRED → ALLOCATED',
      'ALLOCATED LAUNCHED → FINAL_SAVING',
    ],
    dropped: [
      'SCHEDULED CONTAINER_ALLOCATED → ALLOCATED_SAVING',
      // The AM service refuses a registration until the attempt has left NEW.
      'NEW REGISTERED → FINAL_SAVING',
      // An attempt that had ended is recovered as a record, with no actor.
      ...['FINISHED', 'FAILED', 'KILLED'].map((state) => `NEW RECOVER → ${state}`),
    ],
  },
  app: {
    table: 'RMAppImpl',
    // Hadoop sets an application's queue and priority by calling it.
    addedEvents: [OWNERS_EVENT, WITHOUT_STORE, 'APP_UPDATED'],
    // Whoever hears that it was killed must find it so after a restart.
    added: ['NEW KILL → FINAL_SAVING'],
    dropped: [
      'NEW KILL → KILLED',
      // Only the scheduler rejects, and a recovered attempt that had ended is not replayed.
      'NEW APP_REJECTED → FINAL_SAVING',
      'NEW_SAVING APP_REJECTED → FINAL_SAVING',
      'ACCEPTED ATTEMPT_KILLED → FINAL_SAVING',
      'ACCEPTED ATTEMPT_FINISHED → FINAL_SAVING',
      // An attempt always says that it has unregistered before it finishes, an unmanaged one too.
      'RUNNING ATTEMPT_FINISHED → FINISHED',
      'KILLING ATTEMPT_FINISHED → FINISHED',
    ],
  },
};

const label = ({ from, event, to }) => `${from} ${event} → ${to}`;
const sorted = (items) => [...new Set(items)].sort();

describe.each(Object.entries(CHARTS))('%s', (name, differences) => {
  const { absentStates = [], addedEvents = [], added = [], dropped = [] } = differences;
  const table = tables[differences.table];
  const coverage = generateTests(name).coverage[name];
  const states = [...coverage.states.covered, ...coverage.states.missing];
  const ours = [...coverage.transitions.covered, ...coverage.transitions.missing].map((text) => {
    const words = text.split(' ');
    return { from: words[0], event: words[1], to: words.at(-1) };
  });
  const events = sorted(ours.map(({ event }) => event));
  const theirs = table.rows.flatMap((row) => [row.to].flat().map((to) => ({ ...row, to })));
  const agree = (our, their) => label(our) === label(their);
  const moves = (rows) => rows.filter(({ from, to }) => from !== to);

  test("has Hadoop's states", () => {
    expect(sorted([...states, ...absentStates])).toEqual(sorted(table.states));
    expect(states[0]).toBe(table.initial);
  });

  test("takes Hadoop's events", () => {
    expect(events.filter((event) => !table.events.includes(event))).toEqual(sorted(addedEvents));
  });

  test('changes state where Hadoop does', () => {
    const onlyOurs = moves(ours)
      .filter(({ from, event }) => !(from.endsWith('_SAVING') && event === WITHOUT_STORE))
      .filter((our) => !theirs.some((their) => agree(our, their)));
    const onlyTheirs = moves(theirs)
      .filter(({ from, event, to }) => states.includes(from) && events.includes(event) && !absentStates.includes(to))
      .filter((their) => !ours.some((our) => agree(our, their)));
    expect({ added: sorted(onlyOurs.map(label)), dropped: sorted(onlyTheirs.map(label)) }).toEqual({
      added: sorted(added),
      dropped: sorted(dropped),
    });
  });
});
