import { expect, test } from 'vitest';
import { explore, exploreRandom, faults, follow, runTrace, withFault } from '../../src/api/testing.ts';
import { machines } from '../../src/machines/charts.ts';

test('the shipped actors hold on a few generated scenarios, and one seed always gives the same result', () => {
  const result = exploreRandom({ seed: 11, maxScenarios: 2 });
  expect(result).toMatchObject({ verdict: 'sampled', complete: false, violation: null, module: null, scenarios: 2 });
  expect(exploreRandom({ seed: 11, maxScenarios: 2 })).toEqual(result);
  const { transitions, handlers } = result.unreached;
  expect(transitions).toContain('rm-node: UNHEALTHY STATUS_UPDATE [isOutOfStep] → REBOOTED');
  expect(transitions).not.toContain('application: NEW INIT_APPLICATION → INITING');
  expect(handlers.length).toBeGreaterThan(0);
  expect(handlers).not.toContain('node-manager: START_CONTAINER');
});

test('a fault is found without its scenario, and shrunk to what it needs', () => {
  const { logic } = faults['YARN-293'];
  const { violation, found, module } = exploreRandom({ fault: { logic }, seed: 20, maxScenarios: 200 });
  expect(violation.invariant).toBe('nothing-outlives-its-container');
  expect([found.setup, ...Object.values(found.clients)].flat()).toHaveLength(1);
  expect(module).toMatch(/files: \['[^']+'\]/);
  expect(module).not.toContain('budgets');
  const faulty = withFault(found, { logic });
  expect(explore(faulty)).toMatchObject({ verdict: 'violated', triedFirst: true, violation });
  expect(runTrace(faulty, violation.trace).steps).toHaveLength(violation.trace.length);
  expect(follow(found, violation.trace).violation).toBeNull();
});

test.each([
  [{ fault: { logic: { ap: machines.get('app') } } }, 'replaces "ap", which is no kind of actor'],
  [{ fault: 'YARN-1' }, 'There is no fault YARN-1'],
  [{ fault: 7 }, 'This is no fault'],
  [{ seconds: 1 }, 'no use for "seconds"'],
  [{ maxSeconds: 0 }, '"maxSeconds" must be'],
])('%# bad options are refused', (options, message) => {
  expect(() => exploreRandom(options)).toThrow(message);
});
