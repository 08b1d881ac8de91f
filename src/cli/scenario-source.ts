import { Console } from 'node:console';
import { existsSync } from 'node:fs';
import { createRequire, register } from 'node:module';
import { basename, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isMachine } from '../explorer/actors/kinds.ts';
import type { AnyMachineScenario } from '../explorer/actors/machine-scenario.ts';
import { type Fault, withFault } from '../faults/fault.ts';
import { faultNamed, type ScenarioName, scenarioNamed, scenarios } from '../faults/index.ts';
import { exploreRandom } from '../faults/random/explore-random.ts';
import { explore, follow, startReplay } from '../hosts/explore/explore.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { narrate } from '../hosts/explore/story.ts';
import { InputError, messageOf } from '../runtime/errors.ts';

type Source = Scenario | AnyMachineScenario;

const bundled = { explore, exploreRandom, faultNamed, follow, narrate, scenarios, startReplay, withFault };

/** The parts of `yarnlet/testing` that the commands use. */
export type Explorer = typeof bundled;

/** A module hook. A module in a directory where yarnlet is not installed imports the copy that runs it. */
const LEND_YARNLET = `export const resolve = (name, context, next) =>
  next(name, /^yarnlet($|\\/)/.test(name) ? { ...context, parentURL: ${JSON.stringify(import.meta.url)} } : context);`;

/** The bin is a bundle with its own copy of every class, so a user's module is explored by the copy that it imports. */
function libraryFor(file: string): string {
  try {
    return createRequire(file).resolve('yarnlet/testing');
  } catch {
    register(`data:text/javascript,${encodeURIComponent(LEND_YARNLET)}`);
    return createRequire(import.meta.url).resolve('#dist/api/testing.js');
  }
}

function whyNoScenario(exported: Record<string, unknown>): string {
  const given = exported.scenario ?? exported.default;
  const [name, machine] =
    Object.entries({ ...exported, ...(!isMachine(given) && (given as object)) }).find(([, value]) =>
      isMachine(value),
    ) ?? [];
  if (!isMachine(machine))
    return 'it has no machine. It must export a scenario, or { machine, ...options }, as its default.';
  const events = machine.events
    .filter((type: string) => !type.startsWith('xstate.'))
    .slice(0, 2)
    .map((type: string) => `{ type: '${type}' }`);
  const field = name === 'default' || name === 'machine' ? 'machine' : `machine: ${name}`;
  return `its default export must be the machine with its options, as in { ${field}, events: [${events.join(', ')}] }.`;
}

async function importFile(file: string): Promise<Record<string, unknown>> {
  if (!existsSync(file)) throw new InputError('there is no such file.');
  // What the module prints is no part of the command's output.
  const own = console;
  globalThis.console = new Console(process.stderr);
  try {
    return await import(pathToFileURL(file).href);
  } catch (failure) {
    if (
      (failure as NodeJS.ErrnoException | undefined)?.code !== 'ERR_UNKNOWN_FILE_EXTENSION' ||
      !/\.[cm]?ts"/.test(messageOf(failure))
    )
      throw failure;
    throw new InputError(
      `Node ${process.versions.node} cannot load TypeScript. Use Node 22.18 or later, or set NODE_OPTIONS=--import=tsx.`,
    );
  } finally {
    globalThis.console = own;
  }
}

/** A module may have started its own actors, whose timers would keep the process alive. */
function exitOncePrinted(): void {
  const flush = (stream: NodeJS.WriteStream) => new Promise((done) => stream.write('', () => setImmediate(done)));
  setImmediate(() => Promise.all([process.stdout, process.stderr].map(flush)).then(() => process.exit()));
}

async function load(path: string): Promise<Source> {
  const exported = await importFile(resolve(path));
  const scenario = (exported.scenario ?? exported.default) as Source;
  const isObject = typeof scenario === 'object' && scenario !== null && !isMachine(scenario);
  if (!isObject || !['machine', 'name', 'wiring'].some((field) => field in scenario))
    throw new InputError(whyNoScenario(exported));
  if ('machine' in scenario && !isMachine(scenario.machine))
    throw new InputError(
      `its "machine" is ${scenario.machine === undefined ? 'undefined' : "not from xstate 5's createMachine"}.`,
    );
  return scenario;
}

/** How a file in `directory` imports a module. */
export const specifierOf = (module: string, directory = '.'): string =>
  relative(directory, module).replace(/^(?!\.\.\/)/, './');

export const isModulePath = (name: string): boolean => /\/|\.[cm]?[jt]s$/i.test(name);

const importLibrary = (module: string): Promise<Explorer> => import(pathToFileURL(libraryFor(resolve(module))).href);

/** What a module's code throws is bad input. After a module, the caller has only the rest of this turn of the event loop. */
async function blaming<Result>(module: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (failure) {
    const message = messageOf(failure);
    throw new InputError(message.startsWith(`${module}: `) ? message : `${module}: ${message}`);
  } finally {
    exitOncePrinted();
  }
}

/** The fault that `--fault` names: an old bug, or what a module exports. */
export async function loadFault(name: string, explorer: Explorer): Promise<Fault> {
  if (!isModulePath(name)) return explorer.faultNamed(name);
  const exported = await importFile(resolve(name)).catch((failure) => {
    throw new InputError(`${name}: ${messageOf(failure)}`);
  });
  const fault = exported.fault ?? exported.default;
  if (typeof fault === 'object' && fault !== null && !isMachine(fault)) return { id: basename(name), ...fault };
  throw new InputError(`${name}: it must export a fault, { logic } or { route }, as its default.`);
}

/** Does `work` with the explorer that can run the fault of this name. */
export async function withExplorer<Result>(
  fault: string | undefined,
  work: (explorer: Explorer) => Promise<Result>,
): Promise<Result> {
  if (fault === undefined || !isModulePath(fault)) return work(bundled);
  return blaming(fault, async () => work(await importLibrary(fault)));
}

/** Does `work` on a shipped scenario, or on the one that a module exports, with an explorer that can run `fault` too. */
export async function withScenario<Result>(
  name: string,
  work: (scenario: Source, explorer: Explorer) => Promise<Result>,
  fault?: string,
): Promise<Result> {
  if (isModulePath(name)) {
    return blaming(name, async () => {
      const library = await importLibrary(name);
      return work(await load(name), library);
    });
  }
  const shipped = scenarioNamed(name).name as ScenarioName;
  return withExplorer(fault, (explorer) => work(explorer.scenarios[shipped], explorer));
}
