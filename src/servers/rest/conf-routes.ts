// `/conf`: what clients were told, and the limits and queues that are in force now, under Hadoop's keys.
import { Hono } from 'hono';
import { schedulerOf } from '../../actors/reports/nodes.ts';
import { readProperties } from '../../hadoop/config/read.ts';
import { configurationXml } from '../../hadoop/config/write-xml.ts';
import { exception } from '../../hadoop/wire/exceptions.ts';
import { queueKey } from '../../records/finding.ts';
import { NO_LABEL, type QueueConfig, type Share } from '../../records/queue-config.ts';
import type { RestContext } from './context.ts';

type Setting = [key: string, value: string | number | boolean];

/** A little more than Hadoop hides by default. */
const SECRET_KEY = /secret|password$|\.pass$|credential$|token$|(encryption|access|private)\.key$|account\.key/i;
const UNITS = { percent: '%', weight: 'w', absolute: '' };

function shareText(share: Share): string {
  if (share.kind === 'absolute') {
    const { memory, vcores, custom } = share.resource;
    return `[${Object.entries({ memory, vcores, ...custom }).map((amount) => amount.join('='))}]`;
  }
  if (share.kind !== 'vector') return `${share.value}${share.kind === 'weight' ? UNITS.weight : ''}`;
  return `[${Object.entries(share.portions).map(([type, { value, kind }]) => `${type}=${value}${UNITS[kind]}`)}]`;
}

function queueSettings(queue: QueueConfig): Setting[] {
  const { path, children, state, partitions } = queue;
  const own = partitions[NO_LABEL];
  const settings = {
    state,
    ...(own && { capacity: shareText(own.capacity), 'maximum-capacity': shareText(own.maximumCapacity) }),
    ...(children.length > 0
      ? { queues: children.map(({ name }) => name).join() }
      : { 'maximum-am-resource-percent': queue.amShare, 'user-limit-factor': queue.userLimitFactor }),
  };
  const keyed = Object.entries(settings).map(([name, value]): Setting => [queueKey(path, name), value]);
  return [...keyed, ...children.flatMap(queueSettings)];
}

function settingsInForce({ cluster }: RestContext): Setting[] {
  const { scheduler, node, ...config } = cluster.config;
  // A standby has no scheduler.
  const reader = cluster.ha.active ? schedulerOf(cluster.system) : undefined;
  const root = reader?.queue('root', NO_LABEL, 0);
  const largest = reader?.largestContainer() ?? scheduler.maximumAllocation;
  const { capacity } = cluster.nodes[0] ?? node;
  return [
    ['yarn.scheduler.minimum-allocation-mb', scheduler.minimumAllocation.memory],
    ['yarn.scheduler.minimum-allocation-vcores', scheduler.minimumAllocation.vcores],
    ['yarn.scheduler.maximum-allocation-mb', largest.memory],
    ['yarn.scheduler.maximum-allocation-vcores', largest.vcores],
    ['yarn.acl.enable', scheduler.aclsEnabled],
    ['yarn.resourcemanager.am.max-attempts', config.amMaxAttempts],
    ['yarn.resourcemanager.max-completed-applications', config.maxCompletedApplications],
    ['yarn.resourcemanager.nodemanagers.heartbeat-interval-ms', node.heartbeatIntervalMs],
    ['yarn.am.liveness-monitor.expiry-interval-ms', config.amExpiryMs],
    ['yarn.nm.liveness-monitor.expiry-interval-ms', config.nodeExpiryMs],
    ['yarn.nodemanager.resource.memory-mb', capacity.memory],
    ['yarn.nodemanager.resource.cpu-vcores', capacity.vcores],
    ['yarn.nodemanager.pmem-check-enabled', node.enforceMemory],
    ['yarn.nodemanager.env-whitelist', node.envWhitelist.join()],
    ...queueSettings((root && reader?.queueTerms(root).config) ?? scheduler.root),
  ];
}

export function confRoutes(context: RestContext): Hono {
  return new Hono().get('/conf', async ({ req, json, body }) => {
    const written = await readProperties(context.confDir, ['hdfs-site.xml', 'mapred-site.xml']);
    const name = req.query('name');
    const settings = [...new Map<string, Setting[1]>([...written, ...settingsInForce(context)])]
      .filter(([key]) => !name || key === name)
      .map(([key, value]) => [key, SECRET_KEY.test(key) ? '<redacted>' : String(value)] as const);
    if (settings.length === 0) throw exception('NotFoundException', `Property ${name} not found`);
    if (!req.header('accept')?.includes('json')) {
      const xml = configurationXml(settings);
      // Hadoop gives one property by itself.
      return body(name ? xml.replace(/<\/?configuration>\n/g, '') : xml, 200, {
        'Content-Type': 'text/xml; charset=utf-8',
      });
    }
    const properties = settings.map(([key, value]) => ({ key, value, isFinal: false, resource: 'programmatically' }));
    return json(name ? { property: properties[0] } : { properties });
  });
}
