import { instance, type Viz } from '@viz-js/viz';
import type { AnyStateMachine } from 'xstate';
import { type Diagram, diagramOf, type Edge, type Group, type State } from './diagram.ts';

/** `outline` leaves out the events, to fit in a narrow panel. */
export type Detail = 'full' | 'outline';

const INK = '#1c2430';
const MUTED = '#5d6878';
const LINE = '#8792a2';
const FONT = 'Helvetica,Arial,sans-serif';
const LONGEST_NAME_LINE = 20;

type Attributes = Record<string, string | number | boolean | { html: string }>;

const escaped = (text: string): string => text.replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const font = (text: string, size: number, color: string): string =>
  `<font point-size="${size}" color="${color}">${text}</font>`;

/** Table rows, because Graphviz sets the lines of plain text too close. */
const lines = (rows: readonly string[]): { html: string } => ({
  html: `<table border="0" cellspacing="0" cellpadding="1">${rows.map((row) => `<tr><td>${row}</td></tr>`).join('')}</table>`,
});

function nameLines(name: string): string[] {
  const cut = name.length > LONGEST_NAME_LINE ? name.indexOf('_', name.length / 2 - 1) + 1 : 0;
  return (cut > 0 ? [name.slice(0, cut), name.slice(cut)] : [name]).map(escaped);
}

const stayLines = (events: readonly string[]): string[] => events.map((event) => font(escaped(event), 10, MUTED));

function stateNode({ name, description, final, stays, ignores }: State, detail: Detail): Attributes {
  const title = nameLines(name).map((line) => `<b>${line}</b>`);
  return {
    class: `state state-${name}`,
    label: lines(detail === 'full' ? [...title, ...stayLines(stays)] : title),
    tooltip: ignores.length > 0 ? `${description} Ignores ${ignores.join(', ')}.` : description,
    fillcolor: final ? '#e9edf2' : '#f3f7fd',
    color: final ? MUTED : '#5b7fb8',
    peripheries: final ? 2 : 1,
  };
}

function groupNode({ states, all, stays, joined }: Group, detail: Detail): Attributes {
  if (joined) return { shape: 'point', width: 0.07, color: LINE, fillcolor: LINE };
  const heading = font(`<i>${all ? 'any state' : 'any of'}</i>`, 11, MUTED);
  const members = all ? [] : states.map((state) => font(escaped(state), 10, INK));
  return {
    label: lines([heading, ...members, ...(detail === 'full' ? stayLines(stays) : [])]),
    style: 'rounded,dashed',
    color: LINE,
  };
}

/** The classes let a page light the edge that an actor took. */
function edgeAttributes({ sources, to, triggers }: Edge, group: Group | undefined, detail: Detail): Attributes {
  const classes = [...sources.map((from) => `from-${from}`), `to-${to}`, ...triggers.map(({ event }) => `on-${event}`)];
  const label = triggers.flatMap(({ event, condition }) => [
    escaped(event),
    ...(condition ? [font(`[${escaped(condition)}]`, 10, MUTED)] : []),
  ]);
  return {
    class: classes.join(' '),
    style: group && !group.joined ? 'dashed' : 'solid',
    ...(detail === 'full' && { label: lines(label) }),
  };
}

function graphOf({ id, initial, states, groups, edges }: Diagram, detail: Detail) {
  const full = detail === 'full';
  const shown = groups.filter(({ name }) => full || edges.some(({ from }) => from === name));
  const groupOf = ({ from }: Edge) => groups.find(({ name }) => name === from);
  const joins = groups.flatMap(({ name, states, joined }) =>
    joined
      ? states.map((tail) => ({ tail, head: name, attributes: { arrowhead: 'none', class: `join-${tail}` } }))
      : [],
  );
  return {
    name: id,
    graphAttributes: { bgcolor: 'white', pad: 0.15, nodesep: full ? 0.35 : 0.18, ranksep: full ? 0.32 : 0.24 },
    nodeAttributes: {
      shape: 'box',
      style: 'rounded,filled',
      fontname: FONT,
      fontsize: 12,
      fontcolor: INK,
      margin: full ? '0.14,0.06' : '0.1,0.03',
      height: 0.3,
    },
    edgeAttributes: { fontname: FONT, fontsize: 10, fontcolor: INK, color: LINE, arrowsize: 0.7 },
    nodes: [
      { name: 'start', attributes: { shape: 'point', width: 0.13, color: INK, fillcolor: INK } },
      ...states.map((state) => ({ name: state.name, attributes: stateNode(state, detail) })),
      ...shown.map((group) => ({ name: group.name, attributes: groupNode(group, detail) })),
    ],
    edges: [
      { tail: 'start', head: initial },
      ...edges.map((edge) => ({
        tail: edge.from,
        head: edge.to,
        attributes: edgeAttributes(edge, groupOf(edge), detail),
      })),
      ...joins,
    ],
  };
}

let graphviz: Promise<Viz> | undefined;

export async function drawSvg(machine: AnyStateMachine, detail: Detail = 'full'): Promise<string> {
  graphviz ??= instance();
  const svg = (await graphviz).renderString(graphOf(diagramOf(machine), detail), { format: 'svg' });
  // Comments, ids and titles hold only Graphviz's own names, and ids would clash when a page has several charts.
  return svg.slice(svg.indexOf('<svg')).replace(/<!--.*?-->\n|<title>.*?<\/title>\n| id="[^"]*"/gs, '');
}
