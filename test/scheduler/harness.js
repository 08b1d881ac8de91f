import { expect } from 'vitest';
import { fairSchedulerConfig } from '../../src/records/fair-spec.ts';
import { applicationId, attemptId } from '../../src/records/ids.ts';
import { schedulerConfig } from '../../src/records/scheduler-config.ts';
import { findBreaches } from '../../src/runtime/invariant.ts';
import { RunningActor } from '../../src/runtime/running-actor.ts';
import { serviceState } from '../../src/runtime/service.ts';
import { SchedulerReader, schedulerInvariants } from '../../src/scheduler/reader.ts';
import { scheduler } from '../../src/scheduler/scheduler.ts';

export const gb = (size, vcores = 1) => ({ memory: size * 1024, vcores });

export const row = (location, count, size, more = {}) => ({
  priority: 1,
  allocationRequestId: 0,
  location,
  resource: typeof size === 'number' ? gb(size) : size,
  count,
  relaxLocality: true,
  ...more,
});

/** A leaf in which neither the AM limit nor the user limit gets in a test's way. */
export const roomy = (name, capacity, more = {}) => ({ name, capacity, amShare: 1, userLimitFactor: 100, ...more });

/** A spec with `fair` is the Fair Scheduler's. */
export const configOf = (spec) =>
  spec.fair ? fairSchedulerConfig(spec.fair) : schedulerConfig({ queues: [roomy('default', 100)], ...spec });

/** The scheduler's service alone, with the rest of the ResourceManager driven by hand. */
export class Rig {
  sent = [];
  timers = new Map();
  now = 0;
  #apps = 0;

  /** `checked: false` leaves the invariants to the test. `parts` go to `scheduler()`. */
  constructor(spec = {}, { eager = false, checked = true, parts } = {}) {
    this.logic = scheduler(parts);
    this.checked = checked;
    const config = configOf(spec);
    this.actor = new RunningActor('rm/scheduler', 'scheduler', this.logic, { input: { config, eager } });
  }

  get state() {
    return serviceState(this.actor.snapshot);
  }

  get reader() {
    return new SchedulerReader(this.state);
  }

  saved() {
    return JSON.stringify(this.actor.save());
  }

  restore(saved = this.saved()) {
    this.actor = new RunningActor('rm/scheduler', 'scheduler', this.logic, { saved: JSON.parse(saved) });
  }

  breaches() {
    return findBreaches({ actors: () => [this.actor] }, schedulerInvariants, 'always');
  }

  /** Returns the messages that the step sent, each with its `to`. */
  send(message) {
    const step = this.actor.step('test', message, this.now);
    if (step.error) throw step.error;
    const { outputs } = this.actor;
    this.invalid = Boolean(step.invalid) || outputs.some(({ event }) => event?.invalid);
    for (const { type, name, request } of outputs) {
      if (type === 'OPEN') this.timers.set(name, request);
      if (type === 'CANCEL') this.timers.delete(name);
    }
    if (this.checked && (this.invalid || this.breaches().length > 0)) {
      expect({ message, invalid: this.invalid, breaches: this.breaches() }).toEqual({ message });
    }
    const sent = outputs.filter(({ type }) => type === 'SEND').map(({ to, message }) => ({ to, ...message }));
    this.sent.push(...sent);
    return sent;
  }

  fire(name) {
    const { message } = this.timers.get(name);
    this.timers.delete(name);
    return this.send(message);
  }

  addNode(id, size = 8, { occupied = [], ...more } = {}) {
    const capacity = typeof size === 'number' ? gb(size, 8) : size;
    return this.send({ type: 'NODE_ADDED', node: { id, host: id, rack: '/r1', capacity, ...more }, occupied });
  }

  /** Adds n1, n2 and so on. */
  addNodes(count, size = 8) {
    for (let index = 1; index <= count; index++) this.addNode(`n${index}`, size);
    return this;
  }

  removeNode(nodeId, diagnostics = 'lost') {
    return this.send({ type: 'NODE_REMOVED', nodeId, diagnostics });
  }

  beat(nodeId, { launched = [], completed = [], periodic = true } = {}) {
    return this.send({ type: 'NODE_UPDATE', nodeId, launched, completed, periodic });
  }

  rounds(count = 1) {
    for (let round = 0; round < count; round++) for (const id of this.state.nodes.keys()) this.beat(id);
  }

  launch(...containers) {
    for (const { id, nodeId, resource, version } of containers)
      this.beat(nodeId, { launched: [{ id, resource, version }] });
  }

  finish({ id, nodeId }) {
    return this.beat(nodeId, { completed: [{ id, exitStatus: 0, diagnostics: '' }] });
  }

  /** Without `am`, its size in GB, the AM is unmanaged. A rejected application has `rejection` and no attempt. */
  submit({ am, ...more } = {}) {
    const id = applicationId(1, ++this.#apps);
    const master = am && { master: { resource: gb(am) } };
    const application = { id, name: 'job', user: 'ann', queue: 'default', ...master, ...more };
    const [{ diagnostics, queue, priority }] = this.send({ type: 'APP_ADDED', application });
    const app = { id, attemptId: attemptId(id, 1), queue, priority, rejection: diagnostics };
    if (queue) this.send({ type: 'APP_ATTEMPT_ADDED', attemptId: app.attemptId });
    return app;
  }

  end(app) {
    return this.send({ type: 'APP_REMOVED', applicationId: app.id });
  }

  /** Returns the allocation, or the refusal. */
  allocate(app, changes = {}) {
    const sent = this.send({ type: 'ALLOCATE', attemptId: app.attemptId, asks: [], releases: [], ...changes });
    const reply = sent.find(({ type }) => type === 'ALLOCATION' || type === 'ALLOCATION_REFUSED');
    return reply.allocation ?? reply;
  }

  ask(app, count, size, more) {
    return this.allocate(app, { asks: [row('*', count, size, more)] });
  }

  collect(app) {
    return this.allocate(app).granted;
  }

  /** Gets one container on each node named, and launches it. */
  run(app, size, ...nodeIds) {
    return nodeIds.map((nodeId) => {
      const strict = { relaxLocality: false, priority: 0 };
      const { rack } = this.state.nodes.get(nodeId).info;
      const asks = [row(nodeId, 1, size, { priority: 0 }), row(rack, 1, size, strict), row('*', 1, size, strict)];
      this.allocate(app, { asks });
      this.beat(nodeId);
      const [container] = this.collect(app);
      this.launch(container);
      return container;
    });
  }

  /** Asks for more than there is, and lets every node offer until nothing more is granted. Returns GB in use. */
  fill(app, size = 1, count = 100) {
    this.ask(app, count, size);
    for (let before; before !== this.state.containers.size; ) {
      before = this.state.containers.size;
      this.rounds(1);
    }
    return this.app(app).allocated.memory / 1024;
  }

  app({ id }) {
    const containers = this.reader.containersOf(id).filter(({ state }) => state !== 'RESERVED');
    return { ...this.reader.application(id), containers };
  }

  queue(name, label) {
    return this.reader.queue(name, label);
  }

  node(id) {
    return this.reader.node(id);
  }

  totals() {
    return this.reader.totals();
  }

  why({ id }) {
    return this.reader.why(id);
  }
}
