// The <queue> elements of an allocation file.
import { allowsChild, type FairConfig, type SchedulingPolicy, UNBOUNDED } from '../../../records/fair-config.ts';
import type { FairQueueSpec } from '../../../records/fair-spec.ts';
import { parseAcl } from '../../../records/queue-config.ts';
import type { Resource } from '../../../records/resource.ts';
import { quoted } from '../definition.ts';
import { type Element, type Findings, Setting } from './elements.ts';
import { QUEUE_ELEMENTS } from './names.ts';
import { readResource } from './resources.ts';
import { readPolicy, Settings } from './settings.ts';

export interface QueueContext {
  readonly findings: Findings;
  readonly customTypes: readonly string[];
  readonly defaults: FairConfig['defaults'];
  /** Filled as the queues are read: the elements of each that exists, and the paths that Hadoop does not create. */
  readonly settings: Map<string, Settings>;
  readonly barred: string[];
}

/** Hadoop tests the name the wrong way round, and so takes `<ue>` for a queue too. */
export const isQueue = ({ name }: Element): boolean => 'queue'.endsWith(name) || name === 'pool';

export const withoutUnset = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

function readAmounts(setting: Setting, customTypes: readonly string[], missing: number): Resource | undefined {
  const resource = readResource(setting, customTypes, missing);
  return resource?.isFraction
    ? setting.warn('Hadoop ignores this: it takes amounts here, and no percentage')
    : resource;
}

function readAcl(setting: Setting) {
  const text = setting.text();
  return text === undefined ? undefined : parseAcl(text);
}

function readAllowed(setting: Setting): boolean | undefined {
  const text = setting.text()?.trim().toLowerCase();
  if (text !== undefined && text !== 'true' && text !== 'false') setting.warn(`Hadoop takes ${quoted(text)} as false`);
  return text === undefined ? undefined : text === 'true';
}

function readOwn(settings: Settings, { customTypes }: QueueContext): Omit<FairQueueSpec, 'name'> {
  const limit = (setting: Setting) => readResource(setting, customTypes, UNBOUNDED);
  for (const each of settings.all('aclAdministerReservations', 'aclListReservations', 'aclSubmitReservations'))
    each.text();
  return withoutUnset({
    minResources: settings.read('minResources', (setting) => readAmounts(setting, customTypes, 0)),
    maxResources: settings.read('maxResources', limit),
    maxChildResources: settings.read('maxChildResources', limit),
    maxContainerAllocation: settings.read('maxContainerAllocation', (setting) =>
      readAmounts(setting, customTypes, UNBOUNDED),
    ),
    maxRunningApps: settings.read('maxRunningApps', (setting) => setting.integer()),
    maxAMShare: settings.read('maxAMShare', (setting) => setting.fraction(-Infinity)),
    weight: settings.read('weight', (setting) => setting.float()),
    policy: settings.read(['schedulingPolicy', 'schedulingMode'], readPolicy),
    submitAcl: settings.read('aclSubmitApps', readAcl),
    administerAcl: settings.read('aclAdministerApps', readAcl),
    minSharePreemptionTimeoutMs: settings.read('minSharePreemptionTimeout', (setting) => setting.milliseconds()),
    fairSharePreemptionTimeoutMs: settings.read('fairSharePreemptionTimeout', (setting) => setting.milliseconds()),
    fairSharePreemptionThreshold: settings.read('fairSharePreemptionThreshold', (setting) => setting.fraction(0)),
    allowPreemptionFrom: settings.read('allowPreemptionFrom', readAllowed),
  });
}

function isParentElement(context: QueueContext, element: Element, path: string): boolean {
  const { type } = element.attributes;
  const isParent = type === 'parent' || element.children.some(isQueue);
  if (type !== undefined && type !== 'parent')
    new Setting(context.findings, element, path).warn(`Hadoop ignores type=${quoted(type)}: it knows only "parent"`);
  for (const child of element.children.filter(({ name }) => name === 'reservation' || name === 'maxAMShare')) {
    const setting = new Setting(context.findings, child, `${path}.${child.name}`);
    if (isParent) setting.error(`only a leaf may have <${child.name}>, and ${path} is a parent`);
    else if (child.name === 'reservation') setting.notHonoured('yarnlet has no reservation system');
  }
  return isParent || element.children.some(({ name }) => name === 'reservation');
}

/** A queue may be written more than once, and its elements then add up. */
export function readQueue(
  context: QueueContext,
  elements: readonly Element[],
  name: string,
  path: string,
): FairQueueSpec {
  const inside = elements.flatMap(({ children }) => children);
  const settings = new Settings(
    context.findings,
    inside.filter((each) => !isQueue(each)),
    path,
    QUEUE_ELEMENTS,
  );
  const own = readOwn(settings, context);
  const asParent = elements.map((element) => isParentElement(context, element, path));
  const isParent = asParent.includes(true) || path === 'root';
  const asLeaf = asParent.includes(true) && elements[asParent.indexOf(false)];
  if (asLeaf)
    new Setting(context.findings, asLeaf, path).warn(
      'this is a leaf here and a parent elsewhere, so Hadoop may lose its children',
    );
  context.settings.set(path, settings);
  return {
    name,
    ...own,
    isParent,
    queues: readChildren(context, inside.filter(isQueue), path, own.policy ?? context.defaults.policy),
  };
}

export function readChildren(
  context: QueueContext,
  elements: readonly Element[],
  above: string,
  policyAbove: SchedulingPolicy,
): FairQueueSpec[] {
  const byName = new Map<string, Element[]>();
  for (const element of elements) {
    const name = element.attributes.name?.trim() ?? '';
    const setting = new Setting(context.findings, element, name ? `${above}.${name}` : above);
    if (!name) setting.error('a <queue> needs a name');
    else if (name.includes('.')) setting.error("a queue's name may have no dot; put one <queue> inside another");
    else if (byName.get(name)?.push(element))
      setting.warn(`this queue is also at line ${byName.get(name)?.[0]?.line}, and Hadoop merges the two`);
    else byName.set(name, [element]);
  }
  return [...byName].flatMap(([name, written]) => {
    const path = `${above}.${name}`;
    const queue = readQueue(context, written, name, path);
    const { policy = context.defaults.policy, isParent = false } = queue;
    if (allowsChild(policyAbove, policy, isParent)) return queue;
    const why =
      policy === 'fifo' && isParent
        ? 'only a leaf may be fifo'
        : `a ${policy} queue may not stand under ${above}, which is ${policyAbove}`;
    new Setting(context.findings, written[0] as Element, path).warn(
      `Hadoop starts, but does not create this queue: ${why}`,
    );
    context.barred.push(path);
    return [];
  });
}
