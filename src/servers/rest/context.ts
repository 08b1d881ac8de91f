import type { HonoRequest, MiddlewareHandler } from 'hono';
import { nodeReport } from '../../actors/reports/nodes.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import type { Faults } from '../../hosts/live/faults.ts';
import type { NodeId } from '../../records/ids.ts';
import type { NodeReport } from '../../records/reports.ts';
import { type ServerContext, whenRecovered } from '../lookups.ts';
import { hostAndPort } from '../loopback.ts';
import type { TokenAuthority } from '../rpc/token-authority.ts';
import { notFound } from './errors.ts';

export interface RestContext extends ServerContext {
  readonly faults: Faults;
  readonly authority: TokenAuthority;
}

/** The guard lets in only the cluster's own user, who may claim a name as in Hadoop's simple mode. */
export function userOf({ users }: ServerContext, request: HonoRequest): Promise<string> {
  const [named = users.own, actedFor] = [request.query('user.name'), request.query('doAs')];
  return users.admit(actedFor === undefined ? { user: named } : { user: actedFor, realUser: named });
}

/** For the routes that read the ResourceManager. */
export const onceRecovered =
  (context: ServerContext): MiddlewareHandler =>
  async (_, next) => {
    await whenRecovered(context);
    await next();
  };

/** A node's id as Hadoop's clients know it: `host:port`. */
export const hadoopNodeId = ({ nodes }: ServerContext, node: NodeId): string => hostAndPort(nodes.endpoint(node));

/** By its own name, or by its `host:port`. */
export function nodeNamed(context: ServerContext, name: string): NodeId {
  const { nodes, nodeIds } = context.cluster;
  const id = nodeIds.has(name) ? name : nodes.find((node) => hadoopNodeId(context, node.id) === name)?.id;
  if (id === undefined) throw notFound(`nodeId, ${name}, is not found`);
  return id;
}

export function findNode(context: ServerContext, name: string): NodeReport {
  const node = nodeReport(context.cluster.system, nodeNamed(context, name));
  if (!node) throw exception('NotFoundException', `${name} has not registered.`);
  return node;
}
