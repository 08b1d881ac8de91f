import { describeCoverage } from './coverage.ts';
import { comment, Literals, quoted, wrapped } from './literals.ts';
import { describeGaps, type Suite, type SuiteStep } from './suite.ts';

// The part of the file that suites share. It needs nothing of yarnlet, once the adapter is replaced.

const BY_RECEIVER = `/** Outputs for one receiver must keep their order. Those for different receivers may come in any. */
function byReceiver(outputs) {
  const receiverOf = (output) => output.to ?? output.address ?? output.name ?? '';
  return outputs.toSorted((a, b) => receiverOf(a).localeCompare(receiverOf(b)));
}`;

const HARNESS = `/** Gives a function that sends an event to a new adapter, and expects a state and outputs. */
async function begin() {
  const adapter = await createAdapter();
  onTestFinished(() => adapter.stop?.());
  return async (event, state, ...outputs) => {
    const seen = await adapter.send(structuredClone(event));
    expect({ state: seen.state, outputs: byReceiver(seen.outputs) }).toEqual({ state, outputs: byReceiver(outputs) });
  };
}`;

const HARNESS_WITH_CONTEXT = `/** Gives a function that sends an event to a new adapter, and expects a state, changes to the context, and outputs. */
async function begin() {
  const adapter = await createAdapter();
  onTestFinished(() => adapter.stop?.());
  const context = {};
  return async (event, state, changes, ...outputs) => {
    const seen = await adapter.send(structuredClone(event));
    expect({ state: seen.state, outputs: byReceiver(seen.outputs) }).toEqual({ state, outputs: byReceiver(outputs) });
    Object.assign(context, changes);
    expect({ ...context, ...seen.context }).toEqual(context);
  };
}`;

function stepSource({ event, state, outputs, context }: SuiteStep, before: SuiteStep | undefined, literals: Literals) {
  const changes = Object.entries(context ?? {}).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before?.context?.[name]),
  );
  const parts = [
    literals.write(event, 'event', '    '),
    literals.write(state, 'state', '    '),
    ...(context ? [literals.write(Object.fromEntries(changes), 'changes', '    ')] : []),
    ...outputs.map((output) => literals.write(output, 'output', '    ')),
  ];
  return `  ${wrapped('await step(', parts, ');', '  ', 1)}\n`;
}

/** A vitest file. `scenarioModule` is the import specifier of a scenario that yarnlet does not ship. */
export function vitestSource(suite: Suite, scenarioModule?: string): string {
  const { target, description, coverage, paths } = suite;
  const steps = paths.flatMap((path) => path.steps);
  const literals = new Literals(steps.flatMap(({ event, outputs }) => [event, ...outputs]));
  const tests = paths.map(({ name, steps: own }) => {
    const body = own.map((step, index) => stepSource(step, own[index - 1], literals)).join('');
    return `test(${quoted(name)}, async () => {\n  const step = await begin();\n${body}});`;
  });
  const fields = Object.keys(steps[0]?.context ?? {});
  const head = [
    comment([
      `Tests of ${target}, written by \`yarnlet gen-tests\`.`,
      description,
      ...describeGaps(suite),
      '',
      ...describeCoverage(coverage),
    ]),
    "import { expect, onTestFinished, test } from 'vitest';",
    "import { yarnletAdapter } from 'yarnlet/testing';",
    ...(scenarioModule === undefined ? [] : [`import * as source from ${quoted(scenarioModule)};`]),
  ];
  const adapter = [
    comment([
      'To test your own implementation, return an object of your own here. Its `send(event)` carries out the event',
      'and returns `{ state, outputs }`, or a promise of that. The first event is CREATE. `stop()` is optional.',
      ...(fields.length > 0 ? [`Return a \`context\` too, to be held to any of these: ${fields.join(', ')}.`] : []),
    ]),
    `const createAdapter = () => yarnletAdapter(${scenarioModule === undefined ? quoted(target) : 'source.scenario ?? source.default'});`,
  ];
  // The data comes last, so that the tests are read first. They run only once the whole file has loaded.
  const harness = [BY_RECEIVER, fields.length > 0 ? HARNESS_WITH_CONTEXT : HARNESS];
  const sections = [head.join('\n'), adapter.join('\n'), ...harness, ...tests, literals.declarations.join('\n')];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
