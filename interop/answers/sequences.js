// A seeded sequence of calls, right and wrong. It is drawn as it is played, from the seed and from what the cluster
// has answered, so two clusters that answer alike get the same calls.
import { setTimeout } from 'node:timers/promises';
import { diceFor } from '../differential/dice.js';

const MOVES_IN_A_SEQUENCE = 45;
const USERS = ['alice', 'bob', 'eve', 'boss'];
const QUEUES = ['default', 'root.default', 'dev', 'teams', 'root', 'closed', 'nowhere'];
const SLEEP = { command: ['exec sleep 600'] };

const size = (memory, vcores = 1) => ({ memory, virtual_cores: vcores });
const padded = (number, width) => String(number).padStart(width, '0');
const suffix = ({ cluster_timestamp: timestamp, id }) => `${timestamp}_${padded(id, 4)}`;
const attemptOf = (id, attemptId = 1) => ({ application_id: id, attemptId });
const containerOf = (id, number) => ({ app_attempt_id: attemptOf(id), id: number });

class Sequence {
  /** `{ id, user, managed }`, and for an unmanaged one `token`, `responseId` and `containers`. */
  apps = [];
  nodeTokens = new Map();

  constructor(caller, seed) {
    this.caller = caller;
    this.dice = diceFor(seed);
    this.lastId = 100 * seed;
  }

  /** Our own numbers, so that one sequence's ids do not depend on how another went. */
  nextId(timestamp) {
    return { id: ++this.lastId, cluster_timestamp: timestamp };
  }

  /** The first choice, unless the dice say to be wrong. */
  mostly(usual, ...others) {
    return this.dice.chance(0.75) ? usual : this.dice.pick(others);
  }

  /** An application, now and then one that does not exist, with a user to call about it. */
  someApp() {
    const unknown = { id: { cluster_timestamp: 1, id: 7 }, user: 'alice' };
    const app = (this.dice.chance(0.9) && this.dice.pick(this.apps)) || unknown;
    return { ...app, name: `application_${suffix(app.id)}`, user: this.mostly(app.user, ...USERS) };
  }

  client(user, method, request) {
    return this.caller.rpc('client', user, method, request);
  }

  async report({ id }, user = 'boss') {
    return (await this.caller.ask('client', user, 'getApplicationReport', { application_id: id })).application_report;
  }

  /** For what depends on a process that ends by itself. */
  async until(check) {
    while (!(await check())) await setTimeout(10);
    await this.caller.settle();
  }

  async admit(app, isDoomed) {
    await this.caller.settle();
    const report = await this.report(app, app.user);
    if (!report) return;
    this.apps.push(Object.assign(app, { token: report.am_rm_token, responseId: 0, containers: [] }));
    if (!isDoomed) return;
    // If it got no container, it would fail at a time that no call could wait for.
    if (!(report.launchTime > 0)) await this.client('boss', 'forceKillApplication', { application_id: app.id });
    await this.until(async () => ['FAILED', 'KILLED'].includes((await this.report(app)).yarn_application_state));
  }

  someMaster() {
    return this.dice.pick(this.apps.filter(({ token }) => token));
  }

  /** Two calls with a rest between them, taken as one: which of them brings a piece of news is a matter of timing. */
  async allocate(app, request) {
    const call = async (more) => {
      const response = await this.caller.ask('master', app.token, 'allocate', { response_id: app.responseId, ...more });
      app.responseId = response.response_id ?? app.responseId;
      await this.caller.settle();
      return response;
    };
    const first = await call(request);
    if (first.exception) return this.caller.note('allocate', { request }, first);
    const both = await call({ progress: request.progress });
    for (const [name, items] of Object.entries(first)) if (Array.isArray(items)) both[name]?.unshift(...items);
    for (const { token } of both.nm_tokens ?? []) this.nodeTokens.set(app, token);
    app.containers.push(...(both.allocated_containers ?? []));
    for (const { container } of both.updated_containers ?? []) {
      Object.assign(
        app.containers.find(({ id }) => id.id === container.id.id),
        container,
      );
    }
    return this.caller.note('allocate', { request }, both);
  }

  /** Calls the node about a container of an ApplicationMaster, now and then as another master. */
  async onNode(method, requestFor) {
    const app = this.dice.pick(this.apps.filter(({ containers }) => containers.length > 0));
    if (!app) return undefined;
    const container = this.dice.pick(app.containers);
    const token = this.mostly(this.nodeTokens.get(app), ...this.nodeTokens.values());
    const answer = await this.caller.rpc('node', token, method, requestFor(container), container.nodeId);
    await this.caller.settle();
    return { answer, token, container };
  }
}

const withMaster = (move) => (sequence, dice) => {
  const app = sequence.someMaster();
  return app && move(sequence, app, dice);
};

const MOVES = {
  async submit(sequence, { pick, chance }) {
    const user = sequence.mostly('alice', ...USERS);
    const id = sequence.nextId((await sequence.client(user, 'getNewApplication', {})).application_id.cluster_timestamp);
    const managed = chance(0.4);
    const isDoomed = managed && chance(0.25);
    const acls = chance(0.3) ? [{ accessType: pick(['APPACCESS_VIEW_APP', 'APPACCESS_MODIFY_APP']), acl: 'eve' }] : [];
    const wrong = pick([
      { resource: size(9000) },
      { resource: size(1024, 99) },
      { resource: undefined },
      { applicationTags: Array.from({ length: 11 }, (_, index) => `t${index}`) },
      { applicationTags: ['é'] },
      { application_timeouts: [{ application_timeout_type: 'APP_TIMEOUT_LIFETIME', timeout: 0 }] },
      { node_label_expression: 'unknown' },
    ]);
    const submission = {
      application_id: id,
      application_name: pick(['one', 'two', undefined]),
      queue: sequence.mostly(pick(['default', 'dev']), ...QUEUES),
      priority: pick([undefined, { priority: 2 }, { priority: 9 }, { priority: -1 }]),
      applicationType: pick([undefined, 'SPARK', 'a type that is longer than twenty']),
      applicationTags: pick([[], ['red'], ['Red', 'blue']]),
      unmanaged_am: !managed,
      maxAppAttempts: isDoomed ? 1 : pick([0, 1, 3]),
      resource: size(pick([100, 1024, 2048])),
      am_container_spec: { ...(isDoomed ? { command: ['exit 3'] } : SLEEP), application_ACLs: acls },
      ...(chance(0.15) && wrong),
    };
    await sequence.client(user, 'submitApplication', { application_submission_context: submission });
    const app = { id, user, managed };
    await sequence.admit(app, isDoomed);
    if (app.token && chance(0.85)) await MOVES.register(sequence, sequence.dice, app);
  },

  async submitByRest(sequence, { pick, chance }) {
    const user = sequence.mostly('alice', ...USERS);
    const { body } = await sequence.caller.rest(user, 'POST', '/apps/new-application');
    const id = sequence.nextId(Number(body['application-id'].split('_')[1]));
    const wrong = pick([
      { 'application-id': 'nonsense' },
      { resource: { memory: 9000, vCores: 1 } },
      { resource: { memory: 1024, vCores: 99 } },
      { resource: undefined },
    ]);
    const submission = {
      'application-id': `application_${suffix(id)}`,
      'application-name': pick(['one', undefined]),
      'application-type': pick(['SPARK', undefined]),
      queue: sequence.mostly('default', ...QUEUES),
      resource: { memory: 1024, vCores: 1 },
      'am-container-spec': { commands: { command: SLEEP.command[0] } },
      ...(chance(0.25) && wrong),
    };
    await sequence.caller.rest(user, 'POST', '/apps', { body: submission });
    await sequence.admit({ id, user, managed: true });
  },

  async register(sequence, { pick }, app = sequence.someMaster()) {
    if (!app) return;
    const request = { host: 'here', rpc_port: pick([7, -1]), tracking_url: pick(['', 'http://127.0.0.1:9/ui']) };
    await sequence.caller.rpc('master', app.token, 'registerApplicationMaster', request);
  },

  ask: withMaster((sequence, app, { pick, chance, between }) => {
    const priority = between(0, 2);
    const ask = {
      priority: { priority },
      resource_name: '*',
      capability: size(1024 * (1 + (priority % 2))),
      num_containers: between(0, 2),
    };
    const wrong = pick([
      { ask: [{ ...ask, capability: size(9000), num_containers: 1 }] },
      { ask: [{ ...ask, capability: size(-1), num_containers: 1 }] },
      { ask: [{ ...ask, node_label_expression: 'unknown' }] },
      { ask: [{ ...ask, resource_name: '/default-rack', node_label_expression: 'unknown' }] },
      { response_id: 999 },
      { blacklist_request: { blacklist_additions: ['*'] } },
      { release: [containerOf({ cluster_timestamp: 1, id: 7 }, 2)] },
    ]);
    const more = { progress: pick([0, 0.5, 7]), tracking_url: pick([undefined, undefined, 'http://127.0.0.1:9/new']) };
    return sequence.allocate(app, chance(0.2) ? wrong : { ask: [ask], ...more });
  }),

  schedule: withMaster((sequence, app, { pick, between }) => {
    const id = between(1, 2);
    const targetExpressions = [{ targetType: 'ALLOCATION_TAG', targetKey: 'all', targetValues: ['web'] }];
    const bounds =
      id === 1 ? { minCardinality: 0, maxCardinality: 0 } : { minCardinality: 1, maxCardinality: 2 ** 31 - 1 };
    const request = {
      allocationRequestId: id,
      priority: { priority: 5 },
      executionType: { execution_type: 'GUARANTEED', enforce_execution_type: true },
      allocationTags: [id === 1 ? 'web' : 'cache'],
      resourceSizing: { numAllocations: pick([0, 1, 2]), resources: size(1024) },
      placementConstraint: { simpleConstraint: { scope: 'node', targetExpressions, ...bounds } },
    };
    return sequence.allocate(app, { scheduling_requests: [request] });
  }),

  release: withMaster((sequence, app, { pick }) =>
    sequence.allocate(app, { release: [pick(app.containers)?.id ?? containerOf(app.id, 99)] }),
  ),

  resize: withMaster(async (sequence, app, { pick, chance }) => {
    const container = pick(app.containers.filter(({ started }) => started));
    const { id = containerOf(app.id, 99), version = 0, resource = size(1024) } = container ?? {};
    const isIncrease = resource.memory < 2048;
    const request = {
      container_id: id,
      container_version: sequence.mostly(version, 9),
      update_type: isIncrease ? 'INCREASE_RESOURCE' : 'DECREASE_RESOURCE',
      capability: size(sequence.mostly(isIncrease ? 2048 : 1024, 9000)),
    };
    await sequence.allocate(app, { update_requests: [request] });
    if (!container || !chance(0.7)) return;
    const update = { update_container_token: [container.container_token] };
    await sequence.caller.rpc('node', sequence.nodeTokens.get(app), 'updateContainer', update, container.nodeId);
  }),

  finish: withMaster((sequence, app, { pick }) =>
    sequence.caller.rpc('master', app.token, 'finishApplicationMaster', {
      diagnostics: pick(['', 'All done.']),
      tracking_url: pick(['', 'http://127.0.0.1:9/history']),
      final_application_status: pick(['APP_SUCCEEDED', 'APP_FAILED']),
    }),
  ),

  async start(sequence, { chance }) {
    const fails = chance(0.3);
    // The second run finds what the first has left, and so exits with another code.
    const retry = { retry_policy: 'RETRY_ON_ALL_ERRORS', max_retries: chance(0.5) ? 1 : 0 };
    const launch = fails
      ? { command: ['test -e ran && exit 4; touch ran; exit 3'], container_retry_context: retry }
      : SLEEP;
    const started = await sequence.onNode('startContainers', (container) => ({
      start_container_request: [{ container_launch_context: launch, container_token: container.container_token }],
    }));
    if (!started?.answer.succeeded_requests?.length) return;
    const { token, container } = started;
    container.started = !fails;
    const status = () =>
      sequence.caller.ask('node', token, 'getContainerStatuses', { container_id: [container.id] }, container.nodeId);
    if (fails) await sequence.until(async () => (await status()).status[0]?.state !== 'C_RUNNING');
  },
  stop: (sequence) => sequence.onNode('stopContainers', ({ id }) => ({ container_id: [id] })),
  status: (sequence) => sequence.onNode('getContainerStatuses', ({ id }) => ({ container_id: [id] })),

  change(sequence, { pick }) {
    const { id, user, name } = sequence.someApp();
    const queue = pick(QUEUES);
    const priority = pick([0, 3, 9]);
    const expiry = pick(['2999-01-01T00:00:00.000+0000', '2001-01-01T00:00:00.000+0000', 'soon']);
    const timeouts = [{ application_timeout_type: 'APP_TIMEOUT_LIFETIME', expire_time: expiry }];
    const put = (part, body) => sequence.caller.rest(user, 'PUT', `/apps/{}/${part}`, { parts: [name], body });
    return pick([
      () =>
        sequence.client(user, 'forceKillApplication', {
          application_id: id,
          diagnostics: pick([undefined, 'Enough.']),
        }),
      () => sequence.client(user, 'moveApplicationAcrossQueues', { application_id: id, target_queue: queue }),
      () =>
        sequence.client(user, 'updateApplicationPriority', { applicationId: id, applicationPriority: { priority } }),
      () => sequence.client(user, 'updateApplicationTimeouts', { applicationId: id, application_timeouts: timeouts }),
      () => sequence.client(user, 'failApplicationAttempt', { application_attempt_id: attemptOf(id, pick([1, 1, 9])) }),
      () =>
        sequence.client(user, 'signalToContainer', { container_id: containerOf(id, 99), command: 'GRACEFUL_SHUTDOWN' }),
      () => put('state', { state: sequence.mostly('KILLED', 'RUNNING', 'nonsense') }),
      () => put('queue', { queue }),
      () => put('priority', { priority }),
      () => put('timeout', { timeout: { type: 'LIFETIME', expiryTime: expiry } }),
    ])();
  },

  administer(sequence, { pick }) {
    const [method, request] = pick([
      ['refreshQueues', {}],
      ['refreshNodes', {}],
      ['checkForDecommissioningNodes', {}],
      ['getGroupsForUser', { user: 'alice' }],
      ['addToClusterNodeLabels', { nodeLabels: [{ name: pick(['ssd', '-ssd']) }] }],
      ['removeFromClusterNodeLabels', { nodeLabels: ['ssd'] }],
      ['replaceLabelsOnNodes', { nodeToLabels: [{ nodeId: { host: '127.0.0.1', port: 0 }, nodeLabels: ['unknown'] }] }],
      [
        'updateNodeResource',
        { node_resource_map: [{ node_id: { host: '127.0.0.1', port: 1 }, resource_option: { resource: size(1) } }] },
      ],
    ]);
    return sequence.caller.rpc('admin', sequence.mostly('boss', 'eve'), method, request);
  },

  read(sequence, { pick, chance }) {
    const { id, user } = sequence.someApp();
    const attempt = { application_attempt_id: attemptOf(id, sequence.mostly(1, 2, 9)) };
    const filter = pick([
      { application_states: ['RUNNING', 'ACCEPTED'] },
      { application_types: ['spark'] },
      { applicationTags: [pick(['red', 'Red'])] },
      { queues: [pick(QUEUES)] },
      { scope: pick(['OWN', 'VIEWABLE']), name: 'one' },
      { limit: 0 },
    ]);
    const queue = {
      queueName: pick(QUEUES),
      includeApplications: chance(0.3),
      includeChildQueues: chance(0.5),
      recursive: chance(0.5),
    };
    const [method, request] = pick([
      ['getApplicationReport', { application_id: id }],
      ['getApplicationReport', { application_id: id }],
      ['getApplicationReport', { application_id: id }],
      ['getApplications', { ...filter, start_begin: sequence.startedAt }],
      ['getApplicationAttempts', { application_id: id }],
      ['getApplicationAttemptReport', attempt],
      ['getContainers', attempt],
      ['getContainerReport', { container_id: containerOf(id, pick([1, 2, 99])) }],
      ['getClusterNodes', { nodeStates: pick([[], ['NS_RUNNING'], ['NS_LOST']]) }],
      ['getQueueInfo', queue],
      [pick(['getClusterMetrics', 'getQueueUserAcls', 'getResourceTypeInfo', 'getResourceProfiles']), {}],
      [pick(['getClusterNodeLabels', 'getNodeToLabels', 'getLabelsToNodes', 'getClusterNodeAttributes']), {}],
    ]);
    return sequence.client(user, method, request);
  },

  readByRest(sequence, { pick }) {
    const { id, user, name } = sequence.someApp();
    const app = sequence.dice.chance(0.9) ? name : 'nonsense';
    const attempt = `appattempt_${suffix(id)}_${padded(sequence.mostly(1, 9), 6)}`;
    const container = `container_${suffix(id)}_01_${padded(pick([1, 2, 99]), 6)}`;
    const filter = pick([
      ...[
        'states=running,accepted',
        'state=KILLED',
        'finalStatus=UNDEFINED',
        'user=bob',
        'applicationTypes=spark',
        'name=one',
      ],
      ...['applicationTags=red', `queue=${pick(QUEUES)}`, 'deSelects=resourceRequests', 'name=none'],
      ...[
        'states=nonsense',
        'finalStatus=nonsense',
        'limit=0',
        'limit=x',
        'startedTimeEnd=1',
        'finishedTimeBegin=-1',
        'deSelects=x',
      ],
    ]);
    const route = pick([
      ...['/info', '/metrics', '/scheduler', `/nodes${pick(['', '?states=lost', '?states=nonsense'])}`],
      pick([
        '/nodes/127.0.0.1:1',
        '/nodes/nonsense',
        '/nonsense',
        '/get-node-labels',
        '/get-node-to-labels',
        '/label-mappings',
      ]),
      `/appstatistics?states=${pick(['running', 'accepted,running', 'nonsense'])}${pick(['', '&applicationTypes=spark', '&applicationTypes=a,b'])}`,
      ...Array(3).fill(`/apps?${filter}&startedTimeBegin=${sequence.startedAt}`),
      ...Array(3).fill('/apps/{}'),
      `/apps/{}/${pick(['state', 'queue', 'priority'])}`,
      `/apps/{}/${pick(['timeouts', 'timeouts/lifetime'])}`,
      '/apps/{}/appattempts',
      `/apps/{}/appattempts/{}${pick(['', '/containers', '/containers/{}'])}`,
    ]);
    return sequence.caller.rest(user, 'GET', route, { parts: [app, attempt, container] });
  },
};

const WEIGHTS = { submit: 3, submitByRest: 1, register: 1, ask: 5, schedule: 1, release: 1, resize: 2, finish: 1 };
Object.assign(WEIGHTS, { start: 4, stop: 1, status: 2, change: 5, administer: 1, read: 12, readByRest: 12 });
const DRAWS = Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name));

/** It leaves nothing running, so that the next sequence can use the same cluster. */
export async function play(caller, seed) {
  const sequence = new Sequence(caller, seed);
  // Lists are kept to this sequence's applications.
  await setTimeout(2);
  sequence.startedAt = Date.now();
  for (let move = 0; move < MOVES_IN_A_SEQUENCE; move++) {
    const name = move < 2 ? 'submit' : sequence.dice.pick(DRAWS);
    await MOVES[name](sequence, sequence.dice);
    if (!/^(read|status)/.test(name)) await caller.settle();
  }
  for (const { id } of sequence.apps)
    await caller.ask('client', 'boss', 'forceKillApplication', { application_id: id });
  await caller.ask('admin', 'boss', 'removeFromClusterNodeLabels', { nodeLabels: ['ssd'] });
  await caller.settle();
  return caller.transcript;
}
