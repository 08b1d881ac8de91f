import { localizerWith } from '../actors/node-manager/localizer.ts';
import { clusterScenario, reaches } from '../hosts/explore/cluster.ts';
import { ignore } from '../runtime/tell.ts';
import type { BugWithScenario } from './fault.ts';
import { MASTER, needing, start, stopContainer } from './workloads.ts';

export const yarn293: BugWithScenario = {
  id: 'YARN-293',
  title: "A container's localizer record outlives it",
  mechanism:
    'The localizer made a record, or lane, for each container that fetched a private file, and nothing removed it.',
  fix: "A container's record goes when its last download starts or is abandoned.",
  breaks: 'nothing-outlives-its-container',
  logic: { localizer: localizerWith({ closeLane: ignore }) },
  scenario: clusterScenario({
    name: 'yarn-293',
    description: 'A container needs a private file. It is stopped at any moment, and the download may fail.',
    nodes: [1],
    resourceManager: false,
    clients: { AM: [start(1, needing('job.jar', 'PRIVATE')), stopContainer(1)] },
    outside: [MASTER],
    budgets: { failedDownloads: 1 },
    canHappen: {
      'the file arrives': reaches('localized-resource', 'LOCALIZED'),
      'the container is killed': reaches('container', 'KILLING'),
    },
  }),
};
