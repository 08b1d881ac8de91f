// Random allocation files and site keys, as users write them.
export const FAIR = 'yarn.scheduler.fair.';
export const FAIR_SCHEDULER = 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler';

/** Each name with one of its values, or left out. */
const some = (dice, choices, probability) =>
  Object.entries(choices).flatMap(([name, values]) =>
    dice.chance(probability) ? [[name, String(dice.pick(values))]] : [],
  );

const elements = (pairs) => pairs.map(([name, value]) => `<${name}>${value}</${name}>`);

const MAXIMUMS = [
  '12288 mb, 12 vcores',
  '8192mb,6vcores',
  '50%',
  '75% memory, 25% cpu',
  'memory-mb=10240, vcores=20',
  'vcores=5',
  'vcores=50%, memory-mb=60%',
];

function queue(dice, name, parentPolicy, depth, usualPolicy) {
  const children = depth < 2 && dice.chance(0.25) ? ['x', 'y'] : [];
  const isParent = children.length > 0 || name === 'users';
  const allowed = [...(parentPolicy === 'drf' ? ['drf', 'drf'] : []), 'fair', ...(isParent ? [] : ['fifo'])];
  const own = dice.chance(0.4) || !allowed.includes(usualPolicy) ? dice.pick(allowed) : undefined;
  const settings = [
    ...(own ? [['schedulingPolicy', own]] : []),
    ...some(dice, { weight: [2, 0.5, 3, 1.5, 10, 2, 0.5, 3, 1.5, 10, ...(parentPolicy === 'fair' ? [0] : [])] }, 0.5),
    ...some(
      dice,
      { minResources: ['4096 mb, 2 vcores', 'memory-mb=8192, vcores=8', '2048 mb, 4 vcores'], maxResources: MAXIMUMS },
      0.25,
    ),
    ...some(dice, isParent ? { maxChildResources: MAXIMUMS } : { maxAMShare: [-1, 0.2, 0.8, 1] }, 0.5),
    ...some(
      dice,
      {
        maxRunningApps: [1, 2],
        maxContainerAllocation: ['4096 mb, 2 vcores'],
        aclSubmitApps: ['ann', ' ops'],
        allowPreemptionFrom: [false],
        minSharePreemptionTimeout: [0, 1],
        fairSharePreemptionTimeout: [0, 2],
        fairSharePreemptionThreshold: [1, 0.2],
      },
      0.1,
    ),
  ];
  const inside = [
    ...elements(settings),
    ...children.map((child) => queue(dice, child, own ?? usualPolicy, depth + 1, usualPolicy)),
  ];
  return `<queue name="${name}"${name === 'users' ? ' type="parent"' : ''}>\n${inside.join('\n')}\n</queue>`;
}

const RULES = [
  '<rule name="specified"/>',
  '<rule name="specified" create="false"/>',
  '<rule name="primaryGroup" create="false"/>',
  '<rule name="secondaryGroupExistingQueue"/>',
  '<rule name="nestedUserQueue"><rule name="primaryGroup" create="false"/></rule>',
  '<rule name="user" create="false"/>',
];
const LAST_RULES = [
  '<rule name="default"/>',
  '<rule name="default" queue="a"/>',
  '<rule name="reject"/>',
  '<rule name="user"/>',
  '<rule name="primaryGroup"/>',
  '<rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>',
];

export function randomAllocations(dice) {
  const usualPolicy = dice.pick(['fair', 'fair', 'drf']);
  const rootPolicy = usualPolicy === 'drf' ? 'drf' : dice.pick(['fair', 'drf']);
  const names = ['a', 'b', ...dice.some(['dev', 'all', 'default', 'users'], 0.35)];
  const closed = dice.chance(0.1)
    ? elements([
        ['aclSubmitApps', 'cy'],
        ['aclAdministerApps', ' dev'],
      ])
    : [];
  const rules = [dice.pick(RULES.slice(0, 2)), ...dice.some(RULES.slice(2), 0.3), dice.pick(LAST_RULES)];
  return [
    '<allocations>',
    `<queue name="root"><schedulingPolicy>${rootPolicy}</schedulingPolicy>`,
    ...closed,
    ...names.map((name) => queue(dice, name, rootPolicy, 1, usualPolicy)),
    '</queue>',
    ...elements([['defaultQueueSchedulingPolicy', usualPolicy]]),
    ...elements(
      some(
        dice,
        {
          defaultFairSharePreemptionTimeout: [0, 0, 1],
          defaultMinSharePreemptionTimeout: [0, 1],
          queueMaxAMShareDefault: [0.8, -1],
        },
        0.6,
      ),
    ),
    ...elements(
      some(
        dice,
        {
          userMaxAppsDefault: [2, 3],
          queueMaxAppsDefault: [4],
          queueMaxResourcesDefault: ['90%'],
          defaultFairSharePreemptionThreshold: [0.9],
        },
        0.15,
      ),
    ),
    ...(dice.chance(0.1) ? ['<user name="ann"><maxRunningApps>1</maxRunningApps></user>'] : []),
    ...(dice.chance(0.5) ? ['<queuePlacementPolicy>', ...rules, '</queuePlacementPolicy>'] : []),
    '</allocations>',
  ].join('\n');
}

export function randomSite(dice, withGpus) {
  const threshold = () => String(dice.pick([0, 0.3, 1]));
  const ofScheduler = [
    ...some(dice, { preemption: [true], assignmultiple: [true] }, 0.5),
    ...some(
      dice,
      {
        'dynamic.max.assign': [false],
        'max.assign': [2, 3],
        'reservable-nodes': [0.5, 1],
        waitTimeBeforeNextStarvationCheck: [0],
        'preemption.cluster-utilization-threshold': [0, 0.5],
      },
      0.5,
    ),
    ...some(
      dice,
      {
        sizebasedweight: [true],
        'user-as-default-queue': [false],
        'allow-undeclared-pools': [false],
        'am.preemption': [false],
      },
      0.15,
    ),
    ...(dice.chance(0.3)
      ? [
          ['locality.threshold.node', threshold()],
          ['locality.threshold.rack', threshold()],
        ]
      : []),
    ['update-interval-ms', '1000'],
    ['waitTimeBeforeKill', String(dice.pick([1000, 2000]))],
  ];
  return Object.fromEntries([
    ['yarn.resourcemanager.scheduler.class', FAIR_SCHEDULER],
    ...(withGpus ? [['yarn.resource-types', 'gpu']] : []),
    ...ofScheduler.map(([name, value]) => [FAIR + name, value]),
    ...some(
      dice,
      {
        'yarn.scheduler.minimum-allocation-mb': [512],
        'yarn.scheduler.increment-allocation-mb': [512],
        'yarn.acl.enable': [true],
      },
      0.15,
    ),
  ]);
}
