// Finds the allocation file that a configuration names.
import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { InputError } from '../../../records/errors.ts';
import { describeFinding, type Finding } from '../../../records/finding.ts';
import { readText } from '../files.ts';
import type { Properties } from '../properties.ts';
import { ALLOCATION_FILE, type AllocationFile, type Sources } from '../sources.ts';
import { FAIR_PREFIX } from './site.ts';

const KEY = `${FAIR_PREFIX}allocation.file`;
const SCHEME = /^([a-z][\w+.-]*):(\/\/[^/]*)?/i;

/**
 * Undefined where Hadoop runs without one. A copy of a cluster's directory names a path on another machine, so the file
 * of that name in the directory comes first, and `unchecked` says so.
 */
export async function findAllocationFile(
  properties: Properties,
  { allocations, home = '.' }: Sources,
  unchecked: Finding[],
): Promise<AllocationFile | undefined> {
  if (allocations) return allocations;
  const written = properties.text(KEY) ?? ALLOCATION_FILE;
  const [prefix = '', scheme = 'file'] = SCHEME.exec(written) ?? [];
  const path = written.slice(prefix.length);
  if (!/^(file|hdfs|s3a|viewfs)$/i.test(scheme))
    return properties.error(KEY, `Hadoop reads this file only from file, hdfs, s3a or viewfs, and not from ${scheme}`);
  const isHere = scheme.toLowerCase() === 'file' && existsSync(path);
  const beside = join(home, isAbsolute(path) ? basename(path) : path);
  const file = existsSync(beside) ? beside : isAbsolute(path) && isHere ? path : undefined;
  if (!file && !isAbsolute(path)) {
    return properties.warn(
      KEY,
      `there is no ${beside}, so Hadoop starts with no queue but those that it makes on demand`,
      'yarn.resourcemanager.scheduler.class',
    );
  }
  if (!file) {
    const message = `${written} cannot be read from here; put a copy of it beside the site file`;
    throw new InputError(describeFinding(properties.locate({ key: KEY, message })));
  }
  const text = await readText(file);
  if (isAbsolute(path) && !(isHere && (await readText(path)) === text))
    unchecked.push(
      properties.locate({
        key: KEY,
        message: `whether ${written} is the same as ${file}, which was read in its place`,
      }),
    );
  return { file, text };
}
