// What `status`, `logs` and `kill` make of a shared cluster. The answers are those that Hadoop gives.

import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { commands } from '../../dist/cli/commands.js';
import { applicationNamed } from '../../dist/client/names.js';
import { rpcClient } from '../../dist/client/rpc/client.js';
import { readSettings } from '../../dist/client/rpc/settings.js';
import { applicationIdFromWire, applicationIdToWire } from '../../dist/hadoop/wire/convert/ids.js';
import { tempDir } from '../host/support.js';
import { intercept } from './support.js';

const running = {
  state: 'RUNNING',
  queue: 'root.a',
  usage: { usedContainers: 1, used: { memory: 1024, amounts: [] } },
};

/** A cluster with these applications, by id. Ann is the caller. */
function clusterWith(applications) {
  const reports = Object.entries(applications).map(([id, report], startTime) => ({
    ...{ ...running, user: 'ann', startTime, id: applicationIdToWire(id) },
    ...report,
  }));
  const find = (id) => reports.find((report) => applicationIdFromWire(report.id) === applicationIdFromWire(id));
  const killed = [];
  intercept({
    getApplications: ({ scope }) => ({ reports: reports.filter(({ user }) => scope !== 'OWN' || user === 'ann') }),
    getApplicationReport: ({ id }) => ({ report: find(id) }),
    getClusterNodes: () => ({ reports: [] }),
    getQueueInfo: () => ({ queue: { name: 'root', children: [], partitions: [] } }),
    forceKillApplication({ id }) {
      killed.push(applicationIdFromWire(id));
      find(id).state = 'KILLED';
      return { done: true };
    },
  });
  const confDir = tempDir();
  const address = '<name>yarn.resourcemanager.address</name><value>127.0.0.1:1</value>';
  writeFileSync(`${confDir}/yarn-site.xml`, `<configuration><property>${address}</property></configuration>`);
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  async function yarnlet(name, ...args) {
    const command = new Command(name).exitOverride();
    (await commands[name]()).define(command);
    await command.parseAsync(['--connect', confDir, ...args], { from: 'user' });
    return log.mock.lastCall[0];
  }
  return { yarnlet, killed, confDir };
}

describe('a short name', () => {
  test.each(['kill', 'status', 'logs'])('that fits two applications is refused by %s', async (name) => {
    const { yarnlet, killed } = clusterWith({ application_1_0003: {}, application_2_0003: { user: 'bob' } });
    await expect(yarnlet(name, '3')).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(/application_1_0003.*ann.*application_2_0003.*bob/s),
    });
    expect(killed).toEqual([]);
  });

  test('is refused if the application that a later ResourceManager gave it has been forgotten', async () => {
    const { yarnlet, killed } = clusterWith({ application_1_0003: {}, application_2_0004: {} });
    await expect(yarnlet('kill', '3')).rejects.toThrow(/application_1_0003.*application_2_0003/s);
    expect(killed).toEqual([]);
  });

  test('may fit an application from before a failover, if it fits no other', async () => {
    const { yarnlet } = clusterWith({ application_1_0003: {}, application_2_0002: {} });
    expect(await yarnlet('kill', '3')).toBe('Killed application_1_0003');
  });

  test("shows another user's application, and only its whole id kills it", async () => {
    const { yarnlet, killed } = clusterWith({ application_1_0002: {}, application_1_0003: { user: 'bob' } });
    expect(await yarnlet('status', '3')).toContain('application_1_0003');
    await expect(yarnlet('kill', '2', '3')).rejects.toThrow(/application_1_0003.*bob/);
    expect(killed).toEqual([]);
    expect(await yarnlet('kill', 'application_1_0003')).toBe('Killed application_1_0003');
  });

  test("that is left out means the caller's own latest application", async () => {
    const { confDir } = clusterWith({ application_1_0002: {}, application_1_0003: { user: 'bob' } });
    expect(await applicationNamed(rpcClient(await readSettings(confDir)))).toMatchObject({ id: 'application_1_0002' });
  });
});

describe('what Hadoop does not tell', () => {
  // An application that the caller may not view.
  const hidden = { user: 'bob', diagnostics: 'N/A', usage: { usedContainers: -1, used: { memory: -1 } } };

  test('is not shown as 0', async () => {
    const { yarnlet } = clusterWith({ application_1_0001: { ...hidden, queue: 'root' } });
    const status = await yarnlet('status');
    expect(status).toMatch(/^root +RUNNING +1 +\? +\?$/m);
    expect(status).toMatch(/^application_1_0001 +bob +root +RUNNING +\? +\? /m);
  });
});
