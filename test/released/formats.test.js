// What users stored with a release opens whole. `record.js` had that release write it.

import { chmodSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createActor } from 'xstate';
import { openCache } from '../../src/api/cache.ts';
import { createCluster, serveCluster } from '../../src/api/index.ts';
import * as machines from '../../src/api/machines.ts';
import { RunningActor } from '../../src/runtime/running-actor.ts';
import { serviceAt } from '../../src/runtime/view.ts';
import { tempDir } from '../host/support.js';
import { APPLICATIONS, advance, idleHost } from './jobs.js';

function directoryOf(entries) {
  const root = tempDir();
  for (const { path, text } of entries) {
    if (text === undefined) mkdirSync(join(root, path));
    else writeFileSync(join(root, path), text);
  }
  for (const { path, mode, mtimeMs } of entries) {
    utimesSync(join(root, path), mtimeMs / 1000, mtimeMs / 1000);
    chmodSync(join(root, path), mode);
  }
  return root;
}

describe.each(['5c6602e'])('written by %s', (release) => {
  const stored = JSON.parse(brotliDecompressSync(readFileSync(new URL(`${release}.json.br`, import.meta.url))));

  test('a System, saved at any step of two jobs, finishes them', () => {
    expect(stored.systems.length).toBeGreaterThan(200);
    for (const [step, saved] of stored.systems.entries()) {
      const wrong = [];
      const system = new machines.System(machines.wiring, { ...idleHost, report: (event) => wrong.push(event) });
      system.resume(saved);
      while (advance(system));
      const { history } = serviceAt(system, machines.rm.apps);
      const ends = APPLICATIONS.map((id) => history.get(id)?.finalStatus);
      const breaches = machines.findBreaches(system, machines.invariants, 'always');
      expect({ ends, wrong, breaches }, `step ${step}`).toEqual({
        ends: ['SUCCEEDED', 'SUCCEEDED'],
        wrong: [],
        breaches: [],
      });
    }
  });

  test.each(Object.entries(stored.charts))('a persisted %s carries on, under xstate and in a System', (name, steps) => {
    const chart = Reflect.get(machines, name);
    expect(steps.length).toBeGreaterThan(5);
    for (const { snapshot, event, state } of steps) {
      const interpreted = createActor(chart, { snapshot }).start();
      const tabulated = new RunningActor('chart', chart.id, chart, { saved: snapshot });
      const { value, context } = snapshot;
      for (const restored of [interpreted.getSnapshot(), tabulated.snapshot])
        expect(restored).toMatchObject({ value, context });
      interpreted.send({ now: 0, ...event });
      const states = [interpreted.getSnapshot().value, tabulated.step('test', event, 0).snapshot.value];
      expect(states, `${event.type} in ${value}`).toEqual([state, state]);
    }
  });

  test('a persisted AMRM client carries on under xstate, with its requests', () => {
    const clients = stored.systems.flatMap(({ actors }) => actors.filter(({ kind }) => kind === 'amrm-client'));
    const states = new Set();
    for (const { snapshot } of clients) {
      const actor = createActor(machines.amrmClient(), { snapshot }).start();
      const { value, context } = actor.getSnapshot();
      states.add(`${snapshot.state.phase} ${value}`);
      const { phase, callWanted, ...before } = snapshot.state;
      expect({ ...context, ...actor.getPersistedSnapshot().state }).toMatchObject(before);
      actor.send({ type: 'UNREGISTER', outcome: { finalStatus: 'KILLED', diagnostics: '' } });
      expect(actor.getSnapshot().value).toBe(phase === 'registering' ? 'REGISTERING' : 'UNREGISTERING');
    }
    expect([...states].sort()).toEqual([
      'allocating ALLOCATING',
      'allocating IDLE',
      'registering REGISTERING',
      'unregistering UNREGISTERING',
    ]);
  });

  test('a cache gives its file and its archive with no download', async () => {
    const { origin, entries } = stored.cache;
    const fetch = vi.fn();
    const cache = await openCache({ dir: directoryOf(entries), fetch });
    onTestFinished(() => cache.close());
    const maxAge = Number.POSITIVE_INFINITY;
    const file = await cache.acquire({ url: `${origin}/file`, maxAge });
    const tree = await cache.acquire({ url: `${origin}/tree.tar`, unpack: true, maxAge });
    expect([file.path, `${tree.path}/lib/a`].map((path) => readFileSync(path, 'utf8'))).toEqual([
      'downloaded',
      'unpacked',
    ]);
    expect(fetch).not.toHaveBeenCalled();
  });

  test('a state directory can be served, and its logs read', async () => {
    const { entries } = stored.state;
    const { url, token, stop } = await serveCluster({ stateDir: directoryOf(entries) });
    onTestFinished(stop);
    const [, application, container] = entries.find(({ path }) => path.endsWith('/stdout')).path.split('/');
    const get = (path) => fetch(`${url}${path}?token=${token}`).then((response) => response.text());
    expect(await get(`/yarnlet/v1/apps/${application}/logs`)).toContain(container);
    expect(await get(`/ws/v1/cluster/containers/${container}/logs/stdout`)).toBe('downloadedunpacked');
  });

  test('a state directory runs its job again with no download, and keeps its logs', async () => {
    const { job, entries } = stored.state;
    const stateDir = directoryOf(entries);
    const cluster = await createCluster({ stateDir });
    onTestFinished(() => cluster.stop());
    // The server of the recording is long gone, and its port may be anyone's.
    const connect = vi.spyOn(Socket.prototype, 'connect').mockImplementation(() => {
      throw new Error('It tried to download.');
    });
    onTestFinished(() => connect.mockRestore());
    const { finalStatus, diagnostics, containers } = await cluster.submit(job);
    expect([finalStatus, diagnostics]).toEqual(['SUCCEEDED', '']);
    const earlier = entries.find(({ path }) => path.endsWith('/stdout')).path;
    const logs = [join(stateDir, earlier), join(containers[0].logDir, 'stdout')];
    expect(logs.map((path) => readFileSync(path, 'utf8'))).toEqual(['downloadedunpacked', 'downloadedunpacked']);
  });
});
