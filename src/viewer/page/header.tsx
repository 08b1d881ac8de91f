// What stands between the title and the views of a run.
import { useMemo } from 'preact/hooks';
import type { Note } from '../recording.ts';
import type { Change } from './address.ts';
import { FilterBox, Tabs } from './controls.tsx';
import { suggestions } from './filter.ts';
import { count } from './names.ts';
import { SCROLLS } from './parts.tsx';
import type { Place } from './place.ts';
import type { Run } from './run.ts';

export const violationOf = ({ notes }: Run): Note | undefined => notes.find(({ level }) => level === 'violation');

export function Violation({ place: { run, goTo }, parting }: { place: Place; parting: number | undefined }) {
  const violation = violationOf(run);
  if (!violation) return null;
  return (
    <div class="banner" role="alert">
      <p {...SCROLLS}>
        <b>{violation.title}</b> {violation.detail}
      </p>
      {parting !== undefined && (
        <button type="button" class="button" onClick={() => goTo(parting)}>
          The runs part at step {count(parting)}
        </button>
      )}
      {run.notes
        .filter(({ flagged, step }) => flagged && step !== violation.step)
        .slice(0, 1)
        .map(({ title, step }) => (
          <button type="button" key={step} class="button flagged" onClick={() => goTo(step)}>
            {title} at step {count(step)}
          </button>
        ))}
      <button type="button" class="button" onClick={() => goTo(violation.step)}>
        Broken at step {count(violation.step)}
      </button>
    </div>
  );
}

export function RunHeading({ place: { run, cursor, goTo }, isActive }: { place: Place; isActive: boolean }) {
  return (
    <button
      type="button"
      class="run-heading"
      aria-pressed={isActive}
      title="Show this run in the side panels"
      onClick={() => goTo(cursor)}
    >
      <b>{run.label}</b>
      {violationOf(run) ? <span class="pill bad">violation</span> : <span class="pill good">no violation</span>}
      <span class="aside">{count(run.last)} steps</span>
    </button>
  );
}

interface ToolbarProps {
  readonly runs: readonly Run[];
  readonly tabs: readonly string[];
  readonly tab: string;
  readonly query: string;
  readonly withIdle: boolean;
  /** Undefined if there are no actors to show. */
  readonly withTree: boolean | undefined;
  readonly change: Change;
  filterBy(query: string): void;
  setTreeWanted(withTree: boolean): void;
}

export function Toolbar(props: ToolbarProps) {
  const { runs, tabs, tab, query, withIdle, withTree, change, filterBy, setTreeWanted } = props;
  const options = useMemo(
    () => suggestions(runs).map(([value, sort]) => <option key={value} value={value} label={sort} />),
    [runs],
  );
  const hasIdle = useMemo(() => runs.some(({ steps }) => steps.some(({ idle }) => idle)), [runs]);
  return (
    <div class="toolbar">
      {withTree !== undefined && (
        <button type="button" class="button" aria-pressed={withTree} onClick={() => setTreeWanted(!withTree)}>
          Actor tree
        </button>
      )}
      <Tabs names={tabs} chosen={tab} choose={(name) => change({ tab: name })} />
      {hasIdle && (
        <label>
          <input type="checkbox" checked={withIdle} onChange={() => change({ idle: withIdle ? undefined : 'shown' })} />{' '}
          Idle heartbeats
        </label>
      )}
      <FilterBox hint={options.length > 0 ? 'app, container, node or file' : 'name'} query={query} filterBy={filterBy}>
        {options}
      </FilterBox>
    </div>
  );
}
