// What the soak does to a cluster while its jobs run. Each draws all its choices before it first waits.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { APPS } from './jobs.js';
import { NODES, unlessReset } from './served.js';

export function faultsFor({ served, random, pick }) {
  const { rest, request } = served;
  const inject = (path) => rest('POST', `/yarnlet/v1${path}`);

  async function anyApplication() {
    const draw = random(1e6);
    const { app = [] } = (await rest('GET', `${APPS}?states=ACCEPTED,RUNNING`)).apps;
    return app[draw % app.length]?.id;
  }

  async function anyContainer() {
    const id = await anyApplication();
    const { container = [] } = id ? await rest('GET', `/yarnlet/v1/apps/${id}/containers`) : {};
    return container.findLast(({ containerState }) => containerState === 'RUNNING')?.containerId;
  }

  async function hangUpOn(path, afterMs) {
    const response = await request('GET', path, undefined, AbortSignal.timeout(afterMs));
    await response.arrayBuffer();
  }

  const unlessHungUp = (failure) => {
    if (!['TimeoutError', 'AbortError'].includes(failure.name)) unlessReset(failure);
  };

  return {
    loseNode: () => inject(`/nodes/${pick(NODES)}/lose?returns=true`),
    restartNode: () => inject(`/nodes/${pick(NODES)}/restart`),
    restartNodeKeepingWork: () => inject(`/nodes/${pick(NODES)}/restart?keepWork=true`),
    restartResourceManager: () => inject(`/resource-manager/restart?downMs=${random(2) * random(500)}`),
    failover: () => inject('/resource-manager/failover'),
    async sickenNode() {
      const [node, forMs] = [pick(NODES), random(2000)];
      await inject(`/nodes/${node}/unhealthy`);
      await sleep(forMs);
      await inject(`/nodes/${node}/healthy`);
    },
    failDownload: () => inject(`/downloads/fail?url=${pick(['txt', 'tgz', 'zip'])}`),
    async preemptContainer() {
      const id = await anyContainer();
      if (id) await inject(`/containers/${id}/preempt`);
    },
    async killApplication() {
      const id = await anyApplication();
      if (id) await rest('PUT', `${APPS}/${id}/state`, { state: 'KILLED' });
    },
    cutRpcCall: async () => pick(served.relays).cutNext(),
    dropEventStream: () => hangUpOn('/yarnlet/v1/events', 1 + random(400)).catch(unlessHungUp),
    async dropLogRead() {
      const afterMs = 1 + random(8);
      const id = await anyContainer();
      if (id) await hangUpOn(`/ws/v1/cluster/containers/${id}/logs/stdout`, afterMs).catch(unlessHungUp);
    },
    async dropSubmission() {
      const { hostname, port, host } = new URL(served.url);
      const socket = connect({ host: hostname, port }).on('error', () => {});
      const head = `POST ${APPS} HTTP/1.1\r\nHost: ${host}\r\nAuthorization: Bearer ${served.token}\r\n`;
      socket.write(`${head}Content-Length: 999\r\n\r\n{"am-container-spec":`);
      await once(socket, 'connect');
      await sleep(50);
      socket.resetAndDestroy();
    },
  };
}
