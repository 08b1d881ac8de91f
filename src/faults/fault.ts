import * as v from 'valibot';
import { starts } from '../hosts/explore/cluster.ts';
import { STEPPED_KINDS } from '../hosts/explore/platform.ts';
import type { Scenario } from '../hosts/explore/scenario.ts';
import { Logic } from '../hosts/explore/validation.ts';
import { InputError } from '../runtime/errors.ts';
import { byName, ofType, validate } from '../runtime/schema.ts';
import type { Wiring } from '../runtime/wiring.ts';

/** A bug, brought in from outside the core: actors to run in place of a wiring's own, a route, or both. */
export interface Fault extends Partial<Wiring> {
  readonly id?: string;
  readonly title?: string;
  /** What the faulty code does. */
  readonly mechanism?: string;
  /** What yarnlet does instead. */
  readonly fix?: string;
  /** A workload that shows it. */
  readonly scenario?: Scenario;
  /** The invariant that it breaks. */
  readonly breaks?: string;
  /** Stricter invariants that would end the search of `scenario` before the harm is done. They are set aside there. */
  readonly outruns?: readonly string[];
}

/** One of YARN's old bugs. `yarnlet bugs` finds a workload for one that has none. */
export interface KnownBug extends Fault {
  readonly id: string;
  readonly title: string;
  readonly mechanism: string;
  readonly fix: string;
  readonly breaks: string;
  readonly logic: Wiring['logic'];
}

export interface BugWithScenario extends KnownBug {
  readonly scenario: Scenario;
}

const FaultSchema = v.pipe(
  ofType('object'),
  v.looseObject({
    id: v.optional(v.string()),
    logic: v.optional(byName(Logic)),
    route: v.optional(ofType('function')),
  }),
);

export const nameOfFault = ({ id = 'the fault' }: Fault): string => id;

/** A fault may come from plain JavaScript. One that changed nothing would seem to be harmless. */
function checkFault(fault: Fault): void {
  const lead = 'This is no fault';
  validate(FaultSchema, fault, lead);
  const kinds = Object.keys(fault.logic ?? {});
  if (kinds.length === 0 && !fault.route) throw new InputError(`${lead}: it needs "logic" or "route".`);
  const stepped = kinds.find((kind) => STEPPED_KINDS.includes(kind));
  if (stepped) throw new InputError(`${lead}: the owner of ${stepped} steps it itself, so use logic: logicFor(chart).`);
}

/** The wiring with the fault's actors and route in place of its own. */
export function inject(fault: Fault, wiring: Wiring): Wiring {
  checkFault(fault);
  const { logic, route } = fault;
  const first = wiring.route;
  return {
    logic: { ...wiring.logic, ...logic },
    route: first && route ? (envelope) => first(envelope).flatMap(route) : (route ?? first),
  };
}

export function withFault(scenario: Scenario, fault: Fault): Scenario {
  const wiring = inject(fault, scenario.wiring);
  // Elsewhere the invariant that shows the harm may be out of the workload's reach, so the stricter ones stay.
  const setAside = scenario === fault.scenario ? (fault.outruns ?? []) : [];
  const invariants = scenario.invariants?.filter(({ name }) => !setAside.includes(name));
  const kinds = Object.keys(fault.logic ?? {});
  // A search in which the old code never runs says nothing about it.
  const runs = kinds.length > 0 && { [`${nameOfFault(fault)}'s code runs`]: starts(kinds) };
  return { ...scenario, wiring, invariants, canHappen: { ...scenario.canHappen, ...runs } };
}
