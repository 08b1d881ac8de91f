// Seeded changes to an allocation file's text, of the kinds that people make by mistake or on purpose.
import { QUEUE_ELEMENTS, TOP_ELEMENTS } from '../../src/hadoop/config/fair/names.ts';

const NUMBERS = ['0', '1', '3', '-1', '0.5', '2.5', '1e2', ' 4 ', '50%', '1,5', 'ten', '', '2f', '+2', '99999999999'];
const AMOUNTS = [
  '20000 mb, 8 vcores',
  '8vcores,20000MB',
  '20000 mb 8 vcores',
  '20000.5 mb, 8 vcores',
  '20000 mb',
  '20 gb, 8 vcores',
  '20000 mb, 8 cores',
  '-1 mb, 8 vcores',
  '20000 mb, 8 vcores, 2 disks',
  '40%',
  '40 %',
  '150%',
  '40% memory, 20% cpu',
  '40% memory, 20% vcores',
  '40% memory',
  'memory-mb=20000, vcores=8',
  'memory-mb=20000',
  'vcores=8',
  'memory=20000, vcores=8',
  'memory-mb=20Gi, vcores=8',
  'memory-mb=40%, vcores=8',
  'memory-mb=40%',
  'gpu=1',
  '',
];
const WORDS = ['fair', 'drf', 'DRF', 'fifo', ' fifo ', 'capacity', 'true', 'no', '*', ' ', ''];
const RULES = [
  'specified',
  'user',
  'primaryGroup',
  'secondaryGroupExistingQueue',
  'nestedUserQueue',
  'default',
  'reject',
  'group',
];
const NAMES = ['root', 'ROOT', 'a.b', '', ' padded ', 'default', 'twin'];

const valuesFor = (name) =>
  /Resources|Allocation/.test(name) ? AMOUNTS : /Policy|Mode|^acl|^allow/.test(name) ? WORDS : NUMBERS;
const settings = (names) =>
  names.filter((name) => !/^(queue|pool|user|queuePlacementPolicy|reservation.*)$/.test(name));

function element(dice, names) {
  const name = dice.pick(settings(names));
  return `<${name}>${dice.pick(valuesFor(name))}</${name}>`;
}

function rule(dice, depth = 0) {
  const create = dice.pick(['', '', ' create="false"', ' create="true"', ' create="no"']);
  const queue = dice.chance(0.15) ? ` queue="${dice.pick(NAMES)}"` : '';
  return `<rule name="${dice.pick(RULES)}"${create}${queue}>${depth < 2 && dice.chance(0.25) ? rule(dice, depth + 1) : ''}</rule>`;
}

const SETTING = /<(\w+)>([^<]*)<\/\1>/g;
const QUEUE = /<(?:queue|pool) [^>]*[^/]>/g;

/** Each is a place in the text, and what takes the place of one match. */
const CHANGES = [
  [SETTING, (dice, [, name]) => `<${name}>${dice.pick(valuesFor(name))}</${name}>`],
  [SETTING, (dice, [, name]) => `<${name}>${dice.pick(valuesFor(name))}</${name}>`],
  [SETTING, (_, [, name, value]) => `<${name.toLowerCase()}s>${value}</${name.toLowerCase()}s>`],
  [SETTING, (dice, [all, name]) => `<${name}>${dice.pick(valuesFor(name))}</${name}>${all}`],
  [SETTING, (_, [, name, value]) => `<${name}><!-- was 5 -->${value}</${name}>`],
  [SETTING, (dice, [, name, value]) => dice.pick(['', `<${name}>${value}<${name}>`])],
  [QUEUE, (dice, [all]) => all + element(dice, QUEUE_ELEMENTS)],
  [QUEUE, (dice, [all]) => all + element(dice, QUEUE_ELEMENTS)],
  [QUEUE, (dice, [all]) => all + element(dice, TOP_ELEMENTS)],
  [QUEUE, (dice, [all]) => `${all}<queue name="${dice.pick(NAMES)}">${element(dice, QUEUE_ELEMENTS)}</queue>`],
  [QUEUE, (dice, [all]) => all.replace(/name="[^"]*"/, `name="${dice.pick(NAMES)}"`)],
  [QUEUE, (dice, [all]) => all.replace('>', ` type="${dice.pick(['parent', 'Parent', 'leaf'])}">`)],
  [/<\/allocations>/g, (dice, [all]) => element(dice, TOP_ELEMENTS) + all],
  [/<\/allocations>/g, (dice, [all]) => `<user name="ann">${element(dice, ['maxRunningApps', 'weight'])}</user>${all}`],
  [
    /<\/allocations>/g,
    (dice, [all]) =>
      `<queuePlacementPolicy>${rule(dice)}${dice.chance(0.5) ? rule(dice) : ''}</queuePlacementPolicy>${all}`,
  ],
  [/<rule [^>]*\/>/g, (dice) => dice.pick(['', rule(dice)])],
];

export function changeAllocations(text, dice) {
  const [place, change] = dice.pick(CHANGES);
  const match = dice.pick([...text.matchAll(place)]);
  if (!match) return changeAllocations(text, dice);
  return text.slice(0, match.index) + change(dice, match) + text.slice(match.index + match[0].length);
}

export const changedSiteKey = (dice, keys) => ({ [dice.pick(keys)]: dice.pick([...NUMBERS, 'true']) });
