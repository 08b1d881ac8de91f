// The keys of capacity-scheduler.xml that would give the queues of a `/ws/v1/cluster/scheduler` answer.
import { queueKey, SCHEDULER_PREFIX } from '../../records/finding.ts';
import { ANY_LABEL, NO_LABEL, UNLIMITED } from '../../records/queue-config.ts';
import { DEFAULT_AM_SHARE, DEFAULT_SCHEDULER_CONFIG } from '../../records/scheduler-config.ts';
import { FLEXIBLE_CREATION, LEGACY_CREATION, MONITOR } from '../config/known-keys.ts';
import type { Fields } from '../traces/fields.ts';
import { amountsText, flagIn, floatIn, type ListedQueue, labelIn, listIn, resourceIn } from './values.ts';

const AM_SHARE = 'maximum-am-resource-percent';
const CALCULATOR = `${SCHEDULER_PREFIX}resource-calculator`;
const LEGACY_MODE = `${SCHEDULER_PREFIX}legacy-queue-mode.enabled`;
const ACLS: Readonly<Record<string, string>> = {
  SUBMIT_APP: 'acl_submit_applications',
  ADMINISTER_QUEUE: 'acl_administer_queue',
};
const TEMPLATES = {
  autoQueueTemplateProperties: `${FLEXIBLE_CREATION}template`,
  autoQueueParentTemplateProperties: `${FLEXIBLE_CREATION}parent-template`,
  autoQueueLeafTemplateProperties: `${FLEXIBLE_CREATION}leaf-template`,
  leafQueueTemplate: 'leaf-queue-template',
};

type Value = string | number | boolean | undefined;

interface Context {
  /** Has the site's keys, and gains the queues'. */
  readonly keys: Map<string, string>;
  readonly customTypes: readonly string[];
}

/** Leaves out what Hadoop would take anyway. */
function put({ keys }: Context, key: string, value: Value, usual?: Value): void {
  if (value !== undefined && value !== usual) keys.set(key, String(value));
}

const siteNumber = ({ keys }: Context, setting: string, otherwise: number): number =>
  Number(keys.get(SCHEDULER_PREFIX + setting) ?? otherwise);

/** Where the settings of a queue that was made on demand are written, if it is one. */
export function templateOf({ fields, parent, children }: ListedQueue): string | undefined {
  const method = fields.optionalText('creationMethod') ?? (flagIn(fields, 'isAutoCreatedLeafQueue') && 'dynamicLegacy');
  if (method === 'dynamicLegacy') return `${parent?.path}.${TEMPLATES.leafQueueTemplate}`;
  if (method !== 'dynamicFlexible' || !parent) return undefined;
  const owner = templateOf(parent) ? `${parent.parent?.path}.*` : parent.path;
  return `${owner}.${FLEXIBLE_CREATION}${children.length > 0 ? 'parent' : 'leaf'}-template`;
}

/** Hadoop before 2.8 gives the terms on unlabelled nodes alone, as fields of the queue. */
export function partitionsIn(queue: Fields): Fields[] {
  const listed = listIn(queue, 'capacities', 'queueCapacitiesByPartition');
  return listed.length > 0 ? listed : [queue];
}

function putShares(context: Context, { path, fields, parent }: ListedQueue): void {
  const bracketed = (terms: Fields, key: string): string | undefined => {
    const amounts = resourceIn(terms, key, context.customTypes);
    return amounts?.memory ? `[${amountsText(amounts, 'memory')}]` : undefined;
  };
  const isLegacy = context.keys.get(LEGACY_MODE)?.trim().toLowerCase() !== 'false';
  for (const terms of partitionsIn(fields)) {
    const label = labelIn(terms);
    const weight = floatIn(terms, 'weight') ?? -1;
    // A label on which a queue has no terms is listed too, once anything has asked about it.
    if (label === NO_LABEL ? !parent : floatIn(terms, 'absoluteMaxCapacity') === 0 && weight < 0) continue;
    const vector =
      parent && !isLegacy && terms.has('queueCapacityVectorInfo')
        ? terms.object('queueCapacityVectorInfo').optionalText('configuredCapacityVector')
        : undefined;
    const absolute = parent && bracketed(terms, 'configuredMinResource');
    const share = vector ?? absolute ?? (weight >= 0 ? `${weight}w` : floatIn(terms, 'capacity'));
    put(context, queueKey(path, 'capacity', label), share ?? terms.fail('capacity', 'is missing'));
    const most = bracketed(terms, 'configuredMaxResource') ?? (absolute ? 100 : floatIn(terms, 'maxCapacity'));
    if (parent) put(context, queueKey(path, 'maximum-capacity', label), most, 100);
  }
}

function putShared(context: Context, { path, fields, parent }: ListedQueue): void {
  const set = (setting: string, value: Value, usual?: Value) => put(context, queueKey(path, setting), value, usual);
  const inherited = (setting: string, read: (queue: Fields) => Value) =>
    parent && set(setting, read(fields), read(parent.fields));
  // DRAINING is STOPPED with applications left.
  const state = fields.optionalChoice('state', ['RUNNING', 'STOPPED', 'DRAINING']) ?? 'RUNNING';
  set('state', state === 'RUNNING' ? undefined : 'STOPPED');
  set('priority', floatIn(fields, 'queuePriority'), 0);
  set(
    'max-parallel-apps',
    fields.optionalWhole('maxParallelApps'),
    siteNumber(context, 'max-parallel-apps', UNLIMITED),
  );
  inherited('accessible-node-labels', (queue) =>
    queue.has('state') && queue.has('capacities') ? queue.texts('nodeLabels').join() || ' ' : ANY_LABEL,
  );
  inherited('default-node-label-expression', (queue) => queue.optionalText('defaultNodeLabelExpression') ?? ' ');
  inherited('maximum-allocation', (queue) => {
    const most = resourceIn(queue, 'maximumAllocation', context.customTypes);
    return most && amountsText(most);
  });
  for (const acl of listIn(fields, 'queueAcls', 'queueAcl')) {
    const type = acl.text('accessType');
    const [list = ' '] = acl.texts('accessControlList');
    if (Object.hasOwn(ACLS, type)) set(ACLS[type] as string, list.trim() ? list : ' ', parent ? ' ' : '*');
  }
}

function putLeaf(context: Context, { path, fields }: ListedQueue, preempts: boolean): void {
  const set = (setting: string, value: Value, usual?: Value) => put(context, queueKey(path, setting), value, usual);
  const ownOr = (setting: string, field: string, usual: number) =>
    set(setting, floatIn(fields, field), siteNumber(context, setting, usual));
  ownOr('minimum-user-limit-percent', 'userLimit', 100);
  ownOr('user-limit-factor', 'userLimitFactor', 1);
  // The first partition is not always the unlabelled one.
  const shares = new Map(
    partitionsIn(fields).map((each) => [labelIn(each), floatIn(each, 'maxAMLimitPercentage', 100)]),
  );
  const usualShare = siteNumber(context, AM_SHARE, DEFAULT_AM_SHARE);
  const amShare = shares.get(NO_LABEL) ?? floatIn(fields, 'configuredMaxAMResourceLimit') ?? usualShare;
  set(AM_SHARE, amShare, usualShare);
  for (const [label, share] of shares)
    if (label !== NO_LABEL && context.keys.has(queueKey(path, 'capacity', label)))
      put(context, queueKey(path, AM_SHARE, label), share, amShare);
  set('default-application-priority', floatIn(fields, 'defaultPriority'), 0);
  // Before Hadoop 3.4 this field has the name that the web page shows.
  if (/^fair/i.test(fields.optionalText('orderingPolicyInfo') ?? '')) set('ordering-policy', 'fair');
  if (preempts) set('disable_preemption', flagIn(fields, 'preemptionDisabled'), false);
  for (const user of listIn(fields, 'users', 'user'))
    set(`user-settings.${user.text('username')}.weight`, floatIn(user, 'userWeight'), 1);

  const most = fields.optionalWhole('maxApplications');
  const fraction = Math.max(...partitionsIn(fields).map((each) => floatIn(each, 'absoluteCapacity', 100) ?? 0));
  const usual = fraction * siteNumber(context, 'maximum-applications', DEFAULT_SCHEDULER_CONFIG.maximumApplications);
  if (most !== undefined && Math.abs(most - usual) > 1) set('maximum-applications', most);
}

function putCreation(context: Context, { path, fields }: ListedQueue): void {
  const kind = fields.optionalText('autoCreationEligibility');
  if (kind === 'flexible') put(context, queueKey(path, `${FLEXIBLE_CREATION}enabled`), true);
  if (kind === 'legacy' || flagIn(fields, 'autoCreateChildQueueEnabled'))
    put(context, queueKey(path, `${LEGACY_CREATION}enabled`), true);
  for (const [field, prefix] of Object.entries(TEMPLATES)) {
    for (const property of listIn(fields, field, 'property')) {
      const setting = property.text('name').replace(/^leaf-queue-template\./, '');
      put(context, queueKey(path, `${prefix}.${setting}`), property.texts('value')[0]);
    }
  }
}

const isLeaf = ({ fields, children, parent }: ListedQueue): boolean =>
  parent !== undefined && children.length === 0 && fields.optionalText('queueType') !== 'parent';

/** What the queues give away of the keys that belong to none of them. */
function putEvident(context: Context, queues: readonly ListedQueue[], knowsSite: boolean): boolean {
  const preempts = queues.some(({ fields }) => flagIn(fields, 'preemptionDisabled') === false);
  // This follows a refresh, and `/conf` does not.
  context.keys.delete(`${MONITOR}enable`);
  put(context, `${MONITOR}enable`, preempts, false);
  if (knowsSite) return preempts;
  // The default calculator puts one vcore on every limit.
  const countsVcores = queues.some(({ fields }) => (resourceIn(fields, 'AMResourceLimit', [])?.vcores ?? 0) > 1);
  if (countsVcores || context.customTypes.length > 0)
    put(context, CALCULATOR, 'org.apache.hadoop.yarn.util.resource.DominantResourceCalculator');
  const modesOf = (siblings: readonly ListedQueue[]) =>
    new Set(siblings.map(({ fields }) => fields.optionalText('mode')));
  if (queues.map(({ children }) => modesOf(children)).some((modes) => modes.has('mixed') || modes.size > 1))
    put(context, LEGACY_MODE, false);
  return preempts;
}

/**
 * Adds the queues' keys to those of the site. A queue that was made on demand is left to its parent's template, unless
 * `listsCreated` has it written like any other, with the share that it has now.
 */
export function putCapacityKeys(
  context: Context,
  queues: readonly ListedQueue[],
  { knowsSite, listsCreated }: { readonly knowsSite: boolean; readonly listsCreated: boolean },
): void {
  const preempts = putEvident(context, queues, knowsSite);
  const isWritten = (queue: ListedQueue): boolean => listsCreated || !templateOf(queue);
  for (const queue of queues.filter(isWritten)) {
    const { path, fields, children, parent } = queue;
    const names = children.filter(isWritten).map(({ name }) => name);
    put(context, queueKey(path, 'queues'), names.join(), '');
    putShares(context, queue);
    putShared(context, queue);
    if (isLeaf(queue)) putLeaf(context, queue, preempts);
    else {
      const orderingOf = (each: Fields) =>
        /priority/i.test(each.optionalText('orderingPolicyInfo') ?? '') ? 'priority-utilization' : 'utilization';
      if (names.length > 0)
        put(
          context,
          queueKey(path, 'ordering-policy'),
          orderingOf(fields),
          parent ? orderingOf(parent.fields) : 'utilization',
        );
    }
    if (!listsCreated) putCreation(context, queue);
  }
}
