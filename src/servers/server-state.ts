// What clients rely on staying the same from one start to the next: the ports, and the secrets behind their tokens.
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { nanoid } from 'nanoid';
import { distinctUntilChanged, map } from 'rxjs';
import { parseJson, reasonOf, replaceFile } from '../cache/disk/files.ts';
import { newerFormat } from '../cache/disk/state-directory.ts';
import type { HaState, ResourceManagerId } from '../hosts/live/high-availability.ts';
import type { LiveCluster } from '../hosts/live/live-cluster.ts';
import { ClusterError, InputError } from '../runtime/errors.ts';
import { type Listen, type Listening, listenOnLoopback, listenWhile } from './loopback.ts';

const VERSION = 1;

interface Stored {
  readonly version: number;
  readonly tokenKey: string;
  readonly webToken: string;
  /** By the server's name. */
  readonly ports: Record<string, number>;
}

const isPort = (port: number): boolean => Number.isInteger(port) && port > 0 && port < 2 ** 16;

function read(file: string): Stored {
  const stored = parseJson<Stored>(readFileSync(file, 'utf8'));
  if (stored && stored.version > VERSION) throw newerFormat(file, stored.version, VERSION);
  if (stored?.tokenKey && stored.webToken && stored.ports && Object.values(stored.ports).every(isPort)) return stored;
  throw new InputError(`${file} is damaged. Remove it, and the cluster gets new ports and tokens.`);
}

/** Without a state directory, all of it is made afresh. */
export class ServerState {
  readonly #cluster: LiveCluster;
  readonly #file: string | undefined;
  readonly #stored: Stored;
  readonly #fixed: ReadonlyMap<string, number>;

  /** `fixed` holds the ports that the user has chosen, by the server's name. */
  constructor(cluster: LiveCluster, fixed: ReadonlyMap<string, number>) {
    const { storeDir } = cluster.ports;
    this.#cluster = cluster;
    this.#fixed = fixed;
    this.#file = storeDir && `${storeDir}/servers.json`;
    this.#stored =
      this.#file && existsSync(this.#file)
        ? read(this.#file)
        : { version: VERSION, tokenKey: randomBytes(32).toString('hex'), webToken: nanoid(32), ports: {} };
  }

  /** Signs the tokens of Hadoop's protocols. */
  get tokenKey(): Buffer {
    return Buffer.from(this.#stored.tokenKey, 'hex');
  }

  get webToken(): string {
    return this.#stored.webToken;
  }

  /** Tells this cluster from any other, and gives no secret away. */
  get name(): string {
    return createHash('sha256').update(this.tokenKey).digest('hex').slice(0, 20);
  }

  /** For a server that is there for as long as the cluster is. */
  port(name: string): Listen {
    return this.#remembering(name, listenOnLoopback);
  }

  /** For a server that is there only while one ResourceManager is in one of these states. */
  portOf(id: ResourceManagerId, service: string, states: readonly HaState[]): Listen {
    const isOpen$ = this.#cluster.ha.states$.pipe(
      map((all) => states.includes(all[id])),
      distinctUntilChanged(),
    );
    return this.#remembering(`${id}/${service}`, (server, wanted) => {
      server.on('error', (failure) => {
        this.#cluster.fail(new ClusterError(`The ${service} port of ${id} failed: ${reasonOf(failure)}.`));
      });
      return listenWhile(server, isOpen$, wanted);
    });
  }

  /** Call it before any client is given a port or a token. */
  save(): void {
    if (this.#file) replaceFile(this.#file, `${JSON.stringify(this.#stored)}\n`);
  }

  #remembering(name: string, listen: (server: Server, wanted?: number) => Promise<Listening>): Listen {
    return async (server) => {
      const fixed = this.#fixed.get(name);
      const listening = await listen(server, fixed ?? this.#stored.ports[name]);
      if (fixed !== undefined && listening.port !== fixed) {
        await listening.close();
        throw new InputError(`Port ${fixed} is in use.`);
      }
      this.#stored.ports[name] = listening.port;
      return listening;
    };
  }
}
