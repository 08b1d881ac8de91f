// The JSON in which Ambari, EMR and Cloudera Manager keep Hadoop's files. Each has several wrappings (an API's answer,
// a request, an export), so the files are looked for at any depth, by their own shape.
import { group, least } from 'd3-array';
import type { Node } from 'jsonc-parser';
import type { Finding } from '../../records/finding.ts';
import { type Definition, unreadable } from './definition.ts';
import { entriesOf, fieldOf, type JsonFile, textOf } from './json.ts';
import { AMBARI_BOX, hasKeyLines, parseKeyLines } from './key-lines.ts';
import { SCHEDULER_CLASS } from './scheduler-class.ts';
import { ALLOCATION_FILE, SCHEDULER_FILE, SITE_FILES, type Sources } from './sources.ts';
import { parseSnippet } from './xml.ts';

const FILES = [...SITE_FILES, SCHEDULER_FILE];

/** Cloudera Manager's settings that stand for a key, with `_` for each `.` and `-` of it. */
const NAMED_KEYS = [
  SCHEDULER_CLASS,
  'yarn.acl.enable',
  'yarn.admin.acl',
  'yarn.nodemanager.resource.memory-mb',
  'yarn.nodemanager.resource.cpu-vcores',
  'yarn.scheduler.fair.preemption',
  'yarn.scheduler.fair.user-as-default-queue',
  'yarn.scheduler.fair.allow-undeclared-pools',
  ...['minimum', 'maximum', 'increment'].flatMap((bound) =>
    ['mb', 'vcores'].map((unit) => `yarn.scheduler.${bound}-allocation-${unit}`),
  ),
];
const KEY_OF_SETTING = new Map(NAMED_KEYS.map((key) => [key.replace(/[.-]/g, '_'), key]));
/** Its safety valves, each after those that it overrides, and the file to which each adds. */
const VALVES = new Map([
  ['core_site_safety_valve', 'core-site.xml'],
  ['yarn_service_config_safety_valve', 'yarn-site.xml'],
  ['resourcemanager_config_safety_valve', 'yarn-site.xml'],
  ['resourcemanager_capacity_scheduler_configuration', SCHEDULER_FILE],
  ['resourcemanager_fair_scheduler_configuration', ALLOCATION_FILE],
]);
const POOLS = 'yarn_fs_scheduled_allocations';
const ORDER = [...FILES, ...KEY_OF_SETTING.keys(), ...VALVES.keys()];

/** One of Hadoop's files, or one of Cloudera Manager's settings. */
interface Section {
  readonly name: string;
  readonly content: Node;
  readonly finals?: Node;
  /** Who lays it over files of their own, if it is not complete. */
  readonly over?: string;
  readonly depth: number;
}

const isKeyMap = (node: Node | undefined): node is Node => entriesOf(node).some(([key]) => key.includes('.'));

function sectionAt(node: Node, field: string, depth: number): Section | undefined {
  const properties = fieldOf(node, 'properties', 'configurationproperties');
  const finals = fieldOf(fieldOf(node, 'properties_attributes'), 'final');
  const classification = fieldOf(node, 'classification');
  if (classification)
    return { name: `${textOf(classification).trim()}.xml`, content: properties ?? classification, over: 'EMR', depth };
  const type = fieldOf(node, 'type');
  if (type && properties) return { name: `${textOf(type).trim()}.xml`, content: properties, finals, depth };
  // A blueprint has each file under its name.
  const content = properties ?? node;
  if (FILES.includes(`${field}.xml`) && (isKeyMap(content) || fieldOf(content, AMBARI_BOX)?.type === 'string'))
    return { name: `${field}.xml`, content, finals, over: 'Ambari', depth };
  const [name, value] = [textOf(fieldOf(node, 'name')).trim(), fieldOf(node, 'value')];
  const isSetting = KEY_OF_SETTING.has(name) || VALVES.has(name) || name === POOLS;
  return isSetting && value && textOf(value).trim()
    ? { name, content: value, over: 'Cloudera Manager', depth }
    : undefined;
}

function* sectionsIn(node: Node, field = '', depth = 0): Generator<Section> {
  const section = sectionAt(node, field, depth);
  if (section) return yield section;
  if (node.type === 'array') for (const item of node.children ?? []) yield* sectionsIn(item, '', depth + 1);
  for (const [name, value] of entriesOf(node)) yield* sectionsIn(value, name, depth + 1);
}

function definitionsIn(
  { name, content, finals }: Omit<Section, 'depth'>,
  json: JsonFile,
  lacks: Finding[],
): Definition[] {
  /** A text inside JSON is on one line, whatever lines it has itself. */
  const inText = (node: Node, parse: typeof parseKeyLines): Definition[] => {
    const place = json.placeOf(node);
    return parse(textOf(node), `${place.file}:${place.line}: ${name}`).map((each) => ({ ...each, ...place }));
  };
  const key = KEY_OF_SETTING.get(name);
  if (key) return [{ key, value: textOf(content), ...json.placeOf(content) }];
  if (VALVES.has(name)) return inText(content, parseSnippet);
  const finalKeys = new Set(entriesOf(finals).flatMap(([each, flag]) => (textOf(flag) === 'true' ? each : [])));
  return entriesOf(content).flatMap(([written, node]) => {
    const place = { key: written.trim(), ...json.placeOf(node) };
    if (written === AMBARI_BOX) return hasKeyLines(textOf(node)) ? inText(node, parseKeyLines) : [];
    if (node.children)
      throw unreadable(place.file, place.line, 'a value must be text, and not a list or an object', place.key);
    // A blueprint stands for a host by its group, which Ambari fills in.
    const value = textOf(node).replace(/%HOSTGROUP::([^%]+)%/g, (_, hosts) => hosts.replace(/[^a-z\d]/gi, '-'));
    if (!/\{\{.*\}\}/.test(value)) return { ...place, value, final: finalKeys.has(written) };
    lacks.push({ ...place, message: 'this value, which is filled in from a template' });
    return [];
  });
}

const sameness = (node: Node): string =>
  JSON.stringify([
    node.value,
    entriesOf(node)
      .map(([key, value]) => [key, textOf(value)])
      .sort(),
  ]);

/** Of several with one name the outermost is the cluster's, and the others are for groups of hosts. */
function clustersOwn(sections: readonly Section[], json: JsonFile, lacks: Finding[]): Section {
  const own = least(sections, ({ depth }) => depth) as Section;
  const others = sections.filter(({ content }) => sameness(content) !== sameness(own.content));
  for (const { name, content, depth } of others) {
    const [{ file, line }, first] = [json.placeOf(content), json.placeOf(own.content).line];
    // Cloudera Manager gives each group of NodeManagers its own size.
    if (depth === own.depth && !name.startsWith('yarn_nodemanager'))
      throw unreadable(file, line, `there is another ${name} at line ${first}; keep only the one to be read`);
    lacks.push({ key: '', file, line, message: `this ${name} of a group of hosts; the one at line ${first} was read` });
  }
  return own;
}

/** Undefined if it holds no file of Hadoop's. */
export function managedSources(
  json: JsonFile,
): Pick<Sources, 'site' | 'scheduler' | 'allocations' | 'lacks' | 'isOverride'> | undefined {
  const { file, root } = json;
  const lacks: Finding[] = [];
  const found = [...sectionsIn(root)];
  if (found.length === 0) {
    // Ambari's configs.py saves one file's properties, and does not say which.
    const content = fieldOf(root, 'properties') ?? root;
    const finals = fieldOf(fieldOf(root, 'properties_attributes'), 'final');
    const isOfHadoop = entriesOf(content).some(([key]) => hasKeyLines(`${key}=`));
    return isOfHadoop ? { site: definitionsIn({ name: file, content, finals }, json, lacks), lacks } : undefined;
  }
  const byName = group(found, ({ name }) => name);
  const sections = ORDER.flatMap((name) => (byName.has(name) ? clustersOwn(byName.get(name) ?? [], json, lacks) : []));
  const fileOf = ({ name }: Section): string => VALVES.get(name) ?? name;
  const [queues, pools] = [SCHEDULER_FILE, ALLOCATION_FILE].map((name) =>
    sections.find((each) => fileOf(each) === name),
  );
  const site = sections.flatMap((each) => (each === queues || each === pools ? [] : definitionsIn(each, json, lacks)));
  const schedulerClass = site.findLast(({ key }) => key === SCHEDULER_CLASS)?.value;
  const isFair = schedulerClass === undefined ? !queues : schedulerClass.includes('FairScheduler');
  if (isFair && !pools && byName.has(POOLS)) {
    const cure = `give the ${ALLOCATION_FILE} that it writes from them, which is among the ResourceManager's process files`;
    throw unreadable(file, undefined, `Cloudera Manager's dynamic resource pools are not read; ${cure}`);
  }
  const over = found.find((section) => section.over)?.over;
  if (over)
    lacks.push({ key: '', file, message: `the settings that ${over} makes itself; Hadoop's defaults stand in` });
  else if (sections.length === 0) return undefined;
  return {
    site,
    lacks,
    scheduler: queues && definitionsIn(queues, json, lacks),
    allocations: isFair && pools ? { file, text: textOf(pools.content).trim() } : undefined,
    // Cloudera Manager's valve for the queues is their whole file.
    isOverride: over !== undefined && !(queues && VALVES.has(queues.name)),
  };
}
