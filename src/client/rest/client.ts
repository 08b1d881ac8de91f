// The transport to the REST interface that `yarnlet up` serves.
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { codeOf, parseJson, reasonOf } from '../../cache/disk/files.ts';
import * as wire from '../../hadoop/wire/rest.ts';
import type { ApplicationSummary, LeafSummary } from '../../records/summaries.ts';
import type { WaitingReason } from '../../records/waiting.ts';
import { ClusterError, InputError } from '../../runtime/errors.ts';
import type { ClusterClient } from '../cluster-client.ts';
import { request } from '../http.ts';
import type { RunningCluster } from './running-cluster.ts';

const { HADOOP_ROOT, OWN_ROOT } = wire;
const TIMEOUT_MS = 30_000;
const KILL_POLL_MS = 20;
const RETRY_MS = 100;
/** How long a ResourceManager may be down: before it has ever answered, and after. */
const [FIRST_WAIT_MS, LATER_WAIT_MS] = [5000, 60_000];

/** What is given for an ApplicationMaster that has no pages. */
const STAND_IN = /(\/(proxy|cluster\/app)\/application_\w+\/?|\/N\/A)$/;

function summaryOf(app: wire.AppInfo): ApplicationSummary {
  const { id, name, user, queue, state, finalStatus, diagnostics, elapsedTime: elapsedMs } = app;
  // Both are -1 once it has left the scheduler, which may be well after its ApplicationMaster has unregistered.
  const [containers, memory] = [Math.max(0, app.runningContainers), Math.max(0, app.allocatedMB)];
  const over = app.finishedTime > 0 && containers === 0;
  const trackingUrl = STAND_IN.test(app.trackingUrl ?? '') ? undefined : app.trackingUrl;
  return { id, name, user, queue, state, finalStatus, diagnostics, containers, memory, elapsedMs, over, trackingUrl };
}

const leavesOf = (queue: wire.QueueInfo): LeafSummary[] =>
  queue.queues?.queue.flatMap(leavesOf) ?? [
    {
      path: queue.queuePath,
      state: queue.state,
      applications: queue.numApplications,
      usedMemory: queue.resourcesUsed.memory,
      guaranteedMemory: queue.minEffectiveCapacity.memory,
    },
  ];

function fairLeavesOf(queue: wire.FairQueueInfo): LeafSummary[] {
  const { queueName: path, numActiveApps, numPendingApps = 0, usedResources, steadyFairResources } = queue;
  if (numActiveApps === undefined) return queue.childQueues?.queue.flatMap(fairLeavesOf) ?? [];
  const applications = numActiveApps + numPendingApps;
  return [
    {
      path,
      state: 'RUNNING',
      applications,
      usedMemory: usedResources.memory,
      guaranteedMemory: steadyFairResources.memory,
    },
  ];
}

export function restClient({ url, token }: RunningCluster): ClusterClient {
  let waitMs = FIRST_WAIT_MS;

  /** Undefined if the cluster is there, but its ResourceManager is down. */
  async function sendOnce(path: string, call: Parameters<typeof request>[2]): Promise<IncomingMessage | undefined> {
    try {
      // A log's reader may pause for as long as it likes.
      const response = (await request({ token, timeoutMs: TIMEOUT_MS }, new URL(path, url), call)).setTimeout(0);
      return response.statusCode === 503 ? void response.resume() : response;
    } catch (failure) {
      const cause = (failure as Error).cause ?? failure;
      if (codeOf(cause) === 'ECONNRESET') return undefined;
      throw new InputError(`Cannot reach the cluster at ${url}: ${reasonOf(cause)}.`);
    }
  }

  async function send(method: string, path: string, headers = {}, body?: object): Promise<IncomingMessage> {
    for (const deadline = performance.now() + waitMs; performance.now() < deadline; await setTimeout(RETRY_MS)) {
      const response = await sendOnce(path, { method, headers, body: JSON.stringify(body) });
      if (!response) continue;
      waitMs = LATER_WAIT_MS;
      return response;
    }
    throw new ClusterError(`The cluster at ${url} has had no active ResourceManager for ${waitMs / 1000} s.`);
  }

  async function jsonOf<Body>(response: IncomingMessage): Promise<Body> {
    const body = parseJson<Body & wire.ErrorAnswer>(await text(response));
    if (body && !body.RemoteException) return body;
    if (response.statusCode === 401) throw new InputError(`The cluster at ${url} does not take this token.`);
    const unknown = response.statusCode === 404 && /with id:? '?([^' ]+)/.exec(body?.RemoteException?.message ?? '');
    if (unknown) throw new InputError(`The cluster knows no ${unknown[1]}.`);
    throw new InputError(body?.RemoteException?.message ?? `${url} does not answer as a cluster does.`);
  }

  const get = async <Body>(path: string): Promise<Body> => jsonOf<Body>(await send('GET', path));
  const appPath = (root: string, id: string): string => `${root}/apps/${encodeURIComponent(id)}`;
  const logsPath = (id: string): string => `${HADOOP_ROOT}/containers/${encodeURIComponent(id)}/logs`;

  return {
    applications: async () =>
      (await get<{ apps: { app?: wire.AppInfo[] } }>(`${HADOOP_ROOT}/apps`)).apps.app?.map(summaryOf) ?? [],
    application: async (id) => summaryOf((await get<{ app: wire.AppInfo }>(appPath(HADOOP_ROOT, id))).app),
    why: async (id) => (await get<{ reasons: WaitingReason[] }>(`${appPath(OWN_ROOT, id)}/why`)).reasons,
    loggedContainers: async (id) => (await get<{ containers: string[] }>(`${appPath(OWN_ROOT, id)}/logs`)).containers,

    async queues() {
      const { scheduler } = await get<{
        scheduler: { schedulerInfo: wire.QueueInfo & { rootQueue?: wire.FairQueueInfo } };
      }>(`${HADOOP_ROOT}/scheduler`);
      const { rootQueue } = scheduler.schedulerInfo;
      return rootQueue ? fairLeavesOf(rootQueue) : leavesOf(scheduler.schedulerInfo);
    },

    async containers(id) {
      const { container } = await get<{ container: wire.ContainerInfo[] }>(`${appPath(OWN_ROOT, id)}/containers`);
      return container.map((each) => ({
        id: each.containerId,
        node: each.nodeName,
        memory: each.allocatedMB,
        diagnostics: each.diagnosticsInfo,
        ...(each.containerState === 'COMPLETE' && {
          exitCode: each.containerExitStatus,
          finishedAt: each.finishedTime,
        }),
      }));
    },

    async nodes() {
      const { nodes } = await get<{ nodes: { node?: wire.ClusterNodeInfo[] } }>(`${HADOOP_ROOT}/nodes`);
      return (nodes.node ?? []).map((node) => ({
        name: node.nodeName,
        state: node.state,
        containers: node.numContainers,
        usedMemory: node.usedMemoryMB,
        memory: node.totalResource.memory,
      }));
    },

    async logs(container) {
      const response = await send('GET', logsPath(container));
      return response.statusCode === 404 ? text(response).then(() => []) : wire.logsFromWire(await jsonOf(response));
    },

    async *readLog(container, name, start, end) {
      const range = `bytes=${start}-${end - 1}`;
      const response = await send('GET', `${logsPath(container)}/${encodeURIComponent(name)}`, { range });
      // Anything else means that the program has removed or shortened its log since it was listed.
      if (response.statusCode === 206) yield* response;
      else response.resume();
    },

    async kill(id) {
      for (;;) {
        const response = await send('PUT', `${appPath(HADOOP_ROOT, id)}/state`, {}, { state: 'KILLED' });
        await jsonOf(response);
        if (response.statusCode === 200) return;
        await setTimeout(KILL_POLL_MS);
      }
    },
  };
}
