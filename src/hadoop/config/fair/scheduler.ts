import { fairSchedulerConfig } from '../../../records/fair-spec.ts';
import type { Finding } from '../../../records/finding.ts';
import type { SchedulerConfig } from '../../../records/scheduler-config.ts';
import { MONITOR } from '../known-keys.ts';
import type { Properties } from '../properties.ts';
import type { ResourceTypes } from '../resource-types.ts';
import { PREEMPTION_POLICY, readCommonSettings } from '../scheduler.ts';
import type { AllocationFile } from '../sources.ts';
import { readAllocations } from './allocations.ts';
import { warnOfFairMistakes } from './mistakes.ts';
import { readFairSite } from './site.ts';

export interface FairSources {
  readonly allocations: AllocationFile | undefined;
  /** Whether the site files are among them. */
  readonly hasSite: boolean;
  readonly notHonoured: Finding[];
}

const NO_FILE: AllocationFile = { file: '', text: '<allocations/>' };

export function readFairScheduler(
  properties: Properties,
  types: ResourceTypes,
  heartbeatMs: number,
  sources: FairSources,
): SchedulerConfig {
  const { allocations: { file, text } = NO_FILE, hasSite, notHonoured } = sources;
  const { errors, warnings } = properties;
  const site = readFairSite(properties, types, heartbeatMs, notHonoured);
  const allocations = readAllocations(text, { file, errors, warnings, notHonoured }, types.custom);
  const common = { ...readCommonSettings(properties, types), ...site.common, ...allocations.spec.common };
  const config = fairSchedulerConfig({ ...site, ...allocations.spec, common });
  const monitors = properties.boolean(`${MONITOR}enable`)
    ? (properties.list(`${MONITOR}policies`) ?? [PREEMPTION_POLICY])
    : [];
  if (monitors.some((name) => name.endsWith(PREEMPTION_POLICY)))
    properties.error(
      `${MONITOR}enable`,
      `${PREEMPTION_POLICY} runs only with the CapacityScheduler; yarn.scheduler.fair.preemption turns this one's on`,
    );
  warnOfFairMistakes(allocations, config, hasSite ? properties : undefined);
  return config;
}
