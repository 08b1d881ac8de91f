// `yarn rmadmin`, for queues, nodes, labels and users.
import { nodeReport, schedulerOf } from '../../actors/reports/nodes.ts';
import { readConf } from '../../client/options.ts';
import { nodeIdFromWire } from '../../hadoop/wire/convert/reports.ts';
import { resourceFromWire } from '../../hadoop/wire/convert/resources.ts';
import { accessDenied, exception, unsupported, wrapped } from '../../hadoop/wire/exceptions.ts';
import type { Read } from '../../hadoop/wire/proto.ts';
import type { adminProtocol } from '../../hadoop/wire/schema/admin-protocol.ts';
import type { NodeId } from '../../hadoop/wire/schema/records.ts';
import { describeResource, fitsIn, NO_RESOURCE } from '../../records/resource.ts';
import { InputError } from '../../runtime/errors.ts';
import { currentSettings } from '../site.ts';
import type { MethodHandlers } from './connection.ts';
import type { RpcContext } from './context.ts';

type Handlers = MethodHandlers<typeof adminProtocol, string>;

function changes({ cluster, labels, nodeLists, nodes, site, terms, users }: RpcContext): Handlers {
  const named = (id: Read<typeof NodeId> | undefined) => nodes.named(nodeIdFromWire(id));

  async function refreshQueues() {
    if (site.conf !== undefined) await cluster.refreshQueues((await readConf(site.conf, () => {})).scheduler);
    return {};
  }

  async function refreshUsers() {
    users.refresh(await currentSettings(site));
    return {};
  }

  return {
    refreshQueues,
    // Hadoop's refresh of the queues reads this too.
    refreshClusterMaxPriority: refreshQueues,
    refreshSuperUserGroupsConfiguration: refreshUsers,
    refreshUserToGroupsMappings: refreshUsers,
    refreshAdminAcls: refreshUsers,

    async refreshNodes({ type, timeout }) {
      if (type === 'FORCEFUL') nodeLists.force();
      else await nodeLists.refresh(type === 'GRACEFUL' ? { timeout } : undefined);
      return {};
    },
    checkForDecommissioningNodes: () => ({ nodes: nodeLists.draining().map((id) => nodes.endpoint(id)) }),

    updateNodeResource(request) {
      const updates = request.nodes.map(({ nodeId, option }) => {
        const [id, another] = named(nodeId);
        if (!id || another) throw exception('YarnException', `An unrecognized node: ${nodeIdFromWire(nodeId)}`);
        const capacity = resourceFromWire(option?.resource, terms.units);
        const { used = NO_RESOURCE } = nodeReport(cluster.system, id) ?? {};
        if (capacity.vcores >= 0 && fitsIn(used, capacity, cluster.config.scheduler.calculator))
          return { id, capacity };
        throw unsupported(`making ${id} smaller than its containers, which hold ${describeResource(used)}`);
      });
      for (const { id, capacity } of updates) cluster.updateNode(id, { capacity });
      return {};
    },

    addToClusterNodeLabels({ names, labels: given }) {
      if (given.some(({ exclusive }) => exclusive === false)) throw unsupported('labels that are not exclusive');
      labels.add([...names, ...given.map(({ name = '' }) => name)].map((name) => name.trim()));
      return {};
    },
    removeFromClusterNodeLabels({ names }) {
      labels.remove(names.map((name) => name.trim()));
      return {};
    },
    replaceLabelsOnNodes(request) {
      // Hadoop would keep the label for a node that may come later. Ours have ports that nobody can foresee.
      const unknown = request.nodes.filter(({ nodeId }) => named(nodeId).length === 0);
      if (unknown.length > 0) {
        const names = unknown.map(({ nodeId }) => nodeIdFromWire(nodeId)).join(', ');
        throw wrapped('IOException', `Failed to replace labels as there are unknown nodes:[${names}]`);
      }
      labels.replace(
        request.nodes.map(({ nodeId, labels }) => ({ nodes: named(nodeId), labels: labels.filter(Boolean) })),
      );
      return {};
    },
  };
}

export function adminHandlers(context: RpcContext): Handlers {
  const { cluster, users } = context;
  const guarded = Object.entries(changes(context)).map(([method, handle]) => [
    method,
    async (request: never, user: string) => {
      if (!users.isAdmin(await users.callerNamed(user))) {
        throw accessDenied(`User ${user} doesn't have permission to call '${method}'`);
      }
      schedulerOf(cluster.system);
      try {
        return await handle(request, user);
      } catch (failure) {
        throw failure instanceof InputError ? wrapped('IOException', failure.message) : failure;
      } finally {
        // So that the caller's next command finds the change made.
        cluster.system.bus.drain();
      }
    },
  ]);
  return { ...Object.fromEntries(guarded), getGroupsForUser: ({ user }) => users.callerNamed(user) };
}
