// The delegation tokens with which an application's nodes and tasks, which have no ticket, reach HDFS as its user.
import { lookup } from 'node:dns/promises';
import { type Token, writeCredentials } from '../../hadoop/wire/credentials.ts';
import { HadoopException } from '../../hadoop/wire/exceptions.ts';
import { nameNodeProtocol } from '../../hadoop/wire/schema/hdfs.ts';
import type { Endpoint } from '../../records/node.ts';
import { InputError } from '../../runtime/errors.ts';
import { hasProxyProvider, nameNodeRetry, nameNodesOf } from '../filesystems/name-nodes.ts';
import { mountTable } from '../filesystems/view.ts';
import { canonicalName, withHost } from '../security/principals.ts';
import { Channel } from './channel.ts';
import { locate } from './hdfs-paths.ts';
import { type RemoteSettings, textAt } from './settings.ts';

/** The job is over by then, and a token that nobody renews runs out by itself. */
const CANCELLING_WAIT_MS = 10_000;

type NameNode = Channel<typeof nameNodeProtocol>;

/** Every HDFS that a task may reach by a plain path. */
async function defaultFilesystems(settings: RemoteSettings): Promise<string[]> {
  const { filesystem, properties } = settings;
  const isView = filesystem.protocol === 'viewfs:';
  const urls = isView ? mountTable(properties, filesystem.hostname).map(({ target }) => target) : [filesystem.href];
  const onHdfs = urls.filter((url) => /^hdfs:/i.test(url));
  return isView
    ? onHdfs.map((url) => `hdfs://${new URL(url).host}`)
    : Promise.all(onHdfs.map(async (url) => (await locate(url, settings)).filesystem));
}

/** The name under which Hadoop's clients look for a filesystem's token. */
async function serviceOf(filesystem: URL, { properties }: RemoteSettings): Promise<string> {
  if (hasProxyProvider(filesystem, properties)) return `ha-hdfs:${filesystem.hostname}`;
  const [{ host, port }] = nameNodesOf(filesystem, properties) as [Endpoint];
  const isByName = textAt(properties, 'hadoop.security.token.service.use_ip')?.toLowerCase() === 'false';
  if (isByName) return `${host.toLowerCase()}:${port}`;
  // Java prefers an IPv4 address.
  return `${(await lookup(host, { verbatim: false })).address}:${port}`;
}

export class JobTokens {
  readonly #settings: RemoteSettings;
  readonly #fetching = new Map<string, Promise<void>>();
  readonly #channels = new Set<NameNode>();
  readonly #tokens = new Map<string, Token>();
  /** The filesystems whose tokens went with the submission. */
  #submitted: readonly string[] = [];
  #isUsed = false;

  constructor(settings: RemoteSettings) {
    this.#settings = settings;
  }

  /** For the submission, from which the ResourceManager learns what to renew. Undefined if the cluster needs none. */
  async forSubmission(filesystems: readonly string[]): Promise<Buffer | undefined> {
    if (!this.#settings.security.kerberos) return undefined;
    const credentials = await this.#including([...(await defaultFilesystems(this.#settings)), ...filesystems]);
    this.#submitted = [...this.#tokens.keys()];
    return credentials;
  }

  /** A master may by now have named a file on one more HDFS. */
  async forContainer(filesystems: readonly string[]): Promise<Buffer | undefined> {
    this.#isUsed = true;
    return this.#settings.security.kerberos && this.#including(filesystems);
  }

  /** Cuts short what is still being fetched. */
  abort(): void {
    for (const channel of this.#channels) channel.close();
  }

  /**
   * Once a container has been given them, the ResourceManager cancels the submission's tokens. It does so even if this
   * process is killed, and only after the nodes have had time to aggregate their logs with them.
   */
  async cancel(hasMasterRun = false): Promise<void> {
    this.abort();
    await Promise.allSettled(this.#fetching.values());
    const ours = [...this.#tokens].filter(
      ([filesystem]) => !(this.#isUsed || hasMasterRun) || !this.#submitted.includes(filesystem),
    );
    await Promise.all(
      ours.map(([filesystem, token]) =>
        this.#at(filesystem, (nameNode) => nameNode.call('cancelDelegationToken', { token }), CANCELLING_WAIT_MS).catch(
          (failure) => {
            // The ResourceManager has been quicker.
            if (!(failure instanceof HadoopException && failure.className.endsWith('InvalidToken'))) throw failure;
          },
        ),
      ),
    );
  }

  async #including(filesystems: readonly string[]): Promise<Buffer> {
    for (const each of filesystems) if (!this.#fetching.has(each)) this.#fetching.set(each, this.#fetch(each));
    await Promise.all(filesystems.map((each) => this.#fetching.get(each)));
    return writeCredentials({ tokens: new Map([...this.#tokens.values()].map((token) => [token.service, token])) });
  }

  /** By RPC, so that the token comes under `hadoop.rpc.protection`, which WebHDFS may well not match. */
  async #fetch(filesystem: string): Promise<void> {
    const { properties, clientEndpoints } = this.#settings;
    const manager = textAt(properties, 'yarn.resourcemanager.principal');
    if (!manager) throw new InputError('yarn.resourcemanager.principal is not set, so nobody could renew a token.');
    const renewer = withHost(manager, await canonicalName((clientEndpoints[0] as Endpoint).host));
    const { token } = await this.#at(filesystem, (nameNode) => nameNode.call('getDelegationToken', { renewer }));
    if (!token) throw new InputError(`${filesystem} gives no delegation tokens.`);
    this.#tokens.set(filesystem, { ...token, service: await serviceOf(new URL(filesystem), this.#settings) });
  }

  async #at<Result>(
    filesystem: string,
    call: (nameNode: NameNode) => Promise<Result>,
    waitMs?: number,
  ): Promise<Result> {
    const { properties, security, chosenRetry } = this.#settings;
    const url = new URL(filesystem);
    const retry = { ...nameNodeRetry(url, properties), ...(waitMs && { maxWaitMs: waitMs }), ...chosenRetry };
    const nameNode = new Channel(nameNodeProtocol, {
      ...{ name: 'NameNode', retry, firstContactMs: retry.maxWaitMs, protection: security.protection },
      endpoints: nameNodesOf(url, properties),
      identity: (server) => security.kerberos?.('dfs.namenode.kerberos.principal', server, true) ?? security.user,
    });
    this.#channels.add(nameNode);
    try {
      return await call(nameNode);
    } finally {
      this.#channels.delete(nameNode);
      nameNode.close();
    }
  }
}
