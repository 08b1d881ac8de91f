import { describe, expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { diagramOf } from '../../src/viewer/chart/diagram.ts';
import { drawMermaid } from '../../src/viewer/chart/mermaid.ts';
import { drawSvg } from '../../src/viewer/chart/svg.ts';
import { machines } from '../../src/viewer/machines.ts';
import { startCommand } from './support.js';

/** Every change of state in a definition, read straight from its JSON. */
function transitionsOf({ on: everywhere, states }) {
  const living = Object.entries(states).filter(([, { type }]) => type !== 'final');
  return living.flatMap(([from, { on, always = [] }]) =>
    Object.entries({ ...everywhere, ...on, always }).flatMap(([event, choices]) =>
      [choices].flat().flatMap((choice) => {
        const target = typeof choice === 'string' ? choice : choice.target;
        return target ? `${from} ${event} ${target.replace('.', '')}` : [];
      }),
    ),
  );
}

describe.each([...machines])('%s', (name, machine) => {
  test('its picture in docs/charts is up to date', async () => {
    await expect(await drawSvg(machine)).toMatchFileSnapshot(`../../docs/charts/${name}.svg`);
  });

  test('grouping its edges neither loses nor invents a transition', () => {
    const drawn = diagramOf(machine).edges.flatMap(({ sources, to, triggers }) =>
      sources.flatMap((from) => triggers.map(({ event }) => `${from} ${event} ${to}`)),
    );
    expect(new Set(drawn)).toEqual(new Set(transitionsOf(machine.config)));
  });
});

test('an edge that many states share is drawn once', () => {
  const mermaid = drawMermaid(machines.get('app-attempt'));
  expect(mermaid.match(/--> FINAL_SAVING: .*KILL.*/g)).toHaveLength(1);
  expect(mermaid).toMatch(/any state but<br>FINAL_SAVING.*FINISHING/);
});

test('markup in a name or description stays text', async () => {
  const markup = '<script>"&;';
  const machine = createMachine({ initial: 'A', states: { A: { description: markup, on: { [markup]: 'B' } }, B: {} } });
  const svg = await drawSvg(machine);
  expect(svg).not.toContain('<script');
  expect(svg).toContain('&lt;script&gt;');
  expect(drawMermaid(machine)).toContain('A --> B: #60;script#62;#34;#38;#59;');
});

async function chart(...args) {
  const { exited, printed } = startCommand(['chart', ...args]);
  return { code: await exited, ...printed };
}

test('the command prints each format', async () => {
  const [svg, mermaid, json] = await Promise.all(
    [[], ['--format', 'mermaid'], ['--format', 'json']].map((format) => chart('rm-node', ...format)),
  );
  const machine = machines.get('rm-node');
  expect(svg.stdout).toBe(await drawSvg(machine));
  expect(mermaid.stdout).toMatch(/^stateDiagram-v2\n[\s\S]*NEW --> RUNNING: STARTED/);
  expect(diagramOf(createMachine(JSON.parse(json.stdout)))).toEqual(diagramOf(machine));
});

test('an unknown machine is refused with the names that there are', async () => {
  const { code, stderr } = await chart('node');
  expect(code).toBe(2);
  expect(stderr).toContain('localized-resource, container, application, rm-node, rm-container, app-attempt, app');
});
