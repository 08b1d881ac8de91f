import type { NodeId } from '../records/ids.ts';
import type { Endpoint, NodeInfo } from '../records/node.ts';
import { LOOPBACK } from './loopback.ts';

const THIS_MACHINE = [LOOPBACK, 'localhost'];

/**
 * What Hadoop clients call the nodes. A JVM dials a node by its name, so to them every node is on this machine's
 * loopback address, and only the port tells one from another.
 */
export class NodeDirectory {
  readonly #nodes = new Map<NodeId, { readonly host: string; readonly endpoint: Endpoint }>();

  add({ id, host }: NodeInfo, { port }: Endpoint): void {
    this.#nodes.set(id, { host, endpoint: { host: LOOPBACK, port } });
  }

  /** Port 0 marks a node that has no RPC port. */
  endpoint(id: NodeId): Endpoint {
    return this.#nodes.get(id)?.endpoint ?? { host: LOOPBACK, port: 0 };
  }

  /** The nodes that an administrator means: by a node's own name, by its `host:port`, or all by this machine's name. */
  named(name: string): NodeId[] {
    const [host = '', port = '0'] = name.split(':');
    const isHere = THIS_MACHINE.includes(host);
    return [...this.#nodes].flatMap(([id, { endpoint }]) =>
      (isHere || id === host) && (port === '0' || port === String(endpoint.port)) ? id : [],
    );
  }

  /** The scheduler's names for a location in an ask or a blacklist: this machine stands for every node. */
  locations(name: string): string[] {
    return THIS_MACHINE.includes(name) ? [...this.#nodes.values()].map(({ host }) => host) : [name];
  }
}
