// Random configurations, as the keys that users write.
export const PREFIX = 'yarn.scheduler.capacity.';
const PREEMPTION = 'yarn.resourcemanager.monitor.capacity.preemption.';

/** Each user's groups, primary first. */
export const GROUPS = { ann: 'dev,all', bob: 'ops,all', cy: 'dev' };

const SPLITS = {
  2: [
    [50, 50],
    [25, 75],
    [90, 10],
    [33.3, 66.7],
  ],
  3: [
    [20, 30, 50],
    [60, 40, 0],
    [33.3, 33.3, 33.4],
  ],
};

/** Sets each key to one of its values, or leaves it out. */
function maybe(dice, properties, prefix, choices, probability = 0.35) {
  for (const [key, values] of Object.entries(choices)) {
    if (dice.chance(probability)) properties[prefix + key] = String(dice.pick(values));
  }
}

function addLeaf(dice, properties, path) {
  maybe(
    dice,
    properties,
    `${PREFIX}${path}.`,
    { 'user-limit-factor': [0.5, 2, 10, -1], 'maximum-am-resource-percent': [0.3, 0.6, 1] },
    0.7,
  );
  maybe(dice, properties, `${PREFIX}${path}.`, {
    'minimum-user-limit-percent': [25, 50],
    'ordering-policy': ['fair'],
    'ordering-policy.fair.enable-size-based-weight': [true],
  });
  const rare = {
    'max-parallel-apps': [1, 2],
    'maximum-applications': [2, 4],
    'maximum-allocation-mb': [4096],
    'default-application-priority': [1],
    disable_preemption: [true],
    state: ['STOPPED'],
  };
  maybe(dice, properties, `${PREFIX}${path}.`, rare, 0.06);
  if (properties[`${PREFIX}${path}.minimum-user-limit-percent`]) {
    maybe(dice, properties, `${PREFIX}${path}.`, { 'user-settings.ann.weight': [0.5, 2] });
  }
  if (properties['yarn.acl.enable'])
    maybe(dice, properties, `${PREFIX}${path}.`, { acl_submit_applications: ['*', 'ann,bob', ' dev'] }, 0.9);
}

/** `share` is the fraction of a nominal 32 GB, 32 vcore cluster that the parent has. */
function addChildren(dice, properties, plan, parent, share) {
  const split = dice.pick(SPLITS[dice.between(2, 3)]);
  const names = split.map((_, index) =>
    parent === 'root' ? ['default', 'a', 'b'][index] : `${parent.slice(5)}${index}`,
  );
  properties[`${PREFIX}${parent}.queues`] = names.join(',');
  maybe(dice, properties, `${PREFIX}${parent}.`, { 'ordering-policy': ['priority-utilization'] }, 0.2);
  for (const [index, name] of names.entries()) {
    const path = `${parent}.${name}`;
    const key = `${PREFIX}${path}.`;
    const own = (share * split[index]) / 100;
    const units = Math.floor(own * 32);
    const absolute = `[memory=${units * 1024},vcores=${units}]`;
    const isAbsolute = plan.mode === 'absolute';
    properties[`${key}capacity`] = isAbsolute ? absolute : `${split[index]}${plan.mode === 'weight' ? 'w' : ''}`;
    if (!isAbsolute)
      maybe(dice, properties, key, { 'maximum-capacity': [Math.max(split[index], dice.pick([50, 80]))] });
    maybe(dice, properties, key, { priority: [1, 2] });
    for (const label of plan.labels) {
      properties[`${key}accessible-node-labels.${label}.capacity`] = properties[`${key}capacity`];
    }
    if (parent === 'root' && index > 0 && units > 3 && dice.chance(0.4))
      addChildren(dice, properties, plan, path, units / 32);
    else addLeaf(dice, properties, path);
  }
}

function addCreation(dice, properties, { mode }) {
  const leaf = 'root.a';
  const key = `${PREFIX}${leaf}.`;
  if (properties[`${key}queues`] || mode === 'absolute') return;
  for (const name of Object.keys(properties)) {
    if (name.startsWith(key) && !name.endsWith('capacity')) delete properties[name];
  }
  if (mode === 'weight') properties[`${key}auto-queue-creation-v2.enabled`] = 'true';
  else {
    properties[`${key}auto-create-child-queue.enabled`] = 'true';
    properties[`${key}leaf-queue-template.capacity`] = dice.pick(['30', '50']);
  }
  properties[`${PREFIX}queue-mappings`] = dice.pick(['u:%user:a.%user', 'u:ann:a.%user,g:ops:default']);
}

/** The settings outside the queue tree, which also go with a sample's queues. */
export function siteSettings(dice) {
  const properties = { 'yarn.cluster.max-application-priority': '3' };
  properties['yarn.resourcemanager.am-scheduling.node-blacklisting-enabled'] = 'false';
  maybe(dice, properties, 'yarn.scheduler.', { 'minimum-allocation-mb': [512] }, 0.15);
  if (dice.chance(0.4)) {
    properties['yarn.resourcemanager.scheduler.monitor.enable'] = 'true';
    properties[`${PREEMPTION}total_preemption_per_round`] = String(dice.pick([0.1, 0.3, 1]));
    const tuning = {
      max_wait_before_kill: [3000, 6000],
      natural_termination_factor: [0.5, 1],
      max_ignored_over_capacity: [0],
    };
    maybe(dice, properties, PREEMPTION, tuning, 0.7);
  }
  return properties;
}

export function randomProperties(dice) {
  const properties = siteSettings(dice);
  const mode = dice.pick(['percent', 'percent', 'weight', 'absolute']);
  const plan = { mode, labels: mode === 'percent' && dice.chance(0.4) ? ['ssd'] : [] };
  maybe(dice, properties, PREFIX, {
    'resource-calculator': ['org.apache.hadoop.yarn.util.resource.DominantResourceCalculator'],
    'node-locality-delay': [0, 1, 3],
    'rack-locality-additional-delay': [0, 2],
    'rack-locality-full-reset': [false],
    'per-node-heartbeat.maximum-offswitch-assignments': [2, 8],
  });
  if (properties[`${PREFIX}resource-calculator`] && dice.chance(0.4)) properties['yarn.resource-types'] = 'gpu';
  const rare = {
    'reservations-continue-look-all-nodes': [false],
    'per-node-heartbeat.multiple-assignments-enabled': [false],
    'per-node-heartbeat.maximum-container-assignments': [2],
    'user.max-parallel-apps': [2],
    'queue-mappings': ['u:bob:default', 'g:dev:default'],
    'queue-mappings-override.enable': [true],
  };
  maybe(dice, properties, PREFIX, rare, 0.1);
  if (dice.chance(0.1)) {
    Object.assign(properties, { 'yarn.acl.enable': 'true', 'yarn.admin.acl': ' ' });
    for (const acl of ['acl_submit_applications', 'acl_administer_queue']) properties[`${PREFIX}root.${acl}`] = ' ';
  }
  if (dice.chance(0.08)) Object.assign(properties, MULTI_NODE);
  for (const label of plan.labels) properties[`${PREFIX}root.accessible-node-labels.${label}.capacity`] = '100';
  addChildren(dice, properties, plan, 'root', 1);
  // Hadoop's preemption throws if a parent has no children, as one that creates its queues often has not.
  const preempts = properties['yarn.resourcemanager.scheduler.monitor.enable'];
  if (plan.labels.length === 0 && !preempts && dice.chance(0.35)) addCreation(dice, properties, plan);
  return properties;
}

/** With no sorting interval, Hadoop sorts the nodes for each placement and not on a timer. */
export const MULTI_NODE = {
  [`${PREFIX}multi-node-placement-enabled`]: 'true',
  [`${PREFIX}multi-node-sorting.policy`]: 'usage',
  [`${PREFIX}multi-node-sorting.policy.names`]: 'usage',
  [`${PREFIX}multi-node-sorting.policy.usage.class`]:
    'org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy',
  [`${PREFIX}multi-node-sorting.policy.usage.sorting-interval.ms`]: '0',
};
