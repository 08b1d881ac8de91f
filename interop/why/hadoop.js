// A real ResourceManager with its web server, whose nodes and masters are played from here.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { applicationId, attemptId } from '../../dist/records/ids.js';
import { HOSTS, SOURCES, withHadoop } from '../differential/hadoop.js';

const OWN_SOURCES = ['ServingPlayer.java', '../differential/fair/SteppedFairScheduler.java'].map((name) =>
  fileURLToPath(new URL(name, import.meta.url)),
);
const FAIR_SCHEDULER = 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.SteppedFairScheduler';
const CLUSTER_TIMESTAMP = 1;

const size = (memory) => ({ memory, vcores: 1 });

/** `elements` are by key, as `why` names them: `root.a.maxAMShare`, `user.ann.maxRunningApps` or one at the top. */
export function allocationFile(elements) {
  const under = (owner) =>
    Object.entries(elements).flatMap(([key, value]) => {
      const name = key.slice(owner.length);
      return key.startsWith(owner) && !name.includes('.') ? `<${name}>${value}</${name}>` : [];
    });
  const namesUnder = (owner) =>
    new Set(
      Object.keys(elements).flatMap(
        (key) => (key.startsWith(owner) && /^(\w+)\./.exec(key.slice(owner.length))?.[1]) || [],
      ),
    );
  const element = (tag, owner) => (name) => {
    const own = `${owner}${name}.`;
    return `<${tag} name="${name}">${[...under(own), ...[...namesUnder(own)].map(element(tag, own))].join('')}</${tag}>`;
  };
  const users = [...namesUnder('user.')].map(element('user', 'user.'));
  return `<allocations>${[element('queue', '')('root'), ...users, ...under('')].join('\n')}</allocations>`;
}

class Cluster {
  #send;
  #allocations;
  #applications = 0;
  #hosts = 0;
  nodes = new Set();
  /** By node, the containers that it reports as running. */
  running = new Map();
  /** How many containers each application holds. */
  containers = {};

  constructor(send, directory) {
    this.#send = send;
    this.#allocations = join(directory, 'fair-scheduler.xml');
  }

  async play(step) {
    const reply = await this.#send(step);
    if (reply.failure) throw new Error(`${step.op}: ${reply.failure}`);
    this.containers = reply.containers ?? {};
    return reply;
  }

  /** Keys that begin with `yarn.` are Hadoop's. Any other makes it the Fair Scheduler, and is in its allocation file. */
  #properties() {
    const entries = Object.entries(this.settings).map(([key, value]) => [key, String(value)]);
    const site = Object.fromEntries(entries.filter(([key]) => /^(yarn|hadoop)\./.test(key)));
    const elements = Object.fromEntries(entries.filter(([key]) => !(key in site)));
    if (Object.keys(elements).length === 0) return site;
    writeFileSync(this.#allocations, allocationFile(elements));
    return {
      ...site,
      'yarn.resourcemanager.scheduler.class': FAIR_SCHEDULER,
      'yarn.scheduler.fair.allocation.file': this.#allocations,
      'yarn.scheduler.fair.update-interval-ms': '0',
    };
  }

  async start(settings, labels = []) {
    this.settings = settings;
    this.nodes.clear();
    this.running.clear();
    [this.#applications, this.#hosts] = [0, 0];
    const groups = { ann: '', bob: '', cy: '', boss: '' };
    ({ url: this.url } = await this.play({ op: 'start', properties: this.#properties(), labels, groups }));
  }

  refresh(changes) {
    this.settings = { ...this.settings, ...changes };
    return this.play({ op: 'refresh', properties: this.#properties() });
  }

  async addNode(memory, { label = '', vcores = 8, rack = '/default-rack' } = {}) {
    const node = HOSTS[this.#hosts++];
    await this.play({ op: 'addNode', node, label, rack, capacity: { memory, vcores } });
    this.nodes.add(node);
    return node;
  }

  loseNode(node) {
    this.nodes.delete(node);
    return this.play({ op: 'loseNode', node });
  }

  sicken(node, report) {
    this.nodes.delete(node);
    return this.play({ op: 'sicken', node, report });
  }

  /** Enough heartbeats for every container that these scenarios can place. */
  async beat(rounds = 12) {
    for (let round = 0; round < rounds; round++)
      for (const node of this.nodes) {
        const running = (this.running.get(node) ?? []).map((id) => ({ id }));
        await this.play({ op: 'heartbeat', node, running, completed: [] });
      }
  }

  async endContainers() {
    for (const [node, ids] of this.running)
      await this.play({ op: 'heartbeat', node, running: [], completed: ids.map((id) => ({ id, exitStatus: 143 })) });
    this.running.clear();
  }

  /** Long enough for any timeout and warning here to run out. */
  async preempt() {
    for (let round = 0; round < 20; round++) {
      await this.play({ op: 'preempt' });
      await this.beat(1);
    }
  }

  async submit(queue, user = 'ann', memory = 1024) {
    const app = applicationId(CLUSTER_TIMESTAMP, ++this.#applications);
    await this.play({ op: 'submit', app, queue, user, master: size(memory) });
    return app;
  }

  /** Submits an application, and registers its master. */
  async run(queue, user, memory) {
    const app = await this.submit(queue, user, memory);
    await this.beat(2);
    await this.play({ op: 'register', attempt: attemptId(app, 1) });
    return app;
  }

  /** Each row may set any field of an ask. */
  allocate(app, rows, blacklist) {
    const asks = rows.map(({ memory = 1024, ...row }) => ({
      ...{ priority: 1, allocationRequestId: 0, location: '*', resource: size(memory), count: 1, relaxLocality: true },
      ...row,
    }));
    return this.play({ op: 'allocate', attempt: attemptId(app, 1), asks, releases: [], blacklist });
  }

  async ask(app, ...rows) {
    await this.allocate(app, rows);
    await this.beat();
  }

  /** `call` counts the master's calls from 0. */
  askTagged(app, { count, apart, call }) {
    return this.play({ op: 'askTagged', attempt: attemptId(app, 1), tag: 'server', count, apart, call });
  }
}

/** One JVM, in which each `start` makes a new ResourceManager. */
export function startHadoop() {
  const directory = mkdtempSync(join(tmpdir(), 'yarnlet-why-'));
  return new Promise((started, failed) => {
    const ended = withHadoop(
      (send) =>
        new Promise((release) => {
          const stop = () => {
            release();
            return ended.finally(() => rmSync(directory, { recursive: true }));
          };
          started(Object.assign(new Cluster(send, directory), { stop }));
        }),
      'ServingPlayer',
      [...SOURCES, ...OWN_SOURCES],
    ).catch(failed);
  });
}
