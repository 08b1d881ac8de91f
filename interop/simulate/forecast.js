// Forecasts one of Hadoop's runs from the log of another, and judges the forecast.
import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { mean, rollup, sum } from 'd3-array';
import { finished } from '../peers/index.js';
import { filesOf } from './hadoop.js';

const YARNLET = fileURLToPath(new URL('../../dist/bin/yarnlet.js', import.meta.url));
const HEARTBEAT_MS = 1000;

export const FIGURES = ['waitMs', 'turnaroundMs'];

export const isWithinBound = (ms, realMs) => Math.abs(ms - realMs) <= Math.max(realMs / 10, HEARTBEAT_MS);

/** A gain or a loss must go the way that Hadoop went. `same` is wrong if Hadoop moved by more than the bound. */
export function isRightVerdict(verdict, beforeMs, afterMs) {
  if (verdict === 'same') return isWithinBound(afterMs, beforeMs);
  return verdict === (afterMs < beforeMs ? 'gains' : 'loses');
}

/** Each queue's means, as the jobs themselves measured them on Hadoop. */
export async function measured(directory) {
  const { jobs, lateMs } = JSON.parse(await readFile(filesOf(directory).results, 'utf8'));
  const means = (group) => Object.fromEntries(FIGURES.map((name) => [name, mean(group, (job) => job[name])]));
  const queues = rollup(jobs, means, ({ queue }) => `root.${queue}`);
  return { queues, lateMs, preempted: sum(jobs, (job) => job.preempted) };
}

/** A row for each queue. The command is given the log of `from` and the two configurations, and nothing else. */
export async function forecast(from, to) {
  const args = ['simulate', filesOf(from).log, '--conf', filesOf(from).conf, '--compare', filesOf(to).conf, '--json'];
  const { code, stdout, stderr } = await finished(spawn(process.execPath, [YARNLET, ...args]));
  if (code !== 0) throw new Error(`yarnlet ${args.join(' ')} exited with ${code}:\n${stderr}`);
  const { comparison } = JSON.parse(stdout);
  const [real, realAfter] = await Promise.all([from, to].map(measured));
  return [...real.queues.keys()].sort().map((queue) => {
    const named = ({ name }) => name === queue;
    const simulated = comparison.result.queues.find(named);
    const { verdict } = comparison.queues.find(named);
    const [before, after] = [real.queues.get(queue), realAfter.queues.get(queue)];
    const predicted = Object.fromEntries(FIGURES.map((name) => [name, simulated[name].mean]));
    const misses = FIGURES.filter((name) => !isWithinBound(predicted[name], after[name]));
    if (!isRightVerdict(verdict, before.turnaroundMs, after.turnaroundMs)) misses.push('verdict');
    return { queue, before, after, predicted, verdict, misses };
  });
}
