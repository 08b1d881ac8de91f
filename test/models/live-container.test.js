// The container's model drives a live NodeManager. Each event that the container gets has a real cause:
// an HTTP response, a process that starts, exits or dies of a signal. The path only decides when.

import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outlivesNodeManager, recoveryOf } from '../../src/actors/node-manager/recovery.ts';
import { nodeManager } from '../../src/actors/node-manager/wiring.ts';
import { Coverage, describeCoverage, gigabytes, nm, testModel, testPath } from '../../src/api/testing.ts';
import { openNodePorts } from '../../src/hosts/live/node-ports.ts';
import { DEFAULT_CLUSTER_CONFIG } from '../../src/records/cluster-config.ts';
import { contentOf, FileServer, WatchedSystem } from './live-support.js';

const FILE_BYTES = 10;
const NODE = { id: 'node1', host: 'node1', rack: '/default-rack', capacity: gigabytes(8) };

// It prints its files, and exits with the code that the test writes for it.
const TASK = 'cat /dev/null "$@"; until [ -s "$0" ]; do sleep 0.01; done; exit "$(cat "$0")"';

class LiveContainer {
  #directory = mkdtempSync(join(tmpdir(), 'yarnlet-model-'));
  #exitFile = join(this.#directory, 'exit');
  #program = '/bin/sh';
  #runs = 0;
  #coverage;

  constructor(coverage) {
    this.#coverage = coverage;
  }

  async send(event) {
    if (event.type === 'CREATE') return this.#create(event.input);
    await this.#cause(event);
    await this.node.release(event.type, ({ key }) => key === event.key);
    const { snapshot, outputs } = await this.node.nextStep(event);
    this.#checkProcess(event);
    this.node.system.bus.drain();
    if (snapshot.value === 'DONE') this.#checkNothingIsLeft();
    return { state: snapshot.value, outputs };
  }

  async stop() {
    await this.node.stop();
    await this.ports.close();
    await this.server.stop();
    rmSync(this.#directory, { recursive: true });
  }

  async #create({ recovered, ...input }) {
    const address = nm.container(NODE.id, input.container.id);
    this.input = input;
    this.server = await new FileServer().start();
    this.ports = await openNodePorts({ logDir: this.#directory, enforceMemory: false });
    const { ports } = this.ports;
    const process = ({ launch, ...request }, call) => {
      const argv = [this.#program, '-c', TASK, this.#exitFile, ...Object.keys(launch.links).sort()];
      return ports.process(
        { ...request, launch: { ...launch, spec: { retry: launch.spec.retry, command: { kind: 'exec', argv } } } },
        call,
      );
    };
    this.node = new WatchedSystem({
      ports: { ...ports, process, download: this.server.redirect(ports.download) },
      address,
      holds: ({ to, message }) =>
        to === address || ['LAUNCH_CONTAINER', 'CLEANUP_CONTAINER', 'RELEASE'].includes(message.type),
      coverage: this.#coverage,
    });
    const { system } = this.node;
    system.spawn(nodeManager(NODE, DEFAULT_CLUSTER_CONFIG));
    system.send(nm.manager(NODE.id), { type: 'START_CONTAINER', ...input, replyTo: 'master' });
    system.bus.drain();
    this.snapshot = () => system.snapshot(address);
    const outputs = recovered ? await this.#restartWhileRunning(recovered.ending) : [];
    return { state: this.snapshot().value, outputs };
  }

  /** Gives what the container says as it starts again. */
  async #restartWhileRunning(ending) {
    await this.send({ type: 'INIT_CONTAINER' });
    for (const { key } of this.snapshot().context.requests)
      await this.send({ type: 'RESOURCE_LOCALIZED', key, path: key });
    await this.send({ type: 'CONTAINER_LAUNCHED' });
    if (ending) await this.send({ type: 'KILL_CONTAINER', ...ending });
    const { system } = this.node;
    const manager = nodeManager(NODE, DEFAULT_CLUSTER_CONFIG, { recovery: recoveryOf(system, NODE.id) });
    system.restartDaemon(manager.address, [manager], (address) => outlivesNodeManager(NODE.id, address));
    system.bus.drain();
    const said = system.messages().filter(({ from }) => from === nm.container(NODE.id, this.input.container.id));
    return said.map(({ to, message }) => ({ type: 'SEND', to, message }));
  }

  async #cause(event) {
    const { type, key, exitStatus = 0 } = event;
    const { node, server } = this;
    const isItsFile = ({ url }) => url === this.snapshot().context.requests.find((each) => each.key === key).source.url;
    switch (type) {
      case 'RESOURCE_LOCALIZED':
        return server.answer(isItsFile, FILE_BYTES);
      case 'RESOURCE_FAILED':
        return server.answer(isItsFile);
      case 'CONTAINER_LAUNCHED':
        return node.release('LAUNCH_CONTAINER');
      case 'CONTAINER_EXITED_WITH_SUCCESS':
      case 'CONTAINER_EXITED_WITH_FAILURE':
        if (!node.isHeld('LAUNCH_CONTAINER')) return writeFileSync(this.#exitFile, `${exitStatus}`);
        this.#program = join(this.#directory, 'no-such-program');
        return node.release('LAUNCH_CONTAINER');
      case 'KILL_CONTAINER':
        return node.system.send(nm.manager(NODE.id), { type: 'STOP_CONTAINER', containerId: this.input.container.id });
      case 'CONTAINER_KILLED_ON_REQUEST':
        if (node.isHeld('LAUNCH_CONTAINER')) await node.release('LAUNCH_CONTAINER');
        return node.release('CLEANUP_CONTAINER');
      case 'UPDATE_CONTAINER_TOKEN':
        // The model repeats one version, which the node would not pass on twice.
        return node.system.send(nm.container(NODE.id, this.input.container.id), event);
      case 'CONTAINER_RESOURCES_CLEANEDUP':
        return node.release('RELEASE');
    }
  }

  #checkNothingIsLeft() {
    const { system } = this.node;
    const holders = system.snapshot(nm.tracker(NODE.id)).context.entries.flatMap((entry) => entry.holders);
    expect([system.actors('container'), holders, this.ports.processCount()]).toEqual([[], [], 0]);
  }

  #checkProcess({ type, exitStatus }) {
    const { container, spec } = this.input;
    if (type === 'CONTAINER_LAUNCHED') expect(this.ports.signal(container.id, 0)).toBe(true);
    if (!/EXITED|KILLED/.test(type)) return;
    expect(this.ports.processCount()).toBe(0);
    if (!existsSync(this.#exitFile)) return;
    rmSync(this.#exitFile);
    const links = Object.entries(spec.resources ?? {}).sort(([a], [b]) => a.localeCompare(b));
    const printed = readFileSync(join(this.ports.logDir(container.id), 'stdout'), 'utf8');
    expect(printed, `stdout of a task that exited with ${exitStatus ?? 0}`).toBe(
      links
        .map(([, { url }]) => contentOf(url, FILE_BYTES))
        .join('')
        .repeat(++this.#runs),
    );
  }
}

test('real processes follow every covering path of the container, and leave nothing behind', async ({ annotate }) => {
  const coverage = new Coverage();
  for (const path of testModel('container').getCoveringPaths()) await testPath(path, new LiveContainer(coverage));
  await annotate(describeCoverage(coverage.report()).join('\n'));
  const { states, transitions } = coverage.report().container;
  expect([...states.missing, ...transitions.missing]).toEqual([]);
});
