import type { ClusterConfig } from '../../records/cluster-config.ts';
import { InputError } from '../../records/errors.ts';
import { type Finding, queueKey } from '../../records/finding.ts';
import { readCluster } from './cluster.ts';
import { findAllocationFile } from './fair/allocation-file.ts';
import { fileIn, readSources } from './files.ts';
import { warnOfIgnoredKeys } from './ignored-keys.ts';
import { FLEXIBLE_CREATION, LEGACY_CREATION } from './known-keys.ts';
import { featuresNotHonoured, filesNotHonoured, keysNotHonoured } from './not-honoured.ts';
import { Properties } from './properties.ts';
import { NO_QUEUES } from './queue-tree.ts';
import { demandKnownScheduler, namesFairScheduler, SCHEDULER_CLASS } from './scheduler-class.ts';
import { ALLOCATION_FILE, SCHEDULER_FILE, type Sources } from './sources.ts';
import { warnOfMistakes } from './warnings.ts';

/** A directory laid out as `HADOOP_CONF_DIR`, a file, or Hadoop's keys with their values. */
export type Conf = string | Readonly<Record<string, string | number | boolean>>;

export interface Reading {
  /** Has a default in the place of each value that is among the errors. */
  readonly cluster: ClusterConfig;
  /** Holds the errors and the warnings. */
  readonly properties: Properties;
  readonly notHonoured: readonly Finding[];
  /** What was read in place of something else. */
  readonly unchecked: readonly Finding[];
  readonly sources: Sources;
}

/** Only the scheduler loads its file, so the rest of Hadoop does not see these there. */
const SITE_ONLY =
  /^yarn\.(nodemanager\.|(nm|am)\.|acl\.enable|scheduler\.minimum-allocation-|resourcemanager\.(?!monitor\.|metrics\.))/;

/** A configuration that has been gathered already, with what to call it. */
export class NamedSources {
  readonly name: string | undefined;
  readonly sources: Sources;

  constructor(name: string | undefined, sources: Sources) {
    this.name = name;
    this.sources = sources;
  }
}

export async function sourcesOf(source: Conf | NamedSources, moreFiles?: readonly string[]): Promise<Sources> {
  if (source instanceof NamedSources) return source.sources;
  if (typeof source === 'string') return readSources(source, moreFiles);
  const site = Object.entries(source).map(([key, value]) => {
    if (['string', 'number', 'boolean'].includes(typeof value)) return { key: key.trim(), value: String(value) };
    throw new InputError(`${key}: a value must be a string, a number or a boolean`);
  });
  return { site, isWhole: true };
}

function propertiesOf(sources: Sources): Properties {
  const properties = new Properties(sources.site);
  for (const definition of (!namesFairScheduler(properties) && sources.scheduler) || []) {
    if (!SITE_ONLY.test(definition.key)) properties.define(definition);
    else properties.warnAt(definition, `Hadoop ignores this in ${SCHEDULER_FILE}: it belongs in yarn-site.xml`);
  }
  return properties;
}

/** The keys that are set, with their variables expanded. Nothing is validated, so any cluster's files will do. */
export const readProperties = async (source: Conf, moreFiles?: readonly string[]): Promise<Map<string, string>> =>
  propertiesOf(await sourcesOf(source, moreFiles)).resolved();

/** The keys that describe the nodes and the containers, whatever the scheduler. */
const OF_CLUSTER =
  /^yarn\.(nodemanager\.|sls\.|(nm|am)\.|acl\.enable|resource-types(?!.*increment)|scheduler\.(min|max)imum-allocation-|resourcemanager\.(am|nodemanagers|rm)\.)/;

export interface ReadOptions {
  /** Files that the caller adds to those of a directory. */
  readonly moreFiles?: readonly string[];
  /**
   * The keys of a Fair cluster that is moving to this configuration. `yarn fs2cs` writes only what changes, so unless
   * this one is Fair too, those that describe the cluster stand where it sets none.
   */
  readonly movingFrom?: ReadonlyMap<string, string>;
}

function prepareCapacityScheduler(
  properties: Properties,
  { schedulerFile, directory, isOverride }: Sources,
  movingFrom: ReadOptions['movingFrom'],
): void {
  for (const [key, value] of movingFrom ?? [])
    if (OF_CLUSTER.test(key) && !properties.has(key)) properties.define({ key, value });
  const allocations = fileIn(directory, ALLOCATION_FILE);
  if (allocations && !properties.has(SCHEDULER_CLASS)) {
    const message = `Hadoop ignores this file: ${SCHEDULER_CLASS} is not set, and the default is the CapacityScheduler`;
    properties.warnings.push({ key: '', message, file: allocations });
  }
  const listKey = queueKey('root', 'queues');
  const createsAll = [LEGACY_CREATION, FLEXIBLE_CREATION].some((kind) =>
    properties.boolean(queueKey('root', `${kind}enabled`)),
  );
  if (!properties.has(listKey) && !createsAll) {
    if (schedulerFile)
      properties.errors.push(properties.locate({ key: listKey, message: NO_QUEUES, file: schedulerFile }));
    // Hadoop ships a file with this one queue.
    properties.assume(listKey, 'default');
  } else if (!isOverride || !/(^|,)\s*default\s*(,|$)/.test(properties.peek(listKey) ?? '')) return;
  properties.assume(queueKey('root.default', 'capacity'), '100');
}

/** Throws only if the source cannot be read at all, or is for another scheduler. */
export const readConfiguration = async (source: Conf | NamedSources, options: ReadOptions = {}): Promise<Reading> =>
  readingOf(await sourcesOf(source, options.moreFiles), options);

export async function readingOf(sources: Sources, { movingFrom }: ReadOptions = {}): Promise<Reading> {
  const properties = propertiesOf(sources);
  const { isWhole, directory } = sources;
  const [notHonoured, unchecked]: [Finding[], Finding[]] = [[], [...(sources.lacks ?? [])]];
  demandKnownScheduler(properties);
  const isFair = sources.allocations !== undefined || namesFairScheduler(properties);
  if (!isFair) prepareCapacityScheduler(properties, sources, movingFrom);
  const allocations = isFair ? await findAllocationFile(properties, sources, unchecked) : undefined;
  const cluster = readCluster(
    properties,
    isFair ? { allocations, hasSite: !sources.allocations, notHonoured } : undefined,
  );
  notHonoured.push(...featuresNotHonoured(properties, cluster.scheduler));
  const { ignored, others, forCreatedQueues } = warnOfIgnoredKeys(properties, cluster.scheduler);
  properties.warnOfBadVariables();
  if (!isFair) warnOfMistakes(properties, cluster.scheduler, isWhole, ignored);
  notHonoured.push(...keysNotHonoured(properties, others, forCreatedQueues), ...(await filesNotHonoured(directory)));
  return { cluster, properties, sources, notHonoured, unchecked };
}
