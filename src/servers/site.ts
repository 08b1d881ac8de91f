// The site files' settings that the servers act on, and the way to read them again.
import type { Conf } from '../hadoop/config/read.ts';

export const PLACEMENT_HANDLER = 'yarn.resourcemanager.placement-constraints.handler';
export const LEAST_RETRY_INTERVAL = 'yarn.nodemanager.container-retry-minimum-interval-ms';
export const INCLUDE_PATH = 'yarn.resourcemanager.nodes.include-path';
export const EXCLUDE_PATH = 'yarn.resourcemanager.nodes.exclude-path';
export const DECOMMISSION_TIMEOUT = 'yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs';
export const LABELS_ENABLED = 'yarn.node-labels.enabled';

export const SERVED_KEYS = [PLACEMENT_HANDLER, LEAST_RETRY_INTERVAL, INCLUDE_PATH, EXCLUDE_PATH, DECOMMISSION_TIMEOUT];

export interface Site {
  /** Absent if the cluster was given no configuration. */
  readonly conf?: Conf;
  /** As they were at the start. */
  readonly settings: ReadonlyMap<string, string>;
}

export const numberIn = (settings: Site['settings'], key: string, otherwise: number): number =>
  /^\s*-?\d+\s*$/.test(settings.get(key) ?? '') ? Number(settings.get(key)) : otherwise;

export const currentSettings = async ({ conf, settings }: Site): Promise<Site['settings']> =>
  typeof conf === 'string' ? (await import('../hadoop/config/read.ts')).readProperties(conf) : settings;
