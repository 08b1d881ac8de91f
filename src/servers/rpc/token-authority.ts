import { createHmac, randomBytes } from 'node:crypto';
import {
  attemptIdFromWire,
  attemptIdToWire,
  containerIdFromWire,
  containerIdToWire,
} from '../../hadoop/wire/convert/ids.ts';
import { resourceFromWire, resourceToWire } from '../../hadoop/wire/convert/resources.ts';
import { type Token, TokenKind } from '../../hadoop/wire/credentials.ts';
import { sameBytes } from '../../hadoop/wire/digest-layer.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import {
  ClientTokenIdentifier,
  ContainerTokenIdentifier,
  MasterTokenIdentifier,
  NodeTokenIdentifier,
} from '../../hadoop/wire/schema/tokens.ts';
import type { Container } from '../../records/container.ts';
import type { AttemptId, NodeId } from '../../records/ids.ts';
import type { Endpoint } from '../../records/node.ts';
import { hostAndPort } from '../loopback.ts';
import type { SecretManager } from './connection.ts';

/** What a container token says: this user may start this container until then. */
export interface ContainerTokenFields {
  readonly container: Omit<Container, 'nodeId' | 'host'>;
  readonly user: string;
  readonly expiresAt: number;
}

/**
 * Issues and checks one cluster's tokens. A password is a signature of the identifier, the token's kind and the node
 * that it is for. So only the key is stored, and a token opens only the port that it was made for.
 */
export class TokenAuthority {
  readonly #key: Uint8Array;

  constructor(key: Uint8Array = randomBytes(32)) {
    this.#key = key;
  }

  /** `service` lists the client ports' `host:port`, by which Hadoop picks the token. */
  clientToken(user: string, service: string): Token {
    return this.#issue(TokenKind.CLIENT, ClientTokenIdentifier.encode({ owner: user }), service);
  }

  /** It names no service: the ApplicationMaster fills in the address that it dials. */
  masterToken(attempt: AttemptId): Token {
    return this.#issue(TokenKind.MASTER, MasterTokenIdentifier.encode({ attempt: attemptIdToWire(attempt) }), '');
  }

  nodeToken(attempt: AttemptId, user: string, node: NodeId, endpoint: Endpoint): Token {
    const identifier = NodeTokenIdentifier.encode({ attempt: attemptIdToWire(attempt), nodeId: endpoint, user });
    return this.#issue(TokenKind.NODE, identifier, hostAndPort(endpoint), node);
  }

  containerToken({ container, user, expiresAt }: ContainerTokenFields, node: NodeId, endpoint: Endpoint): Token {
    const identifier = ContainerTokenIdentifier.encode({
      id: containerIdToWire(container.id),
      nodeAddress: hostAndPort(endpoint),
      user,
      resource: resourceToWire(container.resource),
      expiresAt,
      priority: { priority: container.priority },
      allocationRequestId: container.allocationRequestId,
      version: container.version,
      tags: container.tags,
    });
    return this.#issue(TokenKind.CONTAINER, identifier, hostAndPort(endpoint), node);
  }

  /** Throws unless we issued this token for this node. */
  verifyContainerToken({ identifier, password }: Token, node: NodeId): ContainerTokenFields {
    if (!sameBytes(password, this.#sign(TokenKind.CONTAINER, identifier, node))) {
      throw exception('InvalidToken', 'This container token was not issued for this node.');
    }
    const { id, user = '', resource, expiresAt = 0, ...asked } = ContainerTokenIdentifier.decode(identifier);
    const container = {
      id: containerIdFromWire(id),
      resource: resourceFromWire(resource),
      priority: asked.priority?.priority ?? 0,
      allocationRequestId: asked.allocationRequestId ?? -1,
      ...(asked.version && { version: asked.version }),
      ...(asked.tags.length > 0 && { tags: asked.tags }),
    };
    return { container, user, expiresAt };
  }

  /** Its callers are user names. */
  clientSecretManager(): SecretManager<string> {
    return {
      advice: 'Set HADOOP_CONF_DIR to the conf directory that this run of `yarnlet up` wrote.',
      passwordOf: (identifier) => this.#sign(TokenKind.CLIENT, identifier),
      callerOf: (identifier) => ClientTokenIdentifier.decode(identifier).owner ?? '',
    };
  }

  masterSecretManager(): SecretManager<AttemptId> {
    return {
      advice: "It takes an application attempt's AMRM token.",
      passwordOf: (identifier) => this.#sign(TokenKind.MASTER, identifier),
      callerOf: (identifier) => attemptIdFromWire(MasterTokenIdentifier.decode(identifier).attempt),
    };
  }

  nodeSecretManager(node: NodeId): SecretManager<AttemptId> {
    return {
      advice: 'It takes the NM token that comes with a container on this node.',
      passwordOf: (identifier) => this.#sign(TokenKind.NODE, identifier, node),
      callerOf: (identifier) => attemptIdFromWire(NodeTokenIdentifier.decode(identifier).attempt),
    };
  }

  #issue(kind: string, identifier: Uint8Array, service: string, node?: NodeId): Token {
    return { identifier, password: this.#sign(kind, identifier, node), kind, service };
  }

  #sign(kind: string, identifier: Uint8Array, node: NodeId = ''): Uint8Array {
    // Neither a kind nor a node's name holds a slash, so no two inputs run together into the same text.
    return createHmac('sha256', this.#key).update(`${kind}/${node}/`).update(identifier).digest();
  }
}
