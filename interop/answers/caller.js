// Makes calls on one cluster, and writes each answer down. Messages are coded by Hadoop's own descriptors, so that a
// field that we do not know of still shows.

import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import { RpcClient } from '../../dist/hadoop/wire/rpc-client.js';
import { normalize } from './compare.js';

const PROTOCOLS = {
  client: ['api.ApplicationClientProtocol', 'address'],
  master: ['api.ApplicationMasterProtocol', 'scheduler.address'],
  admin: ['server.api.ResourceManagerAdministrationProtocol', 'admin.address'],
  node: ['api.ContainerManagementProtocol'],
};

/** A field that is absent reads as its default, as it does in Java. */
const READING = { longs: Number, enums: String, arrays: true, defaults: true };

export function protocolsFrom(descriptors) {
  const root = protobuf.Root.fromDescriptor(descriptor.FileDescriptorSet.decode(Buffer.from(descriptors, 'base64')));
  const codec = (type) => ({
    encode: (value) => type.encode(type.fromObject(value)).finish(),
    decode: (bytes) => type.toObject(type.decode(bytes), READING),
  });
  const protocolOf = (name) => {
    const service = root.lookupService(`${name.split('.').at(-1)}Service`).resolveAll();
    const methods = service.methodsArray.map((method) => [
      method.name,
      { request: codec(method.resolvedRequestType), response: codec(method.resolvedResponseType) },
    ]);
    return { name: `org.apache.hadoop.yarn.${name}PB`, methods: Object.fromEntries(methods) };
  };
  return Object.fromEntries(Object.entries(PROTOCOLS).map(([port, [name]]) => [port, protocolOf(name)]));
}

export class Caller {
  /** `{ call, detail, answer }`, in order. `call` is the same for all calls of a kind. */
  transcript = [];
  #cluster;
  #protocols;

  constructor(cluster, protocols) {
    this.#cluster = cluster;
    this.#protocols = protocols;
  }

  settle() {
    return this.#cluster.settle();
  }

  note(call, detail, answer) {
    this.transcript.push(JSON.parse(JSON.stringify(normalize({ call, detail, answer }))));
    return answer;
  }

  /** Gives the response, or `{ exception, message }`. `identity` is a user's name or a token. */
  async ask(port, identity, method, request, nodeId) {
    const address = this.#cluster.settings.get(`yarn.resourcemanager.${PROTOCOLS[port][1]}`);
    let client;
    try {
      const target = { host: '127.0.0.1', port: nodeId?.port ?? Number(address.split(':')[1]), identity };
      client = await RpcClient.connect(this.#protocols[port], target);
      return await client.call(method, request);
    } catch (failure) {
      if (!failure.className) throw failure;
      return { exception: failure.className, message: failure.message };
    } finally {
      client?.close();
    }
  }

  async rpc(port, identity, method, request, nodeId) {
    const detail = { user: typeof identity === 'string' ? identity : undefined, request };
    return this.note(method, detail, await this.ask(port, identity, method, request, nodeId));
  }

  /** `route` has a `{}` for each of `parts`, and a query that does not count in the name of the call. */
  async rest(user, method, route, { parts = [], body } = {}) {
    const { settings, token } = this.#cluster;
    const filling = [...parts];
    const path = route.replaceAll('{}', () => filling.shift());
    const url = new URL(`http://${settings.get('yarn.resourcemanager.webapp.address')}/ws/v1/cluster${path}`);
    url.searchParams.set('user.name', user);
    const headers = { accept: 'application/json', 'content-type': 'application/json' };
    if (token) headers.authorization = `Bearer ${token}`;
    const response = await fetch(url, { method, headers, body: body && JSON.stringify(body), redirect: 'manual' });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json') && /^[{[]/.test(text);
    const answer = {
      status: response.status,
      location: response.headers.get('location'),
      body: isJson ? JSON.parse(text) : text,
    };
    return this.note(`${method} ${route.split('?')[0]}`, { user, path, body }, answer);
  }
}
