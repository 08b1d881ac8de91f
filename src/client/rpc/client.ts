// The transport over Hadoop RPC, to real Hadoop or to `yarnlet up`.

import { hasEnded } from '../../hadoop/wire/convert/reports.ts';
import { HadoopException } from '../../hadoop/wire/exceptions.ts';
import type { ApplicationId, ContainerId } from '../../records/ids.ts';
import type { RemoteApplication, RemoteQueue } from '../../records/reports.ts';
import type { ApplicationSummary, LeafSummary } from '../../records/summaries.ts';
import { InputError } from '../../runtime/errors.ts';
import type { ClusterClient } from '../cluster-client.ts';
import { EndedLogs } from './ended-logs.ts';
import { listLogs, readLog } from './node-logs.ts';
import type { RemoteSettings } from './settings.ts';
import { YarnClient } from './yarn-client.ts';

/** What Hadoop puts in place of text that the caller may not see. */
const WITHHELD = 'N/A';

function summaryOf(application: RemoteApplication): ApplicationSummary {
  const { id, name, user, queue, state, finalStatus, diagnostics, usageUnknown, trackingUrl } = application;
  return {
    ...{ id, name, user, queue, state, finalStatus, diagnostics },
    containers: usageUnknown ? null : application.containers,
    memory: usageUnknown ? null : application.allocated.memory,
    // Our clock may be behind the cluster's.
    elapsedMs: Math.max(0, (application.finishedAt ?? Date.now()) - application.startedAt),
    over: hasEnded(application),
    trackingUrl: /^https?:/.test(trackingUrl) ? trackingUrl : undefined,
  };
}

function leavesOf(queue: RemoteQueue, live: readonly RemoteApplication[]): LeafSummary[] {
  const { path, state, children, guaranteedMemory = null } = queue;
  if (children.length > 0) return children.flatMap((child) => leavesOf(child, live));
  // Older ResourceManagers name an application's queue by its last part.
  const own = live.filter((application) => `.${path}`.endsWith(`.${application.queue}`));
  const sum = own.some(({ usageUnknown }) => usageUnknown)
    ? null
    : own.reduce((all, { allocated }) => all + allocated.memory, 0);
  const { applications = own.length, usedMemory = sum } = queue;
  return [{ path, state, applications, usedMemory, guaranteedMemory }];
}

export function rpcClient(settings: RemoteSettings, yarn = new YarnClient(settings)): ClusterClient {
  const webAddresses = new Map<ContainerId, string>();
  const ended = new EndedLogs(settings, yarn);
  const locationOf = (containerId: ContainerId) => ({ containerId, httpAddress: webAddresses.get(containerId) ?? '' });

  const application = (id: ApplicationId): Promise<RemoteApplication> =>
    yarn.application(id).catch((failure) => {
      const isUnknown = failure instanceof HadoopException && /NotFound|YarnException$/.test(failure.className);
      throw isUnknown ? new InputError(`The cluster knows no ${id}.`) : failure;
    });

  return {
    applications: async (scope) => (await yarn.applications([], scope)).map(summaryOf),
    application: (id) => application(id).then(summaryOf),
    async containers(id) {
      const found = await application(id);
      const running = found.currentAttempt && !hasEnded(found) ? await yarn.containers(found.currentAttempt) : [];
      for (const container of running) webAddresses.set(container.id, container.httpAddress);
      return running
        .map(({ id, nodeId, resource }) => ({ id, node: nodeId, memory: resource.memory, diagnostics: '' }))
        .sort((a, b) => (a.id < b.id ? -1 : 1));
    },
    nodes: async () =>
      (await yarn.nodes()).map(({ id, state, containers, used, capacity }) => ({
        ...{ name: id, state, containers },
        usedMemory: used.memory,
        memory: capacity.memory,
      })),
    async queues() {
      const [root, live] = await Promise.all([yarn.queue(), yarn.applications(['ACCEPTED', 'RUNNING'])]);
      return root ? leavesOf(root, live) : [];
    },
    async why(id) {
      const found = await application(id);
      return found.diagnostics && found.diagnostics !== WITHHELD && !hasEnded(found)
        ? [{ message: found.diagnostics }]
        : [];
    },
    loggedContainers: (id, warn) => ended.containers(id, warn),
    async logs(container) {
      const logs = ended.listed(container) ?? (await listLogs(settings, locationOf(container)));
      return logs.length > 0 || webAddresses.has(container) ? logs : ended.search(container);
    },
    async *readLog(container, name, start, end) {
      let left = end - start;
      const source = { ...locationOf(container), name };
      for await (const chunk of ended.read(container, name, start) ?? readLog(settings, source, start)) {
        yield chunk.subarray(0, left);
        left -= chunk.length;
        if (left <= 0) return;
      }
    },
    kill: (id) => yarn.kill(id),
    close: async () => yarn.close(),
  };
}
