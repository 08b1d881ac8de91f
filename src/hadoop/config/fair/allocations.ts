// Reads an allocation file as Hadoop 3.4 does.
import { type FairConfig, UNBOUNDED } from '../../../records/fair-config.ts';
import {
  DEFAULT_FAIR_CONFIG,
  type FairQueueSpec,
  type FairSpec,
  unboundedResource,
} from '../../../records/fair-spec.ts';
import { type Element, type Findings, parseElements, Setting } from './elements.ts';
import { TOP_ELEMENTS, USER_ELEMENTS } from './names.ts';
import { readPlacementPolicy } from './placement-policy.ts';
import { type QueueContext, readChildren, readQueue, withoutUnset } from './queues.ts';
import { readResource } from './resources.ts';
import { readPolicy, Settings } from './settings.ts';

export interface Allocations {
  readonly spec: Pick<FairSpec, 'root' | 'queues' | 'defaults' | 'placementRules' | 'barredQueues' | 'common'>;
  /** The elements at the top, under `''`, and those of each queue. */
  readonly settings: ReadonlyMap<string, Settings>;
}

/** Of these Hadoop reads only the last, but fails on any that is empty. */
function readTop<Value>(top: Settings, name: string, read: (setting: Setting) => Value | undefined): Value | undefined {
  for (const earlier of top.all(name).slice(0, -1)) earlier.text();
  const last = top.last(name);
  return last && read(last);
}

function readDefaultPolicy(setting: Setting) {
  const isFifo = setting.element.text?.trim().toLowerCase() === 'fifo';
  return isFifo ? setting.error('the default policy may not be fifo, which is only for leaves') : readPolicy(setting);
}

function readDefaults(top: Settings, customTypes: readonly string[]): FairConfig['defaults'] {
  const given = withoutUnset({
    policy: top.read(['defaultQueueSchedulingPolicy', 'defaultQueueSchedulingMode'], readDefaultPolicy),
    maxResources: readTop(top, 'queueMaxResourcesDefault', (setting) => readResource(setting, customTypes, UNBOUNDED)),
    maxAMShare: readTop(top, 'queueMaxAMShareDefault', (setting) => setting.fraction(-Infinity)),
    maxRunningApps: readTop(top, 'queueMaxAppsDefault', (setting) => setting.integer()),
  });
  return Object.assign({ ...DEFAULT_FAIR_CONFIG.defaults, maxResources: unboundedResource(customTypes) }, given);
}

/** Hadoop reads these only for a root that does not set its own. */
function readPreemptionDefaults(top: Settings, root: FairQueueSpec): Partial<FairQueueSpec> {
  const timeout = (setting: Setting) => setting.milliseconds();
  const fairName = top.last('defaultFairSharePreemptionTimeout')
    ? 'defaultFairSharePreemptionTimeout'
    : 'fairSharePreemptionTimeout';
  for (const each of top.all(
    'defaultFairSharePreemptionTimeout',
    'fairSharePreemptionTimeout',
    'defaultMinSharePreemptionTimeout',
    'defaultFairSharePreemptionThreshold',
  ))
    if (each.element.text === undefined) each.text();
  const read = <Value>(name: string, parse: (setting: Setting) => Value | undefined) => {
    const last = top.all(name).at(-1);
    return last?.element.text === undefined ? undefined : parse(last);
  };
  return withoutUnset({
    minSharePreemptionTimeoutMs: root.minSharePreemptionTimeoutMs ?? read('defaultMinSharePreemptionTimeout', timeout),
    fairSharePreemptionTimeoutMs: root.fairSharePreemptionTimeoutMs ?? read(fairName, timeout),
    fairSharePreemptionThreshold:
      root.fairSharePreemptionThreshold ??
      read('defaultFairSharePreemptionThreshold', (setting) => setting.fraction(0)),
  });
}

function readUsers(top: Settings) {
  const byUser = top.all('user').flatMap((user) => {
    const { findings, element } = user;
    const { name = '' } = element.attributes;
    const limit = new Settings(findings, element.children, `user.${name}`, USER_ELEMENTS).read(
      'maxRunningApps',
      (setting) => setting.integer(),
    );
    if (!name) user.warn('Hadoop ignores this: it has no name');
    return limit === undefined ? [] : [[name, limit] as const];
  });
  const maxParallelAppsPerUser = readTop(top, 'userMaxAppsDefault', (setting) => setting.integer());
  return withoutUnset({ maxParallelAppsPerUser, maxParallelAppsByUser: Object.fromEntries(byUser) });
}

/** Hadoop creates the queues of a root that is spelt `ROOT` under that name, and looks for their settings elsewhere. */
const withoutSettings = ({ name, isParent, queues }: FairQueueSpec): FairQueueSpec => ({
  name,
  isParent,
  queues: queues?.map(withoutSettings),
});

function readRoot(context: QueueContext, queues: readonly Setting[]): FairQueueSpec {
  const elements = queues.map(({ element }) => element);
  const root = queues.find(({ element }) => element.attributes.name?.toLowerCase() === 'root');
  if (root && queues.length > 1) root.error('no other queue may stand beside root; put them inside it');
  if (root?.element.attributes.name === 'root') return readQueue(context, [root.element], 'root', 'root');
  if (!root) return { name: 'root', queues: readChildren(context, elements, 'root', context.defaults.policy) };
  const { name = '' } = root.element.attributes;
  root.warn(`Hadoop makes this the queue root.${name}, and ignores every setting inside it; write "root"`);
  const misnamed = withoutSettings(readQueue({ ...context, barred: [] }, [root.element], name, `root.${name}`));
  return { name: 'root', queues: [misnamed] };
}

function kindsOf({ name, isParent, queues = [] }: FairQueueSpec, above = ''): [string, 'leaf' | 'parent'][] {
  const path = above + name;
  return [[path, isParent || !above ? 'parent' : 'leaf'], ...queues.flatMap((child) => kindsOf(child, `${path}.`))];
}

function topElementsOf(text: string, findings: Findings): readonly Element[] {
  const { root, doctypeLine: line } = parseElements(text, findings.file);
  if (line)
    findings.errors.push({ key: '', message: 'Hadoop refuses a DOCTYPE in this file', file: findings.file, line });
  if (root.name === 'allocations') return root.children;
  new Setting(findings, root, '').error(`an allocation file begins with <allocations>, not <${root.name}>`);
  return [];
}

/** Where `findings` gains an error, the result has the default. */
export function readAllocations(text: string, findings: Findings, customTypes: readonly string[]): Allocations {
  const top = new Settings(findings, topElementsOf(text, findings), '', TOP_ELEMENTS);
  const defaults = readDefaults(top, customTypes);
  const context: QueueContext = { findings, customTypes, defaults, settings: new Map([['', top]]), barred: [] };
  const tree = readRoot(context, top.all('queue', 'pool'));
  const { name: _, queues, ...root } = { ...tree, ...readPreemptionDefaults(top, tree) };
  const policy = top.last('queuePlacementPolicy');
  const placementRules = policy && readPlacementPolicy(policy, new Map(kindsOf(tree)));
  for (const each of top.all('reservation-planner', 'reservation-agent', 'reservation-policy')) each.text();
  const spec = withoutUnset({
    root,
    queues,
    defaults,
    placementRules,
    barredQueues: context.barred,
    common: readUsers(top),
  });
  return { spec, settings: context.settings };
}
