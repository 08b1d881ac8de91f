import { readCredentials, TokenKind, writeCredentials } from '../../hadoop/wire/credentials.ts';
import type { Protocol } from '../../hadoop/wire/proto.ts';
import type { ResourceManagerId } from '../../hosts/live/high-availability.ts';
import type { AppAttemptContext } from '../../machines/app-attempt.ts';
import { rm } from '../../records/addresses.ts';
import type { Container } from '../../records/container.ts';
import { applicationOfContainer, attemptOfContainer, type NodeId } from '../../records/ids.ts';
import type { Launch } from '../../records/launch.ts';
import type { Endpoint, NodeInfo } from '../../records/node.ts';
import { lifecycleAt } from '../../runtime/view.ts';
import type { RpcEndpoints } from '../client-settings.ts';
import type { ServerContext } from '../lookups.ts';
import { hostAndPort, type Listen, type Listening } from '../loopback.ts';
import type { ServerState } from '../server-state.ts';
import { adminService } from './admin-service.ts';
import { clientService } from './client-service.ts';
import { RPC_LIMITS, type Service } from './connection.ts';
import { containerService } from './container-service.ts';
import type { RpcContext } from './context.ts';
import { historyService } from './history-service.ts';
import { masterService } from './master-service.ts';
import { type NodeShuffle, nodeShuffle } from './node-shuffle.ts';
import { serveRpc } from './server.ts';
import { TokenAuthority } from './token-authority.ts';

/** Every port on which a cluster speaks Hadoop's protocols, and what a container needs to find its way back to them. */
export class HadoopServers {
  readonly #context: RpcContext;
  readonly #web: Endpoint;
  readonly #state: ServerState;
  readonly #shuffles = new Map<NodeId, NodeShuffle>();
  readonly #open: Pick<Listening, 'close'>[] = [];

  constructor(context: ServerContext, web: Endpoint, state: ServerState) {
    this.#state = state;
    this.#web = web;
    this.#context = { ...context, authority: new TokenAuthority(state.tokenKey), webAddress: hostAndPort(web) };
  }

  /** Takes one ResourceManager's three ports. As in Hadoop, a standby listens only on the last. */
  async serveResourceManager(id: ResourceManagerId): Promise<RpcEndpoints> {
    const [context, state] = [this.#context, this.#state];
    return {
      client: await this.#serve(clientService(context), state.portOf(id, 'client', ['ACTIVE'])),
      scheduler: await this.#serve(masterService(context), state.portOf(id, 'scheduler', ['ACTIVE'])),
      admin: await this.#serve(adminService(context, id), state.portOf(id, 'admin', ['ACTIVE', 'STANDBY'])),
    };
  }

  /** `directory` is where MapReduce's ApplicationMasters are told to leave their jobs' histories. */
  serveHistory(directory: string): Promise<Endpoint> {
    return this.#serve(historyService(this.#context, directory), this.#state.port('history'));
  }

  /** Opens a port for each node that there is or will be. */
  async serveNodes(): Promise<void> {
    const { cluster } = this.#context;
    for (const node of cluster.nodes) await this.#serveNode(node);
    cluster.nodeAdded$.subscribe((node) => void this.#serveNode(node));
  }

  /** The credentials file that lets its holder call these client ports as this user. */
  clientCredentials(user: string, clients: readonly Endpoint[]): Buffer {
    const token = this.#context.authority.clientToken(user, clients.map(hostAndPort).join());
    return writeCredentials({ tokens: new Map([[token.service, token]]) });
  }

  environmentOf({ container }: Launch): Record<string, string> {
    const { host, port } = this.#context.nodes.endpoint(container.nodeId);
    const services = this.#shuffles.get(container.nodeId)?.environment;
    const ofNode = { ...services, NM_HOST: host, NM_PORT: String(port), NM_HTTP_PORT: String(this.#web.port) };
    if (!this.#isMaster(container)) return ofNode;
    const submittedAt = this.#context.cluster.report(applicationOfContainer(container.id))?.startedAt;
    // There is no web proxy, so an ApplicationMaster's own pages are at the root of its own server.
    return { ...ofNode, APP_SUBMIT_TIME_ENV: String(submittedAt), APPLICATION_WEB_PROXY_BASE: '' };
  }

  /** An ApplicationMaster's credentials, with its attempt's token in place of any that the submitter had. */
  credentialsOf({ container, spec }: Launch): string | undefined {
    if (!this.#isMaster(container)) return undefined;
    const submitted = spec.credentials ? readCredentials(Buffer.from(spec.credentials, 'base64')) : undefined;
    const others = [...(submitted?.tokens ?? [])].filter(([, { kind }]) => kind !== TokenKind.MASTER);
    const token = this.#context.authority.masterToken(attemptOfContainer(container.id));
    return writeCredentials({ ...submitted, tokens: new Map(others).set(token.service, token) }).toString('base64');
  }

  async close(): Promise<void> {
    await Promise.all(this.#open.splice(0).map((server) => server.close()));
  }

  async #serveNode(node: NodeInfo): Promise<void> {
    const shuffle = this.#keep(
      await nodeShuffle(this.#context.cluster, node.id, this.#state.port(`shuffles/${node.id}`)),
    );
    this.#shuffles.set(node.id, shuffle);
    const service = containerService(this.#context, node, shuffle);
    this.#context.nodes.add(node, await this.#serve(service, this.#state.port(`nodes/${node.id}`)));
  }

  async #serve<Of extends Protocol, Caller>(service: Service<Of, Caller>, listen: Listen): Promise<Listening> {
    return this.#keep(await serveRpc(service, RPC_LIMITS, listen));
  }

  #keep<Server extends Pick<Listening, 'close'>>(server: Server): Server {
    this.#open.push(server);
    return server;
  }

  #isMaster({ id }: Container): boolean {
    const attempt = lifecycleAt<AppAttemptContext>(this.#context.cluster.system, rm.attempt(attemptOfContainer(id)));
    return attempt?.context.masterContainer?.id === id;
  }
}
