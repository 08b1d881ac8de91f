import { elementKey, type SchedulingPolicy } from '../../../records/fair-config.ts';
import { RM_PACKAGE } from '../classes.ts';
import { type Element, type Findings, Setting } from './elements.ts';
import { whyIgnored } from './names.ts';

/** The elements directly inside one or more others. Of two with one name, the later counts. */
export class Settings {
  readonly #byName = new Map<string, Setting[]>();

  /** `owner` starts each key. Elements that are not `known` get a warning. */
  constructor(findings: Findings, elements: readonly Element[], owner: string, known: readonly string[]) {
    for (const element of elements) {
      const setting = new Setting(findings, element, owner ? elementKey(owner, element.name) : element.name);
      if (!known.includes(element.name)) setting.warn(`Hadoop ignores this: ${whyIgnored(element.name, known)}`);
      else if (!this.#byName.get(element.name)?.push(setting)) this.#byName.set(element.name, [setting]);
    }
  }

  /** In the order of the file. */
  all(...names: string[]): Setting[] {
    return names.flatMap((name) => this.#byName.get(name) ?? []).sort((a, b) => a.element.line - b.element.line);
  }

  last(...names: string[]): Setting | undefined {
    const all = this.all(...names);
    const last = all.pop();
    for (const earlier of all) earlier.warn(`Hadoop ignores this: it is set again at line ${last?.element.line}`);
    return last;
  }

  /** Hadoop reads each of them, so any can stop it. */
  read<Value>(names: string | string[], read: (setting: Setting) => Value | undefined): Value | undefined {
    const list = [names].flat();
    this.last(...list);
    return this.all(...list)
      .map(read)
      .at(-1);
  }
}

const POLICY_CLASSES = `${RM_PACKAGE}scheduler.fair.policies.`;
const POLICIES = new Map<string, SchedulingPolicy>([
  [`${POLICY_CLASSES}FairSharePolicy`, 'fair'],
  [`${POLICY_CLASSES}DominantResourceFairnessPolicy`, 'drf'],
  [`${POLICY_CLASSES}FifoPolicy`, 'fifo'],
]);

export const readPolicy = (setting: Setting): SchedulingPolicy | undefined =>
  setting.parse(
    'fair, drf, fifo or the class of one of them',
    (text) => POLICIES.get(text) ?? [...POLICIES.values()].find((name) => name === text.toLowerCase()),
  );
