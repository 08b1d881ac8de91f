// How a command in another terminal finds a cluster that `yarnlet up` serves.
import { lstatSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { nanoid } from 'nanoid';
import { PRIVATE_FILE } from '../hosts/live/disk/files.ts';
import { InputError } from '../records/errors.ts';

const RECORD_FILE = 'cluster.json';
const RECORD_VERSION = 1;
const SIGNPOST_PREFIX = 'yarnlet-up-';

export interface RunningCluster {
  readonly url: string;
  readonly token: string;
}

/**
 * Records a cluster in its scratch directory, which goes when the cluster does, however that ends. Links to the record
 * stand among the temporary files and in the state directory. The function returned takes them away.
 */
export function announceCluster(cluster: RunningCluster, scratchDir: string, stateDir?: string): () => void {
  const record = join(scratchDir, RECORD_FILE);
  writeFileSync(record, `${JSON.stringify({ version: RECORD_VERSION, ...cluster })}\n`, { mode: PRIVATE_FILE });
  const links = [...(stateDir ? [resolve(stateDir, RECORD_FILE)] : []), join(tmpdir(), SIGNPOST_PREFIX + nanoid())];
  const removeLinks = (): void => {
    for (const link of links) if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(link);
  };
  removeLinks();
  for (const link of links) symlinkSync(record, link);
  return removeLinks;
}

function readRecord(file: string): RunningCluster | undefined {
  try {
    const record: RunningCluster & { version: number } = JSON.parse(readFileSync(file, 'utf8'));
    return record.version === RECORD_VERSION ? { url: record.url, token: record.token } : undefined;
  } catch {
    return undefined;
  }
}

function clustersOfThisUser(): RunningCluster[] {
  return readdirSync(tmpdir())
    .filter((name) => name.startsWith(SIGNPOST_PREFIX))
    .map((name) => join(tmpdir(), name))
    .filter((link) => lstatSync(link, { throwIfNoEntry: false })?.uid === process.getuid?.())
    .flatMap((link) => readRecord(link) ?? []);
}

/** The cluster in `stateDir`; or else the one that the environment names; or else the user's only one. */
export function findCluster(stateDir?: string): RunningCluster {
  if (stateDir !== undefined) {
    const found = readRecord(join(stateDir, RECORD_FILE));
    if (found) return found;
    throw new InputError(`No cluster is running in ${stateDir}. Start one with \`yarnlet up --state ${stateDir}\`.`);
  }
  const { YARNLET_URL: url, YARNLET_TOKEN: token } = process.env;
  if (url && token) return { url, token };
  if (url) throw new InputError('YARNLET_URL is set, but YARNLET_TOKEN is not.');
  const [only, ...others] = clustersOfThisUser();
  if (!only) throw new InputError('No cluster of yours is running. Start one with `yarnlet up`.');
  if (others.length === 0) return only;
  throw new InputError(
    `${others.length + 1} clusters of yours are running. Name one with --state, or with YARNLET_URL and YARNLET_TOKEN.`,
  );
}
