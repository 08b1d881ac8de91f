// A card holds the plots of one queue, or of the whole cluster.
import { max, sum } from 'd3-array';
import { html } from 'hono/html';
import type { QueueResult, RunResult } from '../../hosts/simulate/results.ts';
import { barPlot, momentsOf, type Series, showsLiveMemory, usagePlot } from './plots.ts';
import { count, describeFailure, mostDelayed, NEVER_STARTED, type Report } from './tables.ts';

export const MOST_CARDS = 120;
const CAUSES_SHOWN = 4;
const WAITS = { median: 'median', p95: '95th percentile', max: 'worst' } as const;

export interface Run extends Pick<Series, 'run' | 'className'> {
  readonly name: string;
}

type QueueSeries = Series & { readonly queue: QueueResult };

const keyed = ({ className }: Pick<Series, 'className'>, content: unknown) =>
  html`<p class="note key ${className}">${content}</p>`;

function memoryPlot(series: readonly Series[], runs: readonly Run[]) {
  const lines = [
    series[0]?.guaranteed === undefined ? '' : html` <span class="line guaranteed">guarantee</span>`,
    showsLiveMemory(series) ? html` <span class="line">live nodes</span>` : '',
  ];
  return html`<h4>Memory in use${lines}</h4>${usagePlot(series, max(runs, ({ run }) => run.simulatedMs) ?? 0)}`;
}

function waits(series: readonly QueueSeries[]) {
  const rows = Object.entries(WAITS).map(([field, label]) => ({
    label,
    values: series.map(({ queue: { waitMs } }) => (waitMs.count ? waitMs[field as keyof typeof WAITS] : NEVER_STARTED)),
  }));
  const leftOut = series.map((each) => {
    const { submitted, waitMs } = each.queue;
    const never = submitted - waitMs.count;
    return never > 0
      ? keyed(each, `${count(never)} of ${count(submitted)} never started, and so had no wait to measure.`)
      : '';
  });
  return html`<h4>Wait for the first container</h4>${barPlot(rows, series, 'Waits')}${leftOut}`;
}

function limits(series: readonly QueueSeries[]) {
  const causes = series.flatMap(({ queue }) => queue.causes).sort((a, b) => b.ms - a.ms);
  const rows = [...new Set(causes.map(({ limit }) => limit))].slice(0, CAUSES_SHOWN).map((label) => ({
    label,
    values: series.map(({ queue }) => queue.causes.find(({ limit }) => limit === label)?.ms ?? 0),
  }));
  if (rows.length === 0) return '';
  const examples = series.map((each) => {
    const [cause] = each.queue.causes;
    return cause ? keyed(each, html`<b>${cause.limit}</b>, on one occasion: ${cause.example}`) : '';
  });
  return html`<h4>Held back by, summed over applications</h4>${barPlot(rows, series, 'Limits')}${examples}`;
}

/** `names` holds the queue's name in each run that has it. */
function queueCard(names: readonly (string | undefined)[], runs: readonly Run[]) {
  const series = runs.flatMap(({ run, className }, index): QueueSeries[] => {
    const queue = run.queues.find(({ name }) => name === names[index]);
    return queue ? [{ queue, run, className, usedMemory: queue.usedMemory, guaranteed: queue.guaranteed.memory }] : [];
  });
  const title = [...new Set(series.map(({ queue }) => queue.name))].join(' → ');
  return html`<section class="card"><h3>${title}</h3>${memoryPlot(series, runs)}${waits(series)}${limits(series)}</section>`;
}

export function queueCards({ queues, comparison }: Report, runs: readonly Run[]) {
  const shown = runs.map(({ run }) => new Set(mostDelayed(run.queues, MOST_CARDS).map(({ name }) => name)));
  const names = comparison?.queues.map(({ name, renamedFrom = name, verdict }) => [
    verdict === 'new' ? undefined : renamedFrom,
    verdict === 'gone' ? undefined : name,
  ]);
  return (names ?? queues.map(({ name }) => [name]))
    .filter((each) => each.some((name = '', index) => shown[index]?.has(name)))
    .map((each) => queueCard(each, runs));
}

const SILENCE = html`<p class="note">A failed node falls silent. Until it expires or comes back, the ResourceManager takes its containers to be running, and nothing reruns them.</p>`;

const usedIn = ({ queues, liveMemory }: RunResult): number[] =>
  liveMemory.map((_, period) => sum(queues, ({ usedMemory }) => usedMemory[period]));

export function failureCard(runs: readonly Run[]) {
  const series = runs.map((each) => ({ ...each, usedMemory: usedIn(each.run) }));
  const [first = [], second] = runs.map(({ run }) => run.failures.map((failure) => describeFailure(failure, run)));
  const sentences = first.map((sentence, index) =>
    (second?.[index] ?? sentence) === sentence
      ? html`<p>${sentence}</p>`
      : html`<p class="key first">${sentence}</p><p class="key second">${second?.[index]}</p>`,
  );
  if (sentences.length === 0) return '';
  const plot = html`<div class="cards"><section class="card"><h3>The whole cluster</h3>${memoryPlot(series, runs)}</section></div>`;
  // With one queue, its own card shows the same.
  const hasPlot = momentsOf(series).length > 0 && runs.some(({ run }) => run.queues.length > 1);
  const failures = runs.flatMap(({ run }) => run.failures);
  const title = failures.some(({ resourceManager }) => resourceManager) ? 'Failures' : 'Node failures';
  const hasSilence = failures.some(({ resourceManager, afterEnd }) => !resourceManager && !afterEnd);
  return html`<h2>${title}</h2>${sentences}${hasSilence ? SILENCE : ''}${hasPlot ? plot : ''}`;
}
