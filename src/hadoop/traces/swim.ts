// SWIM's workloads, such as Facebook's of 2009 and 2010: a row for each MapReduce job, with its bytes and no tasks.
import { InputError } from '../../records/errors.ts';
import { describeResource } from '../../records/resource.ts';
import { detached, type OnBytes, readLines } from '../text-stream.ts';
import { headOf } from './documents.ts';
import { Fields } from './fields.ts';
import { PRIORITIES } from './mapreduce.ts';
import { MAX_CONTAINERS_PER_TASK, type Reading, type TraceJob, type TraceTask } from './workload.ts';

const COLUMNS = ['job', 'submit time', 'gap', 'input bytes', 'shuffle bytes', 'output bytes'];
/** SWIM's own is the tab. The others come from a spreadsheet or a terminal. */
const SEPARATORS = ['\t', ';', ',', '|', /\s+/];
/** A title and a heading may stand above the first job. */
const MOST_LINES_ABOVE = 8;
/** A comment, or the sums that a spreadsheet adds. */
const NO_JOB = /^(#|total$)/i;

const MB = 2 ** 20;
const BYTES_PER_TASK = { map: 128 * MB, reduce: 1024 * MB };
const START_UP_MS = 2000;
const BYTES_PER_SECOND = 8 * MB;

type Separator = (typeof SEPARATORS)[number];

/** All of SWIM's numbers are whole, so a mark between groups of three digits can only be for thousands. */
const cellsOf = (line: string, separator: Separator): string[] =>
  line
    .normalize('NFKC')
    .split(separator)
    .map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'))
    .map((cell) => (/^\d{1,3}([,.' ]\d{3})+$/.test(cell) ? cell.replace(/\D/g, '') : cell));

const numbersIn = (cells: readonly string[]): number =>
  cells.slice(1, COLUMNS.length).filter((cell) => /^\d+(\.\d+)?(e\+?\d+)?$/i.test(cell)).length;

/** Undefined unless the row of a job is among the first lines. */
function separatorIn(head: string): Separator | undefined {
  const lines = head.split(/[\r\n]+/, MOST_LINES_ABOVE + 1).map((line) => line.trim());
  return SEPARATORS.find((separator) =>
    lines.some((line) => numbersIn(cellsOf(line, separator)) === COLUMNS.length - 1),
  );
}

/** JSON too may have five numbers in a row. */
export const isSwim = (head: string): boolean => !/^[[{]|^Avro-/.test(head) && separatorIn(head) !== undefined;

function taskOf(role: 'map' | 'reduce', bytes: number, { container }: Reading): TraceTask {
  const count = Math.max(1, Math.ceil(bytes / BYTES_PER_TASK[role]));
  const durationMs = START_UP_MS + Math.round((bytes / count / BYTES_PER_SECOND) * 1000);
  return { count, resource: container, durationMs, priority: PRIORITIES[role] };
}

function jobOf(row: Fields, reading: Reading): TraceJob {
  const bytes = (column: string): number => row.whole(column, { most: MAX_CONTAINERS_PER_TASK * BYTES_PER_TASK.map });
  const [input, shuffle, output] = [bytes('input bytes'), bytes('shuffle bytes'), bytes('output bytes')];
  const maps = taskOf('map', input, reading);
  const name = detached(row.text('job'));
  return {
    id: name,
    name,
    user: 'default',
    queue: 'default',
    submitMs: Math.round(row.number('submit time') * 1000),
    master: reading.master,
    stages: [
      { after: 0, delayMs: 0, tasks: [maps] },
      { after: maps.count, delayMs: 0, tasks: [taskOf('reduce', shuffle + output, reading)] },
    ],
  };
}

export async function* swimJobs(
  files: readonly string[],
  reading: Reading,
  onBytes?: OnBytes,
): AsyncGenerator<TraceJob> {
  for (const file of files) {
    const separator = separatorIn(await headOf(file)) ?? '\t';
    let isAbove = true;
    for await (const { text, line } of readLines(file, onBytes)) {
      const [place, cells] = [`${file}:${line}`, cellsOf(text, separator)];
      // A title may have a year in it, but a row with more numbers is a job, however damaged.
      isAbove &&= numbersIn(cells) <= 1;
      if (isAbove || NO_JOB.test(cells[0] ?? '') || cells.every((cell) => cell === '')) continue;
      if (cells.length < COLUMNS.length) {
        throw new InputError(`${place}: the row is cut short: a SWIM trace has the columns ${COLUMNS.join(', ')}`);
      }
      yield jobOf(new Fields(Object.fromEntries(COLUMNS.map((name, index) => [name, cells[index]])), place), reading);
    }
  }
  reading.assume(
    `A SWIM trace gives only bytes. A job has a map for each ${BYTES_PER_TASK.map / MB} MB of input, and then a reduce ` +
      `for each ${BYTES_PER_TASK.reduce / MB} MB of shuffle and output. A task has ${describeResource(reading.container)}, ` +
      `takes ${START_UP_MS / 1000} s to start, and gets through ${BYTES_PER_SECOND / MB} MB a second.`,
  );
}
