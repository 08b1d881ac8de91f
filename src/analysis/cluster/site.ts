import { settingsOf } from '../../hadoop/answers/scheduler.ts';
import type { OpenSnapshot } from '../../hadoop/answers/snapshot.ts';
import { FAIR_PREFIX } from '../../hadoop/config/fair/site.ts';
import { fileIn } from '../../hadoop/config/files.ts';
import { type Conf, NamedSources, sourcesOf } from '../../hadoop/config/read.ts';
import { SCHEDULER_CLASS } from '../../hadoop/config/scheduler-class.ts';
import { SCHEDULER_PREFIX } from '../../records/finding.ts';

/** A change usually comes as the scheduler's file alone. It then keeps the cluster's own yarn-site.xml, as far as that is told. */
export async function onClusterSite(conf: Conf, { scheduler, name }: OpenSnapshot): Promise<NamedSources> {
  const sources = await sourcesOf(conf);
  const given = typeof conf === 'string' ? conf : undefined;
  if (fileIn(sources.directory, 'yarn-site.xml')) return new NamedSources(given, sources);
  const isOfSite = (key: string): boolean =>
    key.startsWith('yarn.') &&
    key !== SCHEDULER_CLASS &&
    !key.startsWith(SCHEDULER_PREFIX) &&
    (sources.allocations !== undefined || !key.startsWith(FAIR_PREFIX));
  const own = new Set(sources.site.map(({ key }) => key));
  const kept = [...settingsOf(scheduler)].flatMap(([key, value]) =>
    isOfSite(key) && !own.has(key) ? { key, value, file: name } : [],
  );
  return new NamedSources(given, { ...sources, site: [...kept, ...sources.site] });
}
