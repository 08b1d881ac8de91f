// Stryker counts a mutant as killed only if a test fails, and not if a test's file fails to load.
import { expect, test } from 'vitest';

test.each([
  ['amrm-client', () => import('../../src/actors/master/amrm-client.ts').then(({ amrmClient }) => amrmClient())],
  ['job-master', () => import('../../src/actors/master/job-master.ts').then(({ jobMaster }) => jobMaster)],
  [
    'status-updater',
    () => import('../../src/actors/node-manager/status-updater.ts').then(({ statusUpdater }) => statusUpdater),
  ],
])('the service of %s provides all that its chart names', async (id, load) => {
  expect((await load()).definition.chart.id).toBe(id);
});
