import { describe, expect, test } from 'vitest';
import { bugStory, bugStoryText } from '../../src/cli/bug-story.ts';
import { withFault } from '../../src/faults/fault.ts';
import { faults, scenarios } from '../../src/faults/index.ts';
import { explore, runTrace } from '../../src/hosts/explore/explore.ts';

const { 'cluster-chaos': chaos, ...searchable } = scenarios;

const named = (prefix) => Object.keys(searchable).filter((name) => name.startsWith(prefix));

// A count that moves unexpectedly means that orders were lost, or that equal states now look different.
test.each([...named('yarn-'), 'restart-submit'])(
  '%s holds in every order, and has as many states as before',
  (name) => {
    const result = explore(scenarios[name], { reduce: false });
    expect(result).toMatchObject({ verdict: 'proved', complete: true, violation: null });
    expect(result.states).toMatchSnapshot();
  },
);

const hasPrompt = (name) => scenarios[name].prompt !== undefined;

test.each(named('cluster-').filter((name) => !hasPrompt(name)))('%s holds in every order', (name) => {
  expect(explore(scenarios[name])).toMatchObject({ verdict: 'proved', complete: true, reduced: true });
});

test.each([...named('cluster-').filter(hasPrompt), 'restart-managed', 'restart-unmanaged', 'restart-kill'])(
  '%s holds in every order that it allows',
  (name) => {
    expect(explore(scenarios[name])).toMatchObject({ verdict: 'narrowed', complete: false, violation: null });
  },
);

test('cluster-chaos holds on random walks', () => {
  expect(explore(chaos, { walks: 100 })).toMatchObject({ verdict: 'sampled', violation: null });
});

test.each([
  ['YARN-539', 'no-dead-cache-entries', /learns that download 1 failed/],
  ['YARN-539-COUNTER', 'held-files-stay', /container 1 releases its files/],
  ['YARN-5767', 'eviction-is-lru', /learns that download 3 is on disk/],
  ['YARN-9432', 'reservations-are-given-up', /serves the allocate call/],
  ['YARN-4862', 'completion-queued-once', /heartbeat reaches the RM \(ended container 1\)/],
  ['YARN-5290', 'node-never-overcommits', /serves the allocate call/],
  ['YARN-779', 'no-grant-from-stale-ask-row', /granted container 1/],
  ['YARN-547', 'one-download-per-entry', /container 2 asks node1's cache/],
  ['YARN-293', 'nothing-outlives-its-container', /is given download 1/],
  ['YARN-906', 'killed-containers-end', /get rid of container 2/],
  ['YARN-876', 'capacity-is-sum-of-nodes', /registered again/],
  ['YARN-744', 'allocate-takes-effect-once', /calls allocate/],
  ['YARN-1408', 'requests-are-not-lost', /container 1 is preempted/],
  ['YARN-2359', 'attempts-end-with-their-master', /container 1 is over/],
  ['YARN-5197', 'running-containers-are-reported', /heartbeat reaches the RM/],
  ['YARN-3896', 'faithful-nodes-stay', /node1 registers/],
  ['YARN-2249', 'released-containers-stop', /serves the allocate call/],
  ['YARN-1885', 'ended-applications-leave-nodes', /heartbeat reaches the RM/],
])('%s breaks %s, and the same choices without it do not', async (id, invariant, firstDifference) => {
  const story = bugStory(faults[id]);
  const { broken, fixed, partAt } = story.parts[0].comparison;
  expect([broken.violation.invariant, faults[id].breaks]).toEqual([invariant, invariant]);
  expect(fixed.violation).toBeNull();
  for (const { comparison, chapter } of story.parts) {
    expect(chapter.partAt).toBeLessThanOrEqual(comparison.broken.trace.length);
    expect(chapter.sides[0].steps[0]).not.toEqual(chapter.sides[1].steps[0]);
  }
  expect(broken.story[partAt - 1].text).toMatch(firstDifference);
  await expect(`${bugStoryText(story, 120)}\n`).toMatchFileSnapshot(`stories/${id.toLowerCase()}.txt`);
});

test("YARN-539 goes on to its report's race, in which the late release is where the two fixes part", () => {
  const { broken, fixed, partAt } = bugStory(faults['YARN-539']).parts[1].comparison;
  const atCache = ({ trace }) =>
    trace
      .filter(({ to }) => to.endsWith('/tracker'))
      .map(({ message: { type, holder } }) => (holder ? `${type} ${holder.at(-1)}` : type));
  const race = ['REQUEST 1', 'REQUEST 2', 'LOCALIZATION_FAILED', 'RELEASE 1', 'REQUEST 3', 'RELEASE 2', 'LOCALIZED'];
  expect(atCache(broken)).toEqual([...race, 'CACHE_CLEANUP']);
  expect(atCache(fixed)).toEqual([...race, 'CACHE_CLEANUP', 'RELEASE 3']);
  expect([broken.violation.invariant, fixed.violation]).toEqual(['held-files-stay', null]);
  for (const { story } of [broken, fixed]) {
    const late = story.filter(({ marks }) => marks?.some(({ name }) => name === 'late release'));
    expect(late).toMatchObject([{ number: partAt, text: 'container 2 releases its files' }]);
  }
  const { entries } = runTrace(fixed.scenario, fixed.trace).system.snapshot('nm/node1/tracker').context;
  expect(entries).toMatchObject([{ state: 'LOCALIZED', holders: [] }]);
});

describe('an invariant that no shipped fault reaches first can still break', () => {
  const broken = (scenario) => explore(scenario).violation?.invariant;
  const losing = (name, type) => {
    const route = (envelope) => (envelope.message.type === type ? [] : [envelope]);
    return { ...scenarios[name], wiring: { ...scenarios[name].wiring, route } };
  };

  test.each([
    ['space-not-reused-early', 'YARN-5290'],
    ['no-excess-reservation', 'YARN-9432'],
  ])('%s', (invariant, id) => {
    expect(broken(withFault({ ...faults[id].scenario }, faults[id]))).toBe(invariant);
  });

  test('ask-rows-match-requests', () => {
    const { scenario, breaks } = faults['YARN-779'];
    expect(broken(withFault(scenario, { ...faults['YARN-779'], outruns: [breaks] }))).toBe('ask-rows-match-requests');
  });

  test.each([
    ['unwanted-containers-stop', 'yarn-5290', 'CLEANUP_CONTAINER'],
    ['ended-applications-are-forgotten', 'cluster-kill', 'APP_REMOVED'],
    ['ended-applications-leave-nodes', 'cluster-lost-heartbeat', 'CLEANUP_APP'],
    ['completions-are-forgotten', 'yarn-4862', 'FINISHED_CONTAINERS_PULLED_BY_AM'],
    ['waiters-are-told', 'yarn-547', 'RESOURCE_LOCALIZED'],
    ['jobs-end', 'cluster-lost-heartbeat', 'CONTAINERS_COMPLETED'],
  ])('%s', (invariant, name, lost) => {
    const scenario = losing(name, lost);
    const invariants = scenario.invariants.filter((each) => each.name === invariant);
    expect(broken({ ...scenario, invariants })).toBe(invariant);
  });
});
