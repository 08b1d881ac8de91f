// The files that a ResourceManager opens beside the site files and the queues.

import { isAbsolute } from 'node:path';
import { messageOf } from '../../../records/errors.ts';
import { quoted } from '../definition.ts';
import { fileIn, readSources, readText } from '../files.ts';
import { namesFairScheduler } from '../scheduler-class.ts';
import { SCHEDULER_FILE } from '../sources.ts';
import { machines } from './security.ts';
import { RM, Site } from './site.ts';

const PROFILES = `${RM}resource-profiles.`;
const SERVICE_HOSTS = /^security\..+\.hosts(\.blocked)?$/;
const AMOUNT = /^[+-]?\d+([pnumkMGTP]|[KMGTP]i)?$/;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function faultOfProfiles(profiles: unknown, types: readonly string[]): string | undefined {
  if (!isRecord(profiles) || !isRecord(profiles.default)) return 'there is no profile named default';
  for (const [name, amounts] of Object.entries(profiles)) {
    if (['', 'minimum', 'maximum'].includes(name)) return `no profile may be named ${quoted(name)}`;
    if (!isRecord(amounts)) continue;
    if (!('memory-mb' in amounts && 'vcores' in amounts)) return `${quoted(name)} needs both memory-mb and vcores`;
    for (const [type, amount] of Object.entries(amounts)) {
      if (!['memory-mb', 'vcores', ...types].includes(type)) return `yarn.resource-types does not list ${quoted(type)}`;
      if (typeof amount === 'object' || !AMOUNT.test(String(amount)))
        return `the ${type} of ${quoted(name)} is no amount`;
    }
  }
  return undefined;
}

async function checkProfiles(site: Site): Promise<void> {
  const [key, near] = [`${PROFILES}source-file`, `${PROFILES}enabled`];
  const name = site.text(key) ?? 'resource-profiles.json';
  const file = isAbsolute(name) ? undefined : fileIn(site.sources.directory, name);
  if (!file) return site.cannotCheck(key, `whether the ResourceManager finds ${name}, and what it holds`, near);
  const text = await readText(file);
  let message: string | undefined;
  try {
    message = faultOfProfiles(JSON.parse(text), site.list('yarn.resource-types') ?? []);
  } catch (failure) {
    message = `malformed JSON: ${messageOf(failure)}`;
  }
  if (message) site.errors.push({ key: '', file, message });
}

async function checkPolicies(site: Site): Promise<void> {
  const file = fileIn(site.sources.directory, 'hadoop-policy.xml');
  const policies = new Site({
    site: [...site.sources.site, ...(file ? (await readSources(file)).site : [])],
    isWhole: true,
  });
  for (const key of policies.keys()) if (SERVICE_HOSTS.test(key)) machines(policies, key);
  site.errors.push(...policies.errors);
  site.unchecked.push(...policies.unchecked);
}

/** Names the files that Hadoop would load and that were not read. */
function noteAbsences(site: Site): void {
  const { directory, scheduler, leftOut = [] } = site.sources;
  if (leftOut.length > 0) site.cannotCheck('', `${leftOut.join(', ')}, beside this file; give the directory`);
  if (fileIn(directory, 'hadoop-site.xml')) site.cannotCheck('', 'hadoop-site.xml, which Hadoop still loads');
  if (directory !== undefined && !scheduler && !namesFairScheduler(site)) {
    site.cannotCheck('', `${SCHEDULER_FILE}, without which Hadoop does not start; the one that it ships stands in`);
  }
}

export async function checkOtherFiles(site: Site): Promise<void> {
  noteAbsences(site);
  if (site.isOn(`${PROFILES}enabled`)) await checkProfiles(site);
  if (site.isOn('hadoop.security.authorization')) await checkPolicies(site);
  // Hadoop loads this with its first filesystem, so it must at least be well formed.
  const hdfsSite = fileIn(site.sources.directory, 'hdfs-site.xml');
  if (hdfsSite) await readSources(hdfsSite);
}
