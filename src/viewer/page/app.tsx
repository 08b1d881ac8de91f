import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { PageData } from '../recording.ts';
import type { Change, Choices } from './address.ts';
import { Cache } from './cache.tsx';
import { Cluster } from './cluster.tsx';
import { tellingActor } from './comparison.ts';
import { ActorDetails, ChartView, StepDetails } from './details.tsx';
import type { Feed } from './feed.ts';
import { filterRun } from './filter.ts';
import { RunHeading, Toolbar, Violation, violationOf } from './header.tsx';
import { lanesFor } from './lanes.ts';
import { classes } from './parts.tsx';
import type { Place } from './place.ts';
import { Report } from './report.tsx';
import { isDated, numberOf, stepAt, timeBetween } from './run.ts';
import { Sequence } from './sequence.tsx';
import { Chapters, Story } from './story.tsx';
import { Transport } from './transport.tsx';
import { Tree } from './tree.tsx';

/** Narrower than this, one run or two need the room that the tree would take. */
const ROOM_FOR_TREE = { one: 1100, two: 1700 };

function useShown(runs: Feed['runs'], { aliases }: Feed, query: string, withIdle: boolean) {
  return useMemo(() => {
    const shown = runs.map((run) => filterRun(run, query, withIdle, aliases));
    const all = shown.flatMap(({ steps }) =>
      steps.map(numberOf).filter((number, index) => number > 0 && number !== steps[index - 1]?.number),
    );
    const numbers = runs.length > 1 ? [...new Set(all)].sort((a, b) => a - b) : all;
    // Under a filter, the start would show nothing of what was asked for.
    const stops = shown[0]?.filter && numbers.length > 0 ? numbers : [runs[0]?.first ?? 0, ...numbers];
    const first = numbers[0];
    // The end is always a stop, because the newest summaries may have come with an idle heartbeat.
    const last = Math.max(...runs.map((run) => run.last));
    if (stops.at(-1) !== last) stops.push(last);
    return { shown, stops, first: first ?? last, last, lanes: lanesFor(shown) };
  }, [runs, query, withIdle]);
}

interface Props {
  readonly feed: Feed;
  readonly isLive: boolean;
  readonly charts: PageData['charts'];
  /** The top of the page. */
  readonly title: ComponentChildren;
  readonly choices: Choices;
  readonly change: Change;
}

/** Two runs move in step with each other. The tree and the side panel show the one that was last clicked. */
export function App({ feed, isLive, charts, title, choices, change }: Props) {
  const { tables, chapters } = feed;
  const chapter = chapters[Number(choices.chapter)] ? Number(choices.chapter) : 0;
  const runs = useMemo(() => feed.runs.slice(2 * chapter, 2 * chapter + 2), [feed.runs, chapter]);
  const parting = chapters[chapter]?.partAt;
  const telling = useMemo(() => tellingActor(runs, parting), [runs]);
  const { filter: query = '', actor: pinned } = choices;
  const withIdle = Boolean(choices.idle);
  const picked = /^\d+$/.test(choices.step ?? '') ? Number(choices.step) : undefined;
  const active = runs[Number(choices.run)] ? Number(choices.run) : 0;
  const [treeWanted, setTreeWanted] = useState<boolean>();
  const { shown, stops, first, last, lanes } = useShown(runs, feed, query, withIdle);

  const notes = runs.flatMap((run) => run.notes).sort((a, b) => a.step - b.step);
  const findings = feed.finished ? notes.filter(({ level }) => level === 'finding') : [];
  const isKept = ({ step }: { step: number }): boolean => step > (runs[0]?.first ?? 0);
  const brokenAt = runs.map(violationOf).find(Boolean)?.step;
  const opening = brokenAt ?? findings.find(isKept)?.step ?? (isLive ? last : first);
  const cursor = Math.min(last, Math.max(stops[0] ?? 0, picked ?? opening));
  const following = isLive && !feed.finished ? picked === undefined : undefined;
  const goTo = (step: number | undefined): void => change({ step: step?.toString() });
  const filterBy = (filter: string): void => change({ filter, actor: undefined });

  const places = shown.map((each, index): Place => {
    const { run, steps, filter } = each;
    const step = cursor > run.last ? undefined : stepAt(steps, cursor);
    const told = cursor === brokenAt && !filter ? telling : undefined;
    const chosen = pinned ?? filter?.named ?? told ?? (cursor > run.last ? steps.at(-1) : step)?.address;
    const own = index > 0 ? String(index) : undefined;
    return {
      ...{ ...each, cursor, step, chosen, filterBy },
      goTo: (to) => change({ run: own, step: String(to) }),
      choose: (actor) => change({ run: own, actor }),
      stay: () => following && goTo(cursor),
    };
  });
  const place = places[active] as Place;
  const rows = Math.max(...shown.map(({ steps }) => steps.length));
  const hasKind = (kind: string): boolean => runs.some(({ ofKind }) => ofKind.has(kind));
  // A real cluster is shown at one moment, with no steps and no actors of its own.
  const isStill = feed.finished && hasKind('scheduler') && runs.every(({ steps }) => steps.length === 0);

  const views: Record<string, false | ((place: Place, index: number) => preact.JSX.Element)> = {
    Sequence: !isStill && ((own) => <Sequence place={own} {...{ lanes, parting, rows }} />),
    Chart: !isStill && ((own) => <ChartView place={own} charts={charts} />),
    Cluster: hasKind('scheduler') && ((own) => <Cluster place={own} />),
    Cache: hasKind('tracker') && ((own) => <Cache place={own} />),
    Report: notes.length + tables.length > 0 && ((own, index) => <Report place={own} tables={index ? [] : tables} />),
  };
  const tabs = Object.keys(views).filter((name) => views[name]);
  // The report has a bug's story, and is all that is left of a finding in the part of a long run that was not kept.
  const opensOnReport = !findings.every(isKept) || chapters.some(({ facts }) => facts.length > 0);
  const tab = tabs.find((name) => name === choices.tab) ?? (opensOnReport ? 'Report' : (tabs[0] as string));
  const showsStory = tab === 'Report' && chapters.length > 0 && !place.filter;
  const view = views[tab] || undefined;
  const withTree = isStill ? undefined : (treeWanted ?? innerWidth >= ROOM_FOR_TREE[runs.length > 1 ? 'two' : 'one']);
  const elapsedMs = timeBetween(place.run.steps.find(isDated) ?? place.run.steps[0], place.run.step(cursor));

  return (
    <>
      <header>
        {title}
        <Chapters {...{ chapters, chapter, change }} />
        {places.map((each, index) => (
          <Violation key={index} place={each} parting={parting} />
        ))}
        <Toolbar {...{ runs, tabs, tab, query, filterBy, withIdle, change, withTree, setTreeWanted }} />
      </header>
      <div class="panes">
        {withTree && (
          <nav aria-label="Actors">
            <Tree place={place} />
          </nav>
        )}
        <main>
          {showsStory && <Story {...{ chapters, chapter, active, cursor, picked, change }} />}
          {(showsStory ? [] : places).map((each, index) => (
            <section
              key={index}
              class={classes('run', index === active && 'active')}
              aria-label={each.run.label || tab}
            >
              {runs.length > 1 && <RunHeading place={each} isActive={index === active} />}
              {view?.(each, index)}
            </section>
          ))}
        </main>
        {!isStill && (
          <aside aria-label="Details" onWheel={place.stay} onTouchMove={place.stay}>
            <StepDetails place={place} />
            <ActorDetails
              place={place}
              charts={tab === 'Chart' ? undefined : charts}
              pinned={pinned !== undefined}
              hasLogs={feed.hasLogs}
            />
          </aside>
        )}
      </div>
      {!isStill && (
        <Transport {...{ stops, cursor, last, notes, elapsedMs, following, goTo }} follow={() => goTo(undefined)} />
      )}
    </>
  );
}
