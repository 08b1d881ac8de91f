import { describe, expect, test } from 'vitest';
import { checkConfiguration } from '../../src/analysis/check.ts';
import { brief, keys, TWO_QUEUES } from './support.js';

const check = (changes, from) =>
  checkConfiguration(keys({ ...TWO_QUEUES, ...changes }), { from: from && keys({ ...TWO_QUEUES, ...from }) });

test.each(['matches', 'create'])(
  'a JSON mapping rule whose %s is 200,000 nested arrays is one error',
  async (field) => {
    const rule = `{"type":"user","matches":"ann","policy":"reject","${field}":${'['.repeat(200_000)}${']'.repeat(200_000)}}`;
    const { errors } = await check({ 'mapping-rule-format': 'json', 'mapping-rule-json': `{"rules":[${rule}]}` });
    expect(brief(errors)).toEqual([expect.stringContaining(`its ${field} is a list or an object`)]);
  },
);

const NESTED = { 'root.a.queues': 'x', 'root.a.x.capacity': 100 };
const ABSOLUTE = { 'root.a.capacity': '[memory=4096,vcores=4]', 'root.b.capacity': '[memory=2048,vcores=2]' };

test.each([
  [{ 'root.b.capacity': 20 }, /^root\.queues: .*add up to 90, not 100 \(a 70, b 20\)/],
  [{ 'root.b.capacity': '30%' }, /^root\.b\.capacity: .*leave out the % sign/],
  [{ 'root.b.capacity': 130 }, /^root\.b\.capacity: .*from 0 to 100/],
  [{ 'root.b.capacity': '3w' }, /^root\.queues: .*cannot mix.*root\.b has a weight/],
  [{ 'root.a.capacity': '1w', 'root.b.capacity': '3w ' }, /^root\.b\.capacity: .*white space/],
  [{ 'root.b.maximum-capacity': '2w' }, /^root\.b\.maximum-capacity: .*cannot be a weight/],
  [
    { ...NESTED, 'root.a.capacity': 0, 'root.b.capacity': 100 },
    /^root\.a\.capacity: .*no capacity, but its children have/,
  ],
  [{ ...ABSOLUTE, ...NESTED }, /^root\.a\.capacity: .*all the way down/],
  [{ ...ABSOLUTE, ...NESTED, 'root.a.x.capacity': '[memory=5000]' }, /^root\.a\.capacity: .*less than the 5000 MB/],
  [
    { ...ABSOLUTE, 'root.a.maximum-capacity': '[memory=1Gi]' },
    /^root\.a\.capacity: .*above the queue's maximum of 1024 MB/,
  ],
  [
    { 'root.a.accessible-node-labels.gpu.capacity': 60 },
    /^root\.a\.accessible-node-labels\.gpu\.capacity: .*label gpu add up to 60/,
  ],
  [
    { ...NESTED, 'root.a.accessible-node-labels': 'gpu', 'root.a.x.accessible-node-labels': 'ssd' },
    /root\.a cannot use ssd/,
  ],
  [{ 'root.a.accessible-node-labels': ' ', 'root.a.default-node-label-expression': 'gpu' }, /root\.a cannot use gpu/],
  [{ 'root.a.state': 'PAUSED' }, /^root\.a\.state: "PAUSED" is not RUNNING or STOPPED/],
  [{ 'root.a.state': ' RUNNING' }, /^root\.a\.state: .*white space/],
  [
    { ...NESTED, 'root.a.state': 'STOPPED', 'root.a.x.state': 'RUNNING' },
    /^root\.a\.x\.state: .*parent root\.a is STOPPED/,
  ],
  [{ ...NESTED, 'root.a.ordering-policy': 'fifo' }, /^root\.a\.ordering-policy: fifo is not for a parent/],
  [{ 'root.a.ordering-policy': 'utilization' }, /^root\.a\.ordering-policy: utilization is not for a leaf/],
  [{ 'root.a.user-settings.ann.weight': 2 }, /^root\.a\.user-settings\.ann\.weight: ann weighs 2/],
  [{ 'root.a.maximum-allocation-mb': 9000 }, /^root\.a\.maximum-allocation-mb: .*8192 MB/],
  [{ 'root.a.maximum-applications': 1.5 }, /^root\.a\.maximum-applications: "1.5" is not a whole number/],
  [{ 'root.a.acl_application_max_priority': '[user=ann]' }, /not of the form/],
  [
    { 'root.maximum-application-lifetime': 5, 'root.a.default-application-lifetime': 9 },
    /above the queue's maximum lifetime/,
  ],
  [{ 'queue-mappings': 'u:ann' }, /^queue-mappings: "u:ann" is not of the form/],
  [{ 'queue-mappings': 'u:ann:c' }, /^queue-mappings: u:ann:c: there is no queue c/],
  [{ 'queue-mappings': 'u:%user:a.%user' }, /root\.a is a leaf/],
  [{ 'root.a.queues': 'b', 'root.a.b.capacity': 100, 'queue-mappings': 'u:ann:b' }, /b could be root\.a\.b or root\.b/],
  [
    { 'mapping-rule-format': 'json', 'mapping-rule-json': '{"rules":[{"type":"user"}]}' },
    /rule 1: it has no "matches"/,
  ],
  [{ 'resource-calculator': 'DominantResourceCalculator' }, /^resource-calculator: .*org\.apache\.hadoop/],
  [{ 'yarn.resource-types': 'gpu' }, /need the DominantResourceCalculator/],
  [{ 'yarn.scheduler.maximum-allocation-mb': 512 }, /^yarn\.scheduler\.maximum-allocation-mb: the smallest container/],
  [{ 'yarn.resourcemanager.am.max-attempts': 0 }, /not above 0/],
])('%j is one error', async (changes, expected) => {
  expect(brief((await check(changes)).errors)).toEqual([expect.stringMatching(expected)]);
});

test('one pass finds every error', async () => {
  const { errors } = await check({ 'root.a.state': 'x', 'root.b.priority': 'x', 'node-locality-delay': 'x' });
  expect(errors).toHaveLength(3);
});

test('queues nested past the limit are an error, not a crash', async () => {
  const levels = Array.from({ length: 200 }, (_, depth) => `root.a${'.x'.repeat(depth)}`);
  const chain = levels.flatMap((path) => [
    [`${path}.queues`, 'x'],
    [`${path}.x.capacity`, 100],
  ]);
  expect(brief((await check(Object.fromEntries(chain))).errors)).toEqual([
    expect.stringContaining('more than 64 deep'),
  ]);
});

test.each([
  [{ 'root.a.maximum-capcity': 80 }, /nearest is root\.a\.maximum-capacity$/],
  [{ 'root.a.maximum.capacity': 80 }, /nearest is root\.a\.maximum-capacity$/],
  [{ 'root.a.User-Limit-Factor': 2 }, /nearest is root\.a\.user-limit-factor$/],
  [{ 'node-localty-delay': 1 }, /nearest is node-locality-delay$/],
  [{ 'yarn.scheduler.capacty.root.a.state': 'STOPPED' }, /nearest is root\.a\.state$/],
  [{ 'yarn.nodemanager.resource.memory.mb': 1 }, /nearest is yarn\.nodemanager\.resource\.memory-mb$/],
  [{ 'a.state': 'STOPPED' }, /begins with root, as in root\.a\.state$/],
  [{ 'root.a.node-locality-delay': 1 }, /for the whole cluster/],
  [{ 'root.c.capacity': 5 }, /no queue root\.c, as root\.queues does not list c$/],
  [{ 'root.A.state': 'STOPPED' }, /did you mean root\.a\?/],
  [{ 'root.a.acl_submit_jobs': '*' }, /obsolete; the key is now root\.a\.acl_submit_applications/],
  [{ 'yarn.scheduler.fair.preemption': true }, /Fair Scheduler/],
  [{ 'yarn.resource-types.gpu.units': 'G' }, /does not list gpu/],
  [{ ...NESTED, 'root.a.user-limit-factor': 2 }, /only on a leaf/],
  [{ ...NESTED, 'root.a.maximum-am-resource-percent': 0.5 }, /root\.a\.x does not inherit it/],
  [{ 'root.a.leaf-queue-template.capacity': 5 }, /does not have auto-create-child-queue\.enabled/],
  [{ 'root.a.disable_preemption': 'yes' }, /neither true nor false/],
  [{ 'root.capacity': 50 }, /root always has 100/],
  [{ 'root.a.priority': 3 }, /not priority-utilization/],
  [{ ...ABSOLUTE, 'root.a.capacity': '[memory=4096,vcores=4x]' }, /ignores vcores=4x/],
  [{ ...ABSOLUTE, 'root.a.maximum-capacity': 80 }, /both be absolute, or neither/],
  [{ 'maximum-am-resource-percent': 50 }, /fraction, so 50 means 5000%; for 50% write 0\.5/],
  [{ 'root.a.minimum-user-limit-percent': 0.25, 'root.a.ordering-policy': 'fair' }, /did you mean 25\?/],
  [{ 'root.b.maximum-capacity': 20 }, /^root\.b\.maximum-capacity: .*below .*30%/],
  [{ 'maximum-applications': 3 }, /root\.b will reject every application/],
  [{ 'queue-mappings': 'u:%user:a,g:dev:b' }, /g:dev:b never applies: the earlier u:%user:a shadows it/],
  [{ 'queue-mappings': 'u:*:a' }, /write %user/],
  [
    { 'yarn.acl.enable': true, 'root.a.acl_submit_applications': 'ann' },
    /anyone can still submit, because root\.acl_submit/,
  ],
  [{ 'yarn.acl.enable': true, 'root.acl_submit_applications': '' }, /a single space is no one/],
  [{ 'yarn.acl.enable': true, 'root.acl_administer_queue': 'ann, bob' }, /taken as groups/],
  [{ 'root.acl_administer_queue': ' ' }, /until yarn\.acl\.enable is true/],
  [
    { 'root.a.auto-queue-creation-v2.enabled': true, 'root.a.auto-queue-creation-v2.template.priority': 'x' },
    /fails to create/,
  ],
])('%j is one warning', async (changes, expected) => {
  const { errors, warnings } = await check(changes);
  expect(errors).toEqual([]);
  expect(brief(warnings)).toEqual([expect.stringMatching(expected)]);
});

test('keys from before YARN are named as such', async () => {
  const { warnings } = await checkConfiguration({ 'mapred.capacity-scheduler.queue.a.capacity': 100 });
  expect(brief(warnings)).toEqual([expect.stringContaining('before YARN')]);
});

test.each([
  [{ 'root.a.capacity': 70.04 }],
  [{ 'root.a.maximum-capacity': -1, 'root.a.user-limit-factor': -1, 'queue-mappings': '' }],
  [{ ...NESTED, 'root.a.user-limit-factor': 1, 'root.a.minimum-user-limit-percent': 100 }],
  [{ 'queue-mappings': 'u:ann:a,g:dev:b,u:%user:%primary_group' }],
  [{ 'yarn.resourcemanager.hostname.1': 'x', 'yarn.timeline-service.enabled': false }],
])('%j is fine', async (changes) => {
  expect(await check(changes)).toMatchObject({ errors: [], warnings: [] });
});

describe('a change', () => {
  const WITHOUT_B = { 'root.queues': 'a', 'root.a.capacity': 100 };
  const MANAGED = { 'root.a.auto-create-child-queue.enabled': true };

  test.each([
    [{}, WITHOUT_B, /^root\.b\.state: root\.b cannot be removed/],
    [{}, NESTED, /^root\.a\.state: the leaf root\.a cannot become a parent/],
    [MANAGED, {}, /cannot turn this off/],
    [{}, { 'root.a.maximum-allocation-mb': 4096 }, /cannot lower the largest container of root\.a/],
    [
      { ...NESTED, 'root.a.state': 'STOPPED' },
      { ...NESTED, 'root.a.x.state': 'RUNNING' },
      /while root\.a stays STOPPED/,
    ],
    [
      { ...ABSOLUTE, 'root.a.auto-queue-creation-v2.enabled': true },
      { ...ABSOLUTE, 'root.a.auto-queue-creation-v2.enabled': true },
      /cannot refresh root\.a/,
    ],
  ])('from %j to %j is refused', async (from, to, expected) => {
    expect((await check(to)).errors).toEqual([]);
    expect(brief((await check(to, from)).errors)).toEqual([expect.stringMatching(expected)]);
  });

  test.each([
    [{ 'root.b.state': 'STOPPED' }, WITHOUT_B],
    [{}, { ...WITHOUT_B, 'root.b.state': 'STOPPED' }],
    [{}, { ...NESTED, 'root.a.state': 'STOPPED' }],
  ])('from %j to %j is accepted', async (from, to) => {
    expect((await check(to, from)).errors).toEqual([]);
  });

  test.each([
    [{ 'root.a.state': 'STOPPED' }, {}, /keeps root\.a STOPPED until this says RUNNING/],
    [{}, { 'yarn.scheduler.minimum-allocation-mb': 512 }, /does not apply this change/],
    [{ 'root.a.capacity': '1w', 'root.b.capacity': '0w' }, {}, /share of its old weight/],
  ])('from %j to %j is not fully applied', async (from, to, expected) => {
    expect(brief((await check(to, from)).warnings)).toEqual([expect.stringMatching(expected)]);
  });

  test('shows what each queue gains or loses, even where its own keys are the same', async () => {
    const to = {
      ...NESTED,
      'root.queues': 'a,c',
      'root.a.capacity': 60,
      'root.c.capacity': 40,
      'node-locality-delay': 3,
    };
    const { changes } = await check(to, NESTED);
    expect(changes.queues.map(({ path, change }) => `${path} ${change}`)).toEqual([
      'root.a changed',
      'root.a.x changed',
      'root.c added',
      'root.b removed',
    ]);
    expect(changes.queues[1].settings).toContainEqual({ name: 'absoluteCapacity', from: 70, to: 60 });
    expect(changes.keys).toEqual([{ name: 'yarn.scheduler.capacity.node-locality-delay', to: '3' }]);
  });
});
