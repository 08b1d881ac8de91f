// Seeded configurations, and seeded changes to them of the kinds that people make by mistake or on purpose.
import fc from 'fast-check';

const P = 'yarn.scheduler.capacity.';
const RESOURCES = 'org.apache.hadoop.yarn.util.resource.';

/** The driver gives each label one node of this size. */
export const NODE = { 'yarn.nodemanager.resource.memory-mb': '100000', 'yarn.nodemanager.resource.cpu-vcores': '96' };

const SHARES = [
  '0',
  '10',
  '25',
  '33.3',
  '50',
  '100',
  '101',
  '-1',
  '-5',
  '50%',
  '5o',
  '1e1',
  '2w',
  '0w',
  '-1w',
  '20000w',
  '1.5w',
].concat(
  [
    '[memory=2048,vcores=2]',
    '[memory=500Gi,vcores=200]',
    '[memory=4G,vcores=1]',
    '[memory=4GB,vcores=1]',
    '[vcores=2]',
  ],
  [
    '[memory=1.5Gi]',
    '[memory=1024, vcores=1]',
    '[memory=1024 ,vcores=1]',
    '[memory=20%,vcores=1w]',
    '[memory=10%,vcores=4]',
  ],
  ['[memory=1024,vcores=1,gpu=1]', '[memory=1024', '[]'],
);
const WHOLE = ['0', '1', '5', '300', '-1', '0x10', '1.0', 'ten', '99999999999'];
const FRACTIONAL = ['0', '0.5', '1', '2.5', '25', '100', '-1', '0,5', '1f'];
const FLAGS = ['true', 'false', 'TRUE', 'yes'];
const TEMPLATE_SETTINGS = {
  capacity: SHARES,
  'maximum-capacity': SHARES,
  'user-limit-factor': FRACTIONAL,
  'maximum-am-resource-percent': FRACTIONAL,
};
const under = (prefix, settings) =>
  Object.fromEntries(Object.entries(settings).map(([name, values]) => [prefix + name, values]));

const QUEUE_VALUES = {
  ...TEMPLATE_SETTINGS,
  ...under('leaf-queue-template.', TEMPLATE_SETTINGS),
  ...under('auto-queue-creation-v2.template.', TEMPLATE_SETTINGS),
  ...under('accessible-node-labels.gpu.', { capacity: SHARES, 'maximum-capacity': SHARES }),
  'leaf-queue-template.accessible-node-labels.gpu.capacity': ['50'],
  'accessible-node-labels.gpu': ['100'],
  'accessible-node-labels': ['*', 'gpu', 'gpu,ssd', ' '],
  'default-node-label-expression': ['gpu', 'ssd', ' '],
  state: ['RUNNING', 'STOPPED', 'stopped', 'DRAINING', 'OFF'],
  'minimum-user-limit-percent': FRACTIONAL,
  'user-settings.ann.weight': FRACTIONAL,
  'maximum-applications': WHOLE,
  'max-parallel-apps': WHOLE,
  priority: WHOLE,
  'default-application-priority': WHOLE,
  'maximum-application-lifetime': WHOLE,
  'default-application-lifetime': WHOLE,
  'maximum-allocation-mb': ['2048', '8192', '16384', '-1', '2g'],
  'maximum-allocation-vcores': ['1', '4', '8'],
  'maximum-allocation': [
    'memory-mb=2048,vcores=2',
    'memory=2G, vcores=1',
    'memory=2048',
    'memory-mb=2Gi',
    'vcores=9',
    'disks=1',
    '2048',
  ],
  'ordering-policy': ['fifo', 'fair', 'FAIR', 'drf', 'utilization', 'priority-utilization', 'fifo-for-pending-apps'],
  acl_submit_applications: ['*', ' ', 'ann,bob dev'],
  acl_application_max_priority: [
    '*',
    '[user=ann max_priority=2]',
    '[user=ann]',
    '[max_priority=2]',
    '[usr=ann max_priority=2]',
  ],
  'allow-zero-capacity-sum': FLAGS,
  disable_preemption: FLAGS,
  'auto-create-child-queue.enabled': FLAGS,
  'auto-create-child-queue.max-queues': WHOLE,
  'auto-queue-creation-v2.enabled': FLAGS,
  'auto-queue-creation-v2.max-queues': WHOLE,
  'auto-queue-creation-v2.maximum-queue-depth': WHOLE,
  'multi-node-sorting.policy': ['default'],
};

const SCHEDULER_VALUES = under(P, {
  'maximum-applications': WHOLE,
  'global-queue-max-application': WHOLE,
  'max-parallel-apps': WHOLE,
  'user.max-parallel-apps': WHOLE,
  'node-locality-delay': WHOLE,
  'per-node-heartbeat.maximum-container-assignments': WHOLE,
  'maximum-am-resource-percent': FRACTIONAL,
  'user-limit-factor': FRACTIONAL,
  'minimum-user-limit-percent': FRACTIONAL,
  'legacy-queue-mode.enabled': FLAGS,
  'resource-calculator': [
    `${RESOURCES}DefaultResourceCalculator`,
    `${RESOURCES}DominantResourceCalculator`,
    'DominantResourceCalculator',
  ],
  'mapping-rule-format': ['legacy', 'json', 'JSON'],
  'workflow-priority-mappings': ['etl:root.a:2', 'etl:root.a', 'etl:root.a:high'],
  'multi-node-sorting.policy.names': ['default', 'usage'],
});

const SITE_VALUES = under('yarn.', {
  'scheduler.minimum-allocation-mb': ['0', '512', '16384', '1g'],
  'scheduler.maximum-allocation-mb': ['512', '4096', '16384'],
  'scheduler.maximum-allocation-vcores': ['0', '2', '16'],
  'scheduler.queue-placement-rules': ['app-name', 'user-group,user-group', 'users'],
  'cluster.max-application-priority': WHOLE,
  'resourcemanager.am.max-attempts': WHOLE,
  'nm.liveness-monitor.expiry-interval-ms': WHOLE,
  'resourcemanager.scheduler.monitor.enable': FLAGS,
  'resourcemanager.monitor.capacity.preemption.total_preemption_per_round': FRACTIONAL,
  'resource-types': ['gpu', 'gpu,gpu', 'memory-mb', '1gpu'],
});

export function randomness(seed) {
  const [numbers] = fc.sample(fc.noBias(fc.infiniteStream(fc.nat())), { seed, numRuns: 1 });
  const below = (count) => numbers.next().value % count;
  return { below, pick: (items) => items[below(items.length)] };
}

/** A valid configuration: `{site, scheduler}`, each a record of keys. */
export function generate({ below, pick }) {
  const mode = pick(['percent', 'percent', 'weight', 'absolute', 'mixed']);
  const labelled = below(3) === 0;
  const dominant = below(2) === 0;
  const gpus = dominant && below(3) === 0;
  const site = { ...NODE, ...(gpus && { 'yarn.resource-types': 'gpu', 'yarn.nodemanager.resource-type.gpu': '16' }) };
  const scheduler = {};
  if (dominant) scheduler[`${P}resource-calculator`] = `${RESOURCES}DominantResourceCalculator`;
  if (mode === 'mixed') scheduler[`${P}legacy-queue-mode.enabled`] = 'false';
  const absolute = (scale) =>
    `[memory=${Math.floor(scale * 1000)},vcores=${Math.floor(scale * 0.8)}${gpus ? `,gpu=${Math.floor(scale / 10)}` : ''}]`;
  const grow = (path, depth, scale) => {
    const parts = pick([[100], [50, 50], [70, 30], [33.3, 33.3, 33.4], [12.5, 80, 7.5], [100, 0]]);
    const names = parts.map((_, index) => (below(3) === 0 ? 'abc'[index] : `q${depth}${index}${below(99)}`));
    scheduler[`${P}${path}.queues`] = names.join(',');
    for (const [index, part] of parts.entries()) {
      const queue = `${path}.${names[index]}`;
      const own = (scale * part) / 100;
      const shares = {
        percent: `${part}`,
        weight: `${part / 10}w`,
        absolute: absolute(own),
        vector: `[memory=${part}%,vcores=2w]`,
      };
      const share = shares[mode === 'mixed' ? pick(Object.keys(shares)) : mode];
      scheduler[`${P}${queue}.capacity`] = share;
      if (labelled) scheduler[`${P}${queue}.accessible-node-labels.gpu.capacity`] = share;
      if (below(3) === 0)
        scheduler[`${P}${queue}.maximum-capacity`] =
          mode === 'absolute' ? absolute(scale) : pick(['60', '85.5', '100']);
      if (depth < 2 && part > 0 && below(3) === 0) grow(queue, depth + 1, own);
      else if (below(8) === 0)
        scheduler[`${P}${queue}.${pick(['auto-create-child-queue', 'auto-queue-creation-v2'])}.enabled`] = 'true';
    }
  };
  grow('root', 0, pick([60, 100, 150]));
  return { site, scheduler };
}

function pathsOf(scheduler, path = 'root') {
  const names = scheduler[`${P}${path}.queues`]?.split(',').map((name) => name.trim()) ?? [];
  return [path, ...names.filter(Boolean).flatMap((name) => pathsOf(scheduler, `${path}.${name}`))];
}

/** A copy with one change. */
export function change(original, { below, pick }) {
  const { site, scheduler } = structuredClone(original);
  const paths = pathsOf(scheduler);
  const path = pick(paths);
  const name = path.split('.').at(-1);
  const siblingsKey = `${P}${path.slice(0, -name.length)}queues`;
  const anyKey = pick(Object.keys(scheduler));
  const set = (record, prefix, values, key = pick(Object.keys(values))) => {
    record[prefix + key] = pick(values[key]);
  };
  const target = () =>
    pick([
      path,
      name,
      `${path}.%user`,
      `${name}.%user`,
      `${path}.x`,
      `${path}.x.y`,
      `${path}.x.%user`,
      '%user',
      'nowhere',
    ]);
  const remove = () => {
    const siblings = scheduler[siblingsKey]?.split(',').filter((each) => each.trim() !== name) ?? [];
    const [heir, own] = [`${siblingsKey.slice(0, -6)}${siblings[0]}.capacity`, `${P}${path}.capacity`];
    if (Number(scheduler[own]) && Number(scheduler[heir]))
      scheduler[heir] = `${Number(scheduler[heir]) + Number(scheduler[own])}`;
    if (path !== 'root') scheduler[siblingsKey] = siblings.join(',');
    if (below(2) === 0) scheduler[`${P}${path}.state`] = 'STOPPED';
  };
  const split = () => {
    scheduler[`${P}${path}.queues`] = 'only';
    scheduler[`${P}${path}.only.capacity`] = Number(scheduler[`${P}${path}.capacity`])
      ? '100'
      : (scheduler[`${P}${path}.capacity`] ?? '1w');
    if (below(2) === 0) scheduler[`${P}${path}.state`] = 'STOPPED';
  };
  const jsonRule = () => ({
    type: pick(['user', 'user', 'group', 'application', 'queue']),
    matches: pick(['*', 'ann', 'ann', '']),
    policy: pick([
      'custom',
      'custom',
      'user',
      'primaryGroupUser',
      'specified',
      'reject',
      'defaultQueue',
      'setDefaultQueue',
      'User',
    ]),
    customPlacement: target(),
    parentQueue: pick([path, undefined]),
    fallbackResult: pick(['skip', 'placeDefault', undefined, 'default']),
  });
  pick([
    ...Array(8).fill(() => set(scheduler, `${P}${path}.`, QUEUE_VALUES)),
    ...['capacity', 'capacity', 'maximum-capacity', 'maximum-capacity', 'state'].map(
      (key) => () => set(scheduler, `${P}${path}.`, QUEUE_VALUES, key),
    ),
    () => set(scheduler, '', SCHEDULER_VALUES),
    () => set(scheduler, '', SCHEDULER_VALUES),
    () => set(site, '', SITE_VALUES),
    () => set(scheduler, `${P}${path}.ghost.`, QUEUE_VALUES),
    () => delete scheduler[anyKey],
    () =>
      Object.assign(scheduler, {
        [anyKey]: pick([` ${scheduler[anyKey]}`, `${scheduler[anyKey]} `, `\n  ${scheduler[anyKey]}\n`, '']),
      }),
    () =>
      Object.assign(scheduler, {
        moved: scheduler[anyKey],
        [anyKey]: pick(['moved', 'moved', 'missing', 'loop'].map((key) => `$\{${key}}`)),
        loop: `$\{${anyKey}}`,
      }),
    () =>
      Object.assign(scheduler, {
        [siblingsKey]: `${scheduler[siblingsKey]}${pick([',', ', ', ',extra', `,${name}`])}`,
      }),
    () =>
      Object.assign(scheduler, {
        [`${P}queue-mappings`]: `${pick(['u:%user', 'u:ann', 'g:dev', 'g:dev', 'x:ann', 'u'])}:${target()}`,
      }),
    () =>
      Object.assign(scheduler, {
        [`${P}mapping-rule-format`]: 'json',
        [`${P}mapping-rule-json`]: JSON.stringify({ rules: [jsonRule()] }),
      }),
    remove,
    split,
  ])();
  return { site, scheduler };
}
