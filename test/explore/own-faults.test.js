import { describe, expect, test } from 'vitest';
import { app, launcher, rmContainer, statusUpdater, statusUpdaterChart } from '../../src/api/machines.ts';
import {
  alterService,
  alterState,
  alterTransition,
  chartMutants,
  explore,
  ignore,
  logicFor,
  scenarios,
  withFault,
} from '../../src/api/testing.ts';
import { machines } from '../../src/machines/charts.ts';

const broken = (name, fault) => explore(withFault(scenarios[name], fault)).violation?.invariant;

describe('a fault needs only its wiring', () => {
  test('a route', () => {
    const route = (envelope) => (envelope.message.type === 'RESOURCE_LOCALIZED' ? [] : [envelope]);
    expect(broken('yarn-547', { route })).toBe('waiters-are-told');
  });

  test('a chart that its owner steps', () => {
    const chart = alterTransition(rmContainer, 'ALLOCATED', 'KILL', { target: 'KILLED' });
    expect(broken('yarn-1408', { logic: logicFor(chart) })).toBe('requests-are-not-lost');
  });

  test('a chart that runs in a service', () => {
    const chart = alterTransition(statusUpdaterChart, 'IDLE', 'RESTART', undefined);
    expect(broken('yarn-5197', { logic: logicFor(chart) })).toBe('no-invalid-events');
  });

  test("a service's handler", () => {
    const deaf = alterService(launcher, () => ({ on: { PROCESS_STARTED: ignore } }));
    expect(broken('yarn-906', { logic: { launcher: deaf } })).toBe('no-invalid-events');
    expect(broken('yarn-906', { logic: { launcher: alterService(launcher, () => ({})) } })).toBeUndefined();
  });
});

test.each([
  [() => alterTransition(app, 'DYING', 'KILL', []), 'app has no state DYING. It has: NEW,'],
  [() => alterTransition(app, 'KILLING', 'KIL', []), 'app has no event KIL.'],
  [() => alterTransition(app, 'KILLING', 'KILL', ['forget']), 'app has no action forget.'],
  [() => alterState(app, '', (root) => ({ ...root, on: { KILL: { guard: 'isLate' } } })), 'app has no guard isLate.'],
  [() => alterService(launcher, () => ({ on: { LAUNCH: ignore } })), '"on" has no LAUNCH.'],
  [() => alterService(statusUpdater, () => ({ on: {} })), 'no part on. It has: actions, chart.'],
  [() => alterService(app, () => ({})), 'alterService takes a service'],
  [() => broken('yarn-906', {}), 'it needs "logic" or "route"'],
  [() => broken('yarn-906', { logic: { app: 1 } }), '"logic.app" is no xstate machine'],
  [() => broken('yarn-906', { logic: { 'rm-container': rmContainer } }), 'use logic: logicFor(chart)'],
])('a change that would change nothing is refused: %#', (change, message) => {
  expect(change).toThrow(message);
});

test("a chart's mutants each lack one thing, or have one guard reversed", () => {
  const mutants = chartMutants(machines.get('localized-resource'));
  expect(
    mutants.filter(({ state, event }) => state === 'LOCALIZED' && event !== 'entry').map(({ name }) => name),
  ).toEqual(
    [
      'REQUEST: drop the transition',
      'REQUEST: drop addHolder',
      'REQUEST: drop tellRequester',
      'RELEASE [isHolder]: drop the transition',
      'RELEASE [isHolder]: drop dropHolder',
      'RELEASE [isHolder]: flip the guard',
      'RELEASE: drop the transition',
    ].map((name) => `localized-resource: LOCALIZED ${name}`),
  );
  const { chart } = mutants.find(({ name }) => name.endsWith('LOCALIZED RELEASE [isHolder]: flip the guard'));
  expect(broken('yarn-293', { logic: logicFor(chart) })).toBe('nothing-outlives-its-container');
  for (const original of machines.values()) {
    const names = chartMutants(original).map(({ name }) => name);
    expect(new Set(names).size).toBe(names.length);
  }
});
