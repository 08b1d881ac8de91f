import { type PlacementRule, withRoot } from '../../../records/fair-config.ts';
import { quoted } from '../definition.ts';
import { words } from '../known-keys.ts';
import { type Element, Setting } from './elements.ts';

const RULES = words('specified user primaryGroup secondaryGroupExistingQueue nestedUserQueue default reject');
const WITHOUT_PARENT = words('specified default reject');

const isRule = ({ name }: Element): boolean => name.toLowerCase() === 'rule';

function defaultQueueOf(setting: Setting): string {
  const { queue = '' } = setting.element.attributes;
  const isValid = queue === queue.trim() && !/^\.|\.$/.test(queue);
  if (!isValid) setting.warn(`${quoted(queue)} is not a queue name, so Hadoop uses root.default`);
  return withRoot((isValid && queue) || 'default');
}

function readOne(setting: Setting): PlacementRule | undefined {
  const { name = '', create = '', queue } = setting.element.attributes;
  if (!RULES.includes(name))
    return setting.error(`${quoted(name)} is not the name of a rule; those are ${RULES.join(', ')}`);
  if (!/^(true|false|)$/i.test(create)) setting.warn(`Hadoop takes create=${quoted(create)} as false`);
  if (queue !== undefined && name !== 'default')
    setting.warn('Hadoop ignores its queue: only the default rule takes one');
  return {
    name: name === 'nestedUserQueue' ? 'user' : (name as PlacementRule['name']),
    create: /^(true|)$/i.test(create),
    ...(name === 'default' && { queue: defaultQueueOf(setting) }),
  };
}

function readRule(setting: Setting): PlacementRule | undefined {
  const { findings, element, key } = setting;
  const rule = readOne(setting);
  const inner = element.children.filter(isRule).map((each) => new Setting(findings, each, key));
  const last = inner.pop();
  for (const other of inner) other.warn('Hadoop ignores this: only the last rule inside another counts');
  if (!last)
    return element.attributes.name === 'nestedUserQueue'
      ? setting.error('nestedUserQueue needs a rule inside it, to give the parent queue')
      : rule;
  const [parent, parentName] = [readOne(last), last.element.attributes.name];
  if (!rule || !parent) return undefined;
  if (WITHOUT_PARENT.includes(rule.name)) return setting.error(`${rule.name} takes no rule inside it`);
  if (parentName === 'reject' || parentName === 'nestedUserQueue' || parent.name === rule.name)
    return last.error(`${parentName} cannot stand inside ${element.attributes.name}`);
  return { ...rule, parent };
}

/** Whether it gives every application an answer, as Hadoop judges that. */
const isTerminal = ({ name, create, parent }: PlacementRule): boolean =>
  name === 'reject' ||
  (create && name !== 'specified' && name !== 'secondaryGroupExistingQueue' && (!parent || isTerminal(parent)));

/** Why no application gets past these rules to this one, if that is so, though Hadoop starts. */
function shadowOf(
  rule: PlacementRule,
  earlier: readonly PlacementRule[],
  kinds: ReadonlyMap<string, string>,
): string | undefined {
  const always = earlier.find(({ name, queue = '' }) => name === 'default' && kinds.has(queue));
  if (always) return `${always.queue} exists, so the default rule before it takes every application`;
  const terms = ({ create, ...rest }: PlacementRule): string => JSON.stringify(rest);
  const isRepeat = earlier.some((each) => terms(each) === terms(rule) && (each.create || !rule.create));
  return isRepeat ? 'an earlier rule does the same' : undefined;
}

/** Undefined if it has no rule, or a wrong one. `kinds` says of each queue in the file whether it is a leaf or a parent. */
export function readPlacementPolicy(
  policy: Setting,
  kinds: ReadonlyMap<string, 'leaf' | 'parent'>,
): PlacementRule[] | undefined {
  const { findings, element, key } = policy;
  if (element.text === undefined && !element.hasMore)
    return policy.error('it is empty, on which Hadoop fails; give it rules or remove it');
  const settings = element.children.map((each) => new Setting(findings, each, key));
  for (const other of settings)
    if (!isRule(other.element)) other.warn(`Hadoop ignores <${other.element.name}>: only <rule> counts here`);
  const ofRules = settings.filter((each) => isRule(each.element));
  const rules = ofRules.map(readRule).filter((rule) => rule !== undefined);
  if (ofRules.length === 0) return policy.warn('Hadoop ignores this: it has no rule');
  if (rules.length < ofRules.length) return undefined;
  const terminal = rules.findIndex(isTerminal);
  if (terminal < 0)
    return ofRules
      .at(-1)
      ?.error('an application could pass the last rule with no queue; end with a default or a reject rule');
  if (terminal < rules.length - 1) {
    ofRules[terminal + 1]?.error('this rule can never be reached: the one before it takes every application');
    return rules;
  }
  for (const [index, rule] of rules.entries()) {
    const { name, queue = '', parent } = rule;
    const shadow = name === 'reject' ? undefined : shadowOf(rule, rules.slice(0, index), kinds);
    if (shadow) ofRules[index]?.warn(`this rule can never be reached: ${shadow}`);
    if (kinds.get(queue) === 'parent')
      ofRules[index]?.warn(`${queue} is a parent queue, so what this rule places is rejected`);
    if (kinds.get(parent?.queue ?? '') === 'leaf')
      ofRules[index]?.warn(`${parent?.queue} is a leaf queue, so this rule places nothing; give it type="parent"`);
  }
  return rules;
}
