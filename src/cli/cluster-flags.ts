// What the commands that start a cluster have in common.
import type { Command } from 'commander';
import { type ClusterSettings, MOST_NODES } from '../client/options.ts';
import { wholeNumber } from './arguments.ts';
import { say } from './terminal.ts';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface ClusterFlags {
  nodes?: number;
  nodeMemory?: number;
  conf?: string;
  state?: string;
  logs?: string;
}

export const addClusterOptions = (command: Command, leastNodes = 1): Command =>
  command
    .option('--nodes <count>', 'how many NodeManagers (default: 1)', wholeNumber(leastNodes, MOST_NODES))
    .option('--node-memory <MB>', "each node's memory (default: 8192)", wholeNumber(1))
    .option('--conf <dir>', 'a Hadoop configuration directory, for queues and limits')
    .option('--state <dir>', 'keep cached files, logs and the applications of `up` here between runs')
    .option('--logs <dir>', 'keep all logs here (default: the latest, up to a size, under --state or TMPDIR)');

export const clusterOptions = ({ nodes = 1, nodeMemory, conf, state, logs }: ClusterFlags): ClusterSettings => ({
  nodes: Array.from({ length: nodes }, () => ({ memory: nodeMemory })),
  conf,
  stateDir: state,
  logDir: logs,
  onWarning: say,
});
