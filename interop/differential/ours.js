// Plays a script's steps on yarnlet's whole ResourceManager, and reports what ScriptPlayer.java does of Hadoop's.

import { invariants } from '../../dist/actors/invariants/index.js';
import { applicationReports } from '../../dist/actors/reports/applications.js';
import { schedulerOf } from '../../dist/actors/reports/nodes.js';
import { recoveryActors, resourceManager, resourceManagerLogic } from '../../dist/actors/resource-manager/wiring.js';
import { MONITOR_ACTOR, withMonitor } from '../../dist/actors/specification/monitor.js';
import { readConfiguration } from '../../dist/hadoop/config/read.js';
import { rm } from '../../dist/records/addresses.js';
import { minus, NO_RESOURCE } from '../../dist/records/resource.js';
import { findBreaches } from '../../dist/runtime/invariant.js';
import { System } from '../../dist/runtime/system.js';

const text = ({ memory, vcores, custom }) => `${memory}/${vcores}/${custom?.gpu ?? 0}`;
const descent = (queue) => [queue, ...queue.children.flatMap(descent)];
const LAUNCH = { command: { kind: 'exec', argv: ['true'] } };

export async function configOf(properties) {
  const { cluster, properties: read } = await readConfiguration(properties);
  if (read.errors.length > 0) throw new Error(read.errors.map(({ key, message }) => `${key}: ${message}`).join('\n'));
  return cluster;
}

export class OurResourceManager {
  #now = 0;
  #starts = 0;
  #replies = [];
  #nodes = new Map();
  #responseIds = new Map();

  constructor(config, { groups, labels, eager = false, restarts = false }) {
    Object.assign(this, { groups, labels, eager, restarts, isFair: config.scheduler.fair !== undefined });
    // Time passes by a millisecond a step, and no timer fires.
    this.system = new System(withMonitor({ logic: resourceManagerLogic }), {
      now: () => this.#now,
      wake() {},
      serve() {},
      cancel() {},
    });
    this.system.events$.subscribe(({ type, address, message, invalid, error }) => {
      if (invalid || error) this.fault = error ?? new Error(`${message.type} is invalid at ${address}`);
      if (type !== 'left') return;
      if (message.type !== 'START_CONTAINER') this.#replies.push(message);
      else this.system.send(message.replyTo, { type: 'LAUNCHED', containerId: message.container.id });
    });
    this.system.spawn(MONITOR_ACTOR);
    for (const spec of restarts ? recoveryActors() : []) this.system.spawn(spec);
    this.#start(config);
  }

  #start(config) {
    const options = { eager: this.eager, store: this.restarts, epoch: this.#starts++ };
    for (const spec of resourceManager(config, options)) this.system.spawn(spec);
    this.system.bus.drain();
  }

  get scheduler() {
    return schedulerOf(this.system);
  }

  /** Sends a message, lets all that follows happen, and gives the first reply of one of these types. */
  #call(to, message, ...types) {
    this.#replies = [];
    this.system.send(to, { ...message, replyTo: 'driver' });
    this.system.bus.drain();
    return this.#replies.find(({ type }) => types.includes(type));
  }

  #update({ app, user }, message) {
    const update = { ...message, applicationId: app, caller: { user, groups: this.groups[user].split(',') } };
    return this.#call(rm.scheduler, update, 'APP_UPDATED') ? 'done' : 'refused';
  }

  #steps = {
    addNode: ({ node, rack, capacity, label, running: occupied = [], completed }) => {
      const info = { id: node, host: node, rack, capacity, ...(label && { label }) };
      const { generation } = this.#call(
        rm.nodes,
        { type: 'REGISTER_NODE', node: info, occupied, completed },
        'NODE_REGISTERED',
      );
      this.#nodes.set(node, { generation, responseId: 0 });
    },
    heartbeat: ({ node, running, completed }) => {
      const status = { type: 'STATUS_UPDATE', nodeId: node, periodic: true, running, completed, applications: [] };
      const beat = { ...status, ...this.#nodes.get(node), health: { healthy: true, report: '' } };
      const { generation, responseId, containersToCleanUp } = this.#call(rm.node(node), beat, 'HEARTBEAT_RESPONSE');
      this.#nodes.set(node, { generation, responseId });
      return { stop: containersToCleanUp.filter((id) => running.some((each) => each.id === id)).sort() };
    },
    loseNode: ({ node }) => void this.#call(rm.node(node), { type: 'EXPIRE' }),
    submit: ({ app, user, queue, priority, keepContainers, master }) => {
      const submission = {
        id: app,
        name: 'job',
        user,
        groups: this.groups[user].split(','),
        queue,
        priority,
        keepContainers,
      };
      submission.master = master ? { managed: true, resource: master, launch: LAUNCH } : { managed: false };
      this.#call(rm.apps, { type: 'SUBMIT', submission });
    },
    kill: ({ app }) => void this.#call(rm.app(app), { type: 'KILL', diagnostics: '' }),
    prioritize: (step) => this.#update(step, { type: 'UPDATE_PRIORITY', priority: step.priority }),
    move: (step) => this.#update(step, { type: 'MOVE_APP', queue: step.queue }),
    register: ({ attempt }) => {
      const endpoint = { host: '127.0.0.1', rpcPort: 0, trackingUrl: '' };
      return this.#call(rm.amService, { type: 'REGISTER_AM', attemptId: attempt, endpoint }, 'AM_REGISTERED')
        ? 'done'
        : 'refused';
    },
    allocate: ({ attempt, asks, releases, blacklist }) => {
      const responseId = this.#responseIds.get(attempt) ?? 0;
      const call = { type: 'ALLOCATE_CALL', attemptId: attempt, responseId, progress: 0, asks, releases, blacklist };
      const response = this.#call(rm.amService, call, 'ALLOCATE_RESPONSE');
      if (!response) return 'refused';
      this.#responseIds.set(attempt, response.responseId);
      const describe = ({ id, host, resource, priority, allocationRequestId }) =>
        `${id} ${host} ${text(resource)} ${priority}/${allocationRequestId}`;
      return {
        granted: response.granted.map(describe).sort(),
        completed: response.completed.map(({ id, exitStatus }) => `${id} ${exitStatus}`).sort(),
        preempting: response.preempting.toSorted(),
        headroom: text(response.headroom),
        clusterNodes: response.clusterNodes,
      };
    },
    unregister: ({ attempt }) => {
      const outcome = { finalStatus: 'SUCCEEDED', diagnostics: '' };
      this.#call(rm.amService, { type: 'FINISH_AM', attemptId: attempt, outcome });
    },
    preempt: () => void this.#call(rm.scheduler, { type: 'PREEMPTION_DUE' }),
    restart: async ({ properties }) => {
      const config = await configOf(properties);
      this.system.stopDaemon('rm');
      this.#responseIds.clear();
      this.#start(config);
    },
    endRecovery: () => void this.#call(rm.scheduler, { type: 'RECOVERY_DUE' }),
    refresh: async ({ properties }) => {
      const { scheduler: config } = await configOf(properties);
      return this.#call(rm.scheduler, { type: 'REFRESH_QUEUES', config }, 'QUEUES_REFRESHED') ? 'done' : 'refused';
    },
  };

  async play(step) {
    this.#now++;
    const reply = (await this.#steps[step.op](step)) ?? 'done';
    const [breach] = findBreaches(this.system, invariants, 'always');
    if (this.fault || breach) throw this.fault ?? new Error(`${breach.invariant}: ${breach.detail}`);
    const reports = applicationReports(this.system);
    const held = this.scheduler
      .waitingApplications()
      .filter((id) => this.scheduler.application(id).attempt.stage === 'held');
    const totals = { nodes: this.#nodeTotals(), queues: this.#queueTotals(), apps: this.#appTotals(reports) };
    return { reply, ...totals, held };
  }

  #nodeTotals() {
    const totals = this.scheduler.nodes().map(({ id, used, containers, stopping, reservation }) => [
      id,
      {
        used: text(used),
        containers: [...containers.map(({ id }) => id), ...stopping].sort(),
        reserved: reservation?.id ?? '',
        ...(this.isFair && { warned: containers.filter(({ warned }) => warned).map(({ id }) => id) }),
      },
    ]);
    return Object.fromEntries(totals);
  }

  #fairTotals() {
    const totals = descent(this.scheduler.queue()).map(({ path, used, reserved, guaranteed, leaf, fair }) => [
      path,
      {
        used: text(minus(used, reserved)),
        demand: fair.demand.memory,
        usedByMasters: text(leaf?.amUsed ?? NO_RESOURCE),
        fairShare: text(fair.fairShare),
        steadyShare: text(guaranteed),
      },
    ]);
    return Object.fromEntries(totals);
  }

  #queueTotals() {
    if (this.isFair) return this.#fairTotals();
    const queues = ['', ...this.labels].flatMap((label) => descent(this.scheduler.queue('root', label)));
    const totals = queues
      .filter(({ used }) => used.memory > 0)
      .map(({ path, label, used, reserved, guaranteed, maximum }) => [
        `${path}@${label}`,
        { used: text(used), reserved: text(reserved), guaranteed: text(guaranteed), maximum: text(maximum) },
      ]);
    return Object.fromEntries(totals);
  }

  #appTotals(reports) {
    const totals = reports.map(({ id, state, attempts }) => {
      const { queue, priority, attempt, pending } = this.scheduler.application(id) ?? {};
      if (!attempt) return [id, { state }];
      return [
        id,
        {
          state,
          attempt: attempts.length,
          queue,
          priority,
          active: attempt.stage === 'active',
          pending: text(pending),
        },
      ];
    });
    return Object.fromEntries(totals);
  }
}
