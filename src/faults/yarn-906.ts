import { launcher } from '../actors/node-manager/launcher.ts';
import { clusterScenario, reaches } from '../hosts/explore/cluster.ts';
import { alterService } from './alter.ts';
import type { BugWithScenario } from './fault.ts';
import { MASTER, start, stopContainer } from './workloads.ts';

export const yarn906: BugWithScenario = {
  id: 'YARN-906',
  title: 'A container killed before its launch stays in KILLING',
  mechanism:
    "Clean-up cancelled a launch that was still queued, and that launch was the only source of the container's exit.",
  fix: 'The launcher reports the end of a launch that it cancels.',
  breaks: 'killed-containers-end',
  logic: {
    launcher: alterService(launcher, ({ on }) => ({
      on: {
        CLEANUP_CONTAINER(state, message, out) {
          if (!state.queued.delete(message.containerId)) on.CLEANUP_CONTAINER(state, message, out);
        },
      },
    })),
  },
  scenario: clusterScenario({
    name: 'yarn-906',
    description: 'A node has room for one container and is given two. The second is stopped at any moment.',
    nodes: [1],
    resourceManager: false,
    clients: { AM: [start(1), start(2), stopContainer(2)] },
    outside: [MASTER],
    budgets: { failedProcesses: 1 },
    canHappen: { 'a launch is cleaned up': reaches('container', 'CONTAINER_CLEANEDUP_AFTER_KILL') },
  }),
};
