// Files and keys that change what a cluster does are read, or else named.
import { expect, test } from 'vitest';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { configurationXml, loadConfiguration } from '../../src/hadoop/config/load.ts';
import { brief, directoryOf, fileOf, P, TWO_QUEUES, xml } from './support.js';

test('the node sizes of dynamic-resources.xml are named as not honoured', async () => {
  const sizes = { 'yarn.resource.dynamic.nodes': 'node1:1', 'yarn.resource.dynamic.node1:1.memory': 1024 };
  const { warnings } = await loadConfiguration(
    directoryOf({ 'yarn-site.xml': xml({}), 'dynamic-resources.xml': xml(sizes) }),
  );
  expect(warnings).toEqual([expect.stringMatching(/^not honoured .*yarn\.resource\.dynamic\.nodes/)]);
});

test.each([
  ['hadoop.user.group.static.mapping.overrides', 'ann=dev'],
  [`${P}auto-queue-creation-v2.maximum-queue-depth`, '9'],
  ['net.topology.node.switch.mapping.impl', 'com.example.Racks'],
  [`${P}root.a.ordering-policy.exclusive-enforced-partitions`, 'gpu'],
])('%s is named as not honoured', async (key, value) => {
  const file = fileOf(configurationXml([...Object.entries(TWO_QUEUES).map(([k, v]) => [P + k, v]), [key, value]]));
  expect((await checkConfiguration(file)).notHonoured).toMatchObject([{ key }]);
});

test.each(['yarn.acl.enable', 'yarn.resourcemanager.ha.enabled', 'yarn.resourcemanager.max-completed-applications'])(
  '%s does not count in capacity-scheduler.xml',
  async (key) => {
    const directory = directoryOf({ 'capacity-scheduler.xml': xml({ ...TWO_QUEUES, [key]: true }) });
    const { errors, warnings } = await checkConfiguration(directory);
    expect(brief([...errors, ...warnings])).toEqual([expect.stringContaining('it belongs in yarn-site.xml')]);
  },
);

test.each([
  { items: [{ type: 'capacity-scheduler', tag: 'version1' }] },
  { properties: [`${P}root.queues=a`] },
  { property: 'a' },
])('JSON of another shape is refused, and not taken for an empty configuration: %j', async (document) => {
  await expect(checkConfiguration(fileOf(JSON.stringify(document)))).rejects.toThrow('no "property" list');
});
