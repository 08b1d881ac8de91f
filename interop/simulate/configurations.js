// The configurations, each as the files of a Hadoop configuration directory, and the changes from one to another.
import { configurationXml } from '../../dist/hadoop/config/load.js';

const RESOURCE_MANAGER = 'org.apache.hadoop.yarn.server.resourcemanager';
const SHARES = { etl: 35, science: 15, reports: 20, adhoc: 15, ingest: 15 };
const OTHER_SHARES = { etl: 20, science: 35, reports: 12, adhoc: 25, ingest: 8 };

const xml = (keys, prefix = '') =>
  configurationXml(Object.entries(keys).map(([key, value]) => [prefix + key, `${value}`]));

const SERVICES = ['', 'scheduler.', 'resource-tracker.', 'admin.'];

/** The ResourceManager takes any free ports of this machine. */
const site = (keys) =>
  xml({
    'yarn.resourcemanager.hostname': '127.0.0.1',
    'yarn.resourcemanager.bind-host': '127.0.0.1',
    ...Object.fromEntries(SERVICES.map((service) => [`yarn.resourcemanager.${service}address`, '127.0.0.1:0'])),
    // The Fair Scheduler counts an application's reservations by node name, and here all nodes have one host.
    'yarn.scheduler.include-port-in-node-name': true,
    ...keys,
  });

/** Queues by name with their capacities, of which one user may take four times, and `more` of the scheduler's keys. */
export const capacity = (shares, more, siteKeys) => ({
  'yarn-site.xml': site(siteKeys),
  'capacity-scheduler.xml': xml(
    {
      'root.queues': Object.keys(shares).join(),
      ...Object.fromEntries(
        Object.entries(shares).flatMap(([queue, share]) => [
          [`root.${queue}.capacity`, share],
          [`root.${queue}.user-limit-factor`, 4],
        ]),
      ),
      ...more,
    },
    'yarn.scheduler.capacity.',
  ),
});

const LIMITS = {
  'maximum-am-resource-percent': 0.3,
  'root.science.user-limit-factor': 8,
  'root.ingest.maximum-capacity': 30,
  'root.adhoc.minimum-user-limit-percent': 25,
  'root.reports.ordering-policy': 'fair',
};

const fairQueues = Object.entries(SHARES).map(
  ([queue, share]) => `<queue name="${queue}"><weight>${share}</weight></queue>`,
);

export const CONFIGURATIONS = {
  capacity: capacity(SHARES, LIMITS),
  'other-capacities': capacity(OTHER_SHARES, LIMITS),
  // Hadoop's own pace suits tasks of many minutes, and would take next to nothing from these.
  preemption: capacity(SHARES, LIMITS, {
    'yarn.resourcemanager.scheduler.monitor.enable': true,
    'yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill': 2000,
    'yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor': 1,
  }),
  fair: {
    'yarn-site.xml': site({
      'yarn.resourcemanager.scheduler.class': `${RESOURCE_MANAGER}.scheduler.fair.FairScheduler`,
    }),
    'fair-scheduler.xml': `<?xml version="1.0"?>\n<allocations>\n${fairQueues.join('\n')}\n</allocations>\n`,
  },
};

export const CHANGES = [
  { title: 'Other capacities', from: 'capacity', to: 'other-capacities' },
  { title: 'Preemption on', from: 'capacity', to: 'preemption' },
  { title: 'Fair to Capacity', from: 'fair', to: 'capacity' },
];
