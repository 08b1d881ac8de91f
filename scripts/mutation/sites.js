// The mutants, each with a test of whether a site is one that it changes. A site is a transition of a chart, as
// `KIND: STATE EVENT [GUARD] → STATE`, a part of a service, as `KIND: PART`, or one of that part's effects.
import { wiring } from 'yarnlet/machines';
import { alterService, Coverage, chartMutants, logicFor } from 'yarnlet/testing';
import { withoutRuleChecks } from '#dist/hosts/explore/platform.js';
import { machines } from '#dist/machines/charts.js';

const trusted = (logic) => ({
  logic: Object.fromEntries(Object.entries(logic).map(([kind, each]) => [kind, withoutRuleChecks(each)])),
});

export const chartSites = () =>
  [...machines].flatMap(([kind, original]) =>
    chartMutants(original).map(({ name, operator, state, event, guard, chart }) => {
      function isAt(site) {
        const [, ofKind, from, on, by, to] = /^(.*?): (\w+) (\w+)(?: \[(.*)\])? → (\w+)$/.exec(site) ?? [];
        if (ofKind !== kind) return false;
        if (event === 'entry') return state === original.config.initial ? from === state : to === state && from !== to;
        const isOwn = state === '' ? !original.config.states[from].on?.[on] : from === state;
        return isOwn && on === event && (operator === 'flip-guard' || by === guard);
      }
      return { name, isAt, fault: () => trusted(logicFor(chart)) };
    }),
  );

const services = Object.entries(wiring.logic).filter(([, logic]) => !('root' in logic));

/** A child's effects are left to its chart's mutants. */
function nameOf(output) {
  if (output.origin || ['CHILD', 'INVALID'].includes(output.type)) return undefined;
  const { message, kind, request } = output;
  return [output.type, message?.type ?? kind ?? request?.message?.type ?? request?.port].filter(Boolean).join(' ');
}

/** The service with `around(part, run, out)` in place of each handler, provided action and `afterEach`. */
const wrapped = (logic, around) =>
  alterService(logic, ({ on, actions, afterEach }) => {
    const wrap =
      (part, work) =>
      (...args) =>
        around(part, () => work(...args), args.at(-1));
    const wrapAll = (parts) =>
      Object.fromEntries(Object.entries(parts).map(([part, work]) => [part, wrap(part, work)]));
    if (actions) return { actions: wrapAll(actions) };
    return { on: wrapAll(on), ...(afterEach && { afterEach: wrap('afterEach', afterEach) }) };
  });

/** The shipped services and an observer, which list the sites that are reached, in order. */
export function watchedServices() {
  const coverage = new Coverage();
  const sites = new Set();
  const watched = services.map(([kind, logic]) => [
    kind,
    wrapped(logic, (part, run, { outputs }) => {
      const before = outputs.length;
      const result = run();
      sites.add(`${kind}: ${part}`);
      for (const effect of outputs.slice(before).map(nameOf)) if (effect) sites.add(`${kind}: ${part}: ${effect}`);
      return result;
    }),
  ]);
  function reached() {
    for (const transition of coverage.taken) sites.add(transition);
    return [...sites];
  }
  return { fault: trusted(Object.fromEntries(watched)), observer: coverage, reached };
}

/** Each handler that does something is dropped, and each effect that a part was seen to have. */
export const serviceSites = (sites) =>
  services.flatMap(([kind, logic]) => {
    const { on = {}, afterEach } = logic.definition;
    const mutant = (site, name, around) => ({
      name,
      isAt: (each) => each === site,
      fault: () => trusted({ [kind]: wrapped(logic, around) }),
    });
    const handlers = Object.entries({ ...on, ...(afterEach && { afterEach }) })
      .filter(([, handler]) => !/^[\w ]*\(\)\s*(=>\s*)?\{\s*\}$/.test(`${handler}`))
      .map(([dropped]) =>
        mutant(`${kind}: ${dropped}`, `${kind}: ${dropped}: drop the handler`, (part, run) =>
          part === dropped ? undefined : run(),
        ),
      );
    const effects = sites.toSorted().flatMap((site) => {
      const [ofKind, changed, effect] = site.split(': ');
      if (ofKind !== kind || effect === undefined) return [];
      return mutant(site, `${kind}: ${changed}: drop ${effect}`, (part, run, { outputs }) => {
        const before = outputs.length;
        const result = run();
        if (part === changed) outputs.push(...outputs.splice(before).filter((output) => nameOf(output) !== effect));
        return result;
      });
    });
    return [...handlers, ...effects];
  });
