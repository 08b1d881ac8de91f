// The configurations, each as the files of a Hadoop configuration directory, and the changes from one to another.
import { configurationXml } from '../../dist/hadoop/config/load.js';

const RESOURCE_MANAGER = 'org.apache.hadoop.yarn.server.resourcemanager';
const SHARES = { etl: 35, science: 15, reports: 20, adhoc: 15, ingest: 15 };
const OTHER_SHARES = { etl: 20, science: 35, reports: 12, adhoc: 25, ingest: 8 };

const xml = (keys, prefix = '') => configurationXml(Object.entries(keys).map(([key, value]) => [prefix + key, `${value}`]));

/** The ResourceManager takes any free ports of this machine. */
const site = (keys) =>
  xml(
    {
      hostname: '127.0.0.1',
      'bind-host': '127.0.0.1',
      ...Object.fromEntries(
        ['', 'scheduler.', 'resource-tracker.', 'admin.'].map((service) => [`${service}address`, '127.0.0.1:0']),
      ),
      ...keys,
    },
    'yarn.resourcemanager.',
  );

const capacity = (shares, siteKeys) => ({
  'yarn-site.xml': site(siteKeys),
  'capacity-scheduler.xml': xml(
    {
      'root.queues': Object.keys(shares).join(),
      'maximum-am-resource-percent': 0.3,
      ...Object.fromEntries(
        Object.entries(shares).flatMap(([queue, share]) => [
          [`root.${queue}.capacity`, share],
          [`root.${queue}.user-limit-factor`, 4],
        ]),
      ),
      'root.ingest.maximum-capacity': 30,
      'root.adhoc.minimum-user-limit-percent': 25,
      'root.reports.ordering-policy': 'fair',
    },
    'yarn.scheduler.capacity.',
  ),
});

const fairQueues = Object.entries(SHARES).map(([queue, share]) => `<queue name="${queue}"><weight>${share}</weight></queue>`);

export const CONFIGURATIONS = {
  capacity: capacity(SHARES),
  'other-capacities': capacity(OTHER_SHARES),
  // Hadoop's own pace suits tasks of many minutes, and would take next to nothing from these.
  preemption: capacity(SHARES, {
    'scheduler.monitor.enable': true,
    'monitor.capacity.preemption.max_wait_before_kill': 2000,
    'monitor.capacity.preemption.natural_termination_factor': 1,
  }),
  fair: {
    'yarn-site.xml': site({ 'scheduler.class': `${RESOURCE_MANAGER}.scheduler.fair.FairScheduler` }),
    'fair-scheduler.xml': `<?xml version="1.0"?>\n<allocations>\n${fairQueues.join('\n')}\n</allocations>\n`,
  },
};

export const CHANGES = [
  { title: 'Other capacities', from: 'capacity', to: 'other-capacities' },
  { title: 'Preemption on', from: 'capacity', to: 'preemption' },
  { title: 'Fair to Capacity', from: 'fair', to: 'capacity' },
];
