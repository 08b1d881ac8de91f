// Draws a script by playing the nodes, clients and ApplicationMasters of our own ResourceManager.
import { applicationId, applicationOfContainer, attemptId } from '../../dist/records/ids.js';
import { allQueues, canAccess, isLeaf } from '../../dist/records/queue-config.js';
import { GROUPS, PREFIX, randomProperties, siteSettings } from './configurations.js';
import { diceFor } from './dice.js';
import { HOSTS } from './hadoop.js';
import { configOf, OurResourceManager } from './ours.js';

export const STEPS = 150;
export const rackOf = (host) => (host < 'n3' ? '/r1' : '/r2');

/** A script in the making, with what our ResourceManager showed after each step. */
export class Recording {
  steps = [];
  seen = [];

  static async of(properties, { eager = false, restarts = false } = {}) {
    const config = await configOf(properties);
    const queues = allQueues(config.scheduler.root);
    const labels = [...new Set(queues.flatMap(({ partitions }) => Object.keys(partitions)))].filter(Boolean);
    const ours = new OurResourceManager(config, { groups: GROUPS, labels, eager, restarts });
    return Object.assign(new Recording(), { properties, labels, eager, restarts, ours, config: config.scheduler });
  }

  get script() {
    return {
      properties: this.properties,
      groups: GROUPS,
      labels: this.labels,
      eager: this.eager,
      restarts: this.restarts,
      steps: this.steps,
    };
  }

  async play(step) {
    const seen = await this.ours.play(step);
    this.steps.push(step);
    this.seen.push(seen);
    return seen;
  }
}

export class Author {
  /** By host: the containers reported running, and those of them that the node has been told to stop. */
  nodes = new Map();
  hardware = new Map();
  owners = new Map();
  registered = new Set();
  sizes = new Map();

  constructor(dice, recording) {
    Object.assign(this, { dice, recording, config: recording.config });
    this.leaves = allQueues(this.config.root).filter(isLeaf);
  }

  play = (step) => this.recording.play(step);

  /** An application that is still in a queue, with what is known of it. */
  someApp(accepts = () => true) {
    const apps = Object.entries(this.recording.seen.at(-1).apps)
      .filter(([, { state, attempt }]) => attempt && state !== 'FINISHED')
      .map(([app, facts]) => ({ ...facts, app, attempt: attemptId(app, facts.attempt), ...this.owners.get(app) }));
    return this.dice.pick(apps.filter(accepts));
  }

  size(most) {
    const { dice, config } = this;
    // Hadoop's multi-node mode reserves by other rules than ours, so those scripts leave no fragments.
    if (config.multiNodePlacement) return { memory: config.minimumAllocation.memory, vcores: 1 };
    const memory = dice.chance(0.4) ? 1024 : dice.between(1, most) * 1024 - dice.pick([0, 0, 300]);
    const gpu = config.resourceTypes.length > 0 && dice.chance(0.2);
    return { memory, vcores: dice.pick([1, 1, 2, 3]), ...(gpu && { custom: { gpu: 1 } }) };
  }

  async addNode() {
    const { dice } = this;
    const node = HOSTS.slice(0, 6).find((host) => !this.nodes.has(host));
    if (!node) return;
    const label = node > 'n2' && dice.chance(0.5) ? (dice.pick(this.recording.labels) ?? '') : '';
    const memory = this.config.multiNodePlacement ? 4096 : dice.pick([8192, 8192, 6144, 12_288]);
    const capacity = {
      memory,
      vcores: dice.pick([8, 8, 12]),
      ...(this.config.resourceTypes.length > 0 && dice.chance(0.6) && { custom: { gpu: 2 } }),
    };
    this.nodes.set(node, { running: new Map(), stopping: new Set() });
    if (!this.hardware.has(node)) this.hardware.set(node, { capacity, label });
    await this.play({ op: 'addNode', node, rack: rackOf(node), ...this.hardware.get(node) });
  }

  async loseNode() {
    if (this.nodes.size < 3) return;
    const node = this.dice.pick([...this.nodes.keys()].filter((host) => host > 'n1'));
    this.nodes.delete(node);
    await this.play({ op: 'loseNode', node });
  }

  async heartbeat(node = this.dice.pick([...this.nodes.keys()])) {
    const { dice } = this;
    const { running, stopping } = this.nodes.get(node);
    const { containers } = this.recording.ours.scheduler.node(node);
    const { apps } = this.recording.seen.at(-1);
    const endsNow = (id) => {
      if (stopping.has(id)) return dice.chance(0.6);
      if (!containers.find((container) => container.id === id)?.master) return dice.chance(0.08);
      return dice.chance(apps[applicationOfContainer(id)].state === 'FINISHED' ? 0.7 : 0.02);
    };
    const completed = [...running.keys()]
      .filter(endsNow)
      .map((id) => ({ id, exitStatus: dice.pick([0, 0, 1]), diagnostics: '' }));
    for (const { id } of completed) running.delete(id);
    for (const { id, resource, state } of containers)
      if (state === 'ACQUIRED' && dice.chance(0.8)) running.set(id, { id, resource });
    const { reply } = await this.play({ op: 'heartbeat', node, running: [...running.values()], completed });
    for (const id of reply.stop) stopping.add(id);
  }

  async round() {
    for (const node of [...this.nodes.keys()]) await this.heartbeat(node);
  }

  someQueue() {
    const { name, path } = this.dice.pick(this.leaves);
    return this.dice.pick([path, path, name]);
  }

  async submit() {
    const { dice } = this;
    const app = applicationId(1, this.owners.size + 1);
    const user = dice.pick(Object.keys(GROUPS));
    const master = dice.chance(0.75) ? this.size(2) : undefined;
    this.owners.set(app, { user, managed: Boolean(master) });
    const queue = dice.chance(0.2) ? dice.pick(['default', 'default', 'root.a.made', 'nowhere']) : this.someQueue();
    const priority = dice.chance(0.25) ? dice.between(0, 4) : undefined;
    await this.play({
      op: 'submit',
      app,
      user,
      queue,
      master,
      priority,
      keepContainers: Boolean(master) && dice.chance(0.3),
    });
  }

  /** An attempt whose ApplicationMaster has started, registered if it was not. */
  async someMaster() {
    const { scheduler } = this.recording.ours;
    const hasStarted = ({ app, managed }) =>
      !managed || scheduler.containersOf(app).some(({ master, state }) => master && state !== 'RESERVED');
    const found = this.someApp(hasStarted);
    if (found && !this.registered.has(found.attempt)) {
      this.registered.add(found.attempt);
      await this.play({ op: 'register', attempt: found.attempt });
    }
    return found;
  }

  kindOfAsk() {
    return this.config.multiNodePlacement
      ? 'any'
      : this.dice.pick(['any', 'any', 'any', 'host', 'host', 'rack', 'strict']);
  }

  rows(attempt, queue) {
    const { dice } = this;
    const key = { priority: dice.between(1, 2), allocationRequestId: dice.pick([0, 0, 1]) };
    const name = `${attempt} ${key.priority} ${key.allocationRequestId}`;
    // One key keeps one size, label and kind of locality, as Hadoop's own client insists.
    const kind = this.kindOfAsk();
    const label = kind === 'any' && dice.chance(0.4) ? dice.pick(this.recording.labels) : undefined;
    if (!this.sizes.has(name)) this.sizes.set(name, { resource: this.size(dice.pick([3, 7, 9])), kind, label });
    const terms = this.sizes.get(name);
    const count = dice.chance(0.15) ? 0 : dice.between(1, dice.pick([3, 12]));
    // Hadoop would refuse to cancel an ask that is too large, or is for a label that its queue may not use.
    const { scheduler } = this.recording.ours;
    const isBarred = count === 0 && !canAccess(scheduler.queueTerms(scheduler.queue(queue)).config, terms.label ?? '');
    const row = (location, relaxLocality) => ({
      ...key,
      location,
      resource: count > 0 ? terms.resource : this.config.minimumAllocation,
      count,
      relaxLocality,
    });
    const hosts = [...new Set([dice.pick(HOSTS.slice(0, 6)), dice.pick(HOSTS.slice(0, 3))])];
    const relax = terms.kind !== 'strict';
    const racks = terms.kind === 'any' ? [] : [...new Set(hosts.map(rackOf))].map((rack) => row(rack, relax));
    const named = terms.kind === 'host' || !relax ? hosts.map((host) => row(host, true)) : [];
    return [...named, ...racks, { ...row('*', relax), label: isBarred ? undefined : terms.label }];
  }

  async allocate({ asking = true } = {}) {
    const { dice } = this;
    const { app, attempt, queue } = (await this.someMaster()) ?? {};
    if (!app) return;
    const containers = this.recording.ours.scheduler.containersOf(app).filter(({ state }) => state !== 'RESERVED');
    const held = containers.filter(({ state, master }) => state !== 'ALLOCATED' && !master).map(({ id }) => id);
    const places = [dice.pick([...HOSTS.slice(0, 6), '/r1'])];
    const blacklist = dice.chance(0.1)
      ? dice.pick([
          { add: places, remove: [] },
          { add: [], remove: places },
        ])
      : undefined;
    await this.play({
      op: 'allocate',
      attempt,
      asks: asking ? this.rows(attempt, queue) : [],
      releases: dice.some(held, 0.08),
      blacklist,
    });
  }

  poll = () => this.allocate({ asking: false });

  async unregister() {
    const found = await this.someMaster();
    if (found) await this.play({ op: 'unregister', attempt: found.attempt });
  }

  async preempt() {
    if (!this.config.preemption.enabled) return;
    for (let round = this.dice.between(1, 3); round > 0; round--) await this.play({ op: 'preempt' });
  }

  refreshed() {
    const { dice } = this;
    const key = `${PREFIX}${dice.pick(this.leaves).path}.${dice.pick(['user-limit-factor', 'maximum-am-resource-percent'])}`;
    return { ...this.recording.properties, [key]: dice.pick(['0.5', '1']) };
  }

  async administer() {
    const { dice } = this;
    const { app, user, active, queue: current } = this.someApp() ?? {};
    const op = dice.pick(['kill', 'kill', 'prioritize', 'prioritize', 'move', 'refresh']);
    const queue = dice.pick(this.leaves).path;
    if (op === 'refresh') await this.play({ op, properties: this.refreshed() });
    else if (app && (op !== 'move' || (active && queue !== current))) {
      await this.play({ op, app, user, priority: dice.between(0, 4), queue });
    }
  }
}

/** How often each move is drawn. */
export const MOVES = Object.entries({
  heartbeat: 16,
  round: 8,
  allocate: 14,
  poll: 6,
  submit: 6,
  preempt: 6,
  administer: 2,
  unregister: 1,
  addNode: 1,
  loseNode: 1,
}).flatMap(([move, weight]) => Array(weight).fill(move));

/** With `queues`, the keys of a capacity-scheduler.xml, the script runs on those and not on a random tree. */
export async function record(seed, queues) {
  const dice = diceFor(seed);
  const recording = await Recording.of(queues ? { ...siteSettings(dice), ...queues } : randomProperties(dice));
  return write(new Author(dice, recording));
}

export async function write(author) {
  const { dice, recording } = author;
  for (let nodes = dice.between(2, 5); nodes > 0; nodes--) await author.addNode();
  for (let apps = 0; apps < 3; apps++) await author.submit();
  while (recording.steps.length < STEPS) await author[dice.pick(MOVES)]();
  return recording;
}
