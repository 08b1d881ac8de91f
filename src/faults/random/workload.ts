// A generated scenario as plain data, which can be shrunk, run and printed.

import { noGrantFromStaleRow } from '../../actors/invariants/asks.ts';
import { noUnwantedDownloads } from '../../actors/invariants/localization.ts';
import { nodesSayGoodbye } from '../../actors/invariants/progress.ts';
import { stepInvariants } from '../../actors/invariants/steps.ts';
import type { Stimulus } from '../../explorer/system/scenario.ts';
import { type ClusterSpec, clusterScenario } from '../../hosts/explore/cluster.ts';
import { withoutRuleChecks } from '../../hosts/explore/platform.ts';
import { HEARTBEAT_TIMERS, type Scenario } from '../../hosts/explore/scenario.ts';
import { MASTER, NO_EXPIRIES } from '../workloads.ts';
import { SERVER, scriptedMaster } from './scripted-master.ts';
import * as stimuli from './stimuli.ts';

type Stimuli = typeof stimuli;

/** A call of one of the `stimuli`. */
export interface Call {
  readonly call: keyof Stimuli;
  readonly args: readonly unknown[];
}

export const call = <Name extends keyof Stimuli>(name: Name, ...args: Parameters<Stimuli[Name]>): Call => ({
  call: name,
  args,
});

export interface WorkloadSpec extends ClusterSpec {
  /** True searches the actors' start too, in place of a `setup`. */
  readonly coldStart?: boolean;
  /** False stops the periodic heartbeats and calls. While no message is lost, no work may have to wait for one. */
  readonly heartbeats?: boolean;
}

export interface Workload extends Omit<WorkloadSpec, 'name' | 'setup' | 'clients'> {
  readonly setup?: readonly Call[];
  readonly clients?: Readonly<Record<string, readonly Call[]>>;
}

/** Neither a receipt nor progress is a reason for a call of its own. */
const BY_HEARTBEAT = ['completions-are-forgotten', 'clients-send-progress'];

/** A `clusterScenario` for the `stimuli`: it has their scripted master, and takes the answers that they ask for. */
export function workloadScenario({ coldStart, heartbeats = true, ...spec }: WorkloadSpec): Scenario {
  const periodic = HEARTBEAT_TIMERS.map((type) => ({ type, times: 0 }));
  const scenario = clusterScenario({
    outside: [MASTER, 'client'],
    freeTimers: [...(heartbeats ? HEARTBEAT_TIMERS : []), 'DEED_DUE', 'RECOVERY_DUE', 'WRITE_DUE'],
    runsUntilKilled: ({ spec: { command } }) => command.kind === 'exec' && command.argv[0] === SERVER,
    ...spec,
    ...(coldStart && { setup: undefined }),
    budgets: {
      ...spec.budgets,
      timers: [...(spec.budgets?.timers ?? []), ...NO_EXPIRIES, ...(heartbeats ? [] : periodic)],
    },
    invariants: [
      noGrantFromStaleRow,
      noUnwantedDownloads,
      ...(heartbeats ? [] : [nodesSayGoodbye]),
      ...(spec.invariants ?? []),
    ],
  });
  return {
    ...scenario,
    stepInvariants,
    invariants: scenario.invariants?.filter(({ name }) => heartbeats || !BY_HEARTBEAT.includes(name)),
    wiring: { logic: { ...scenario.wiring.logic, 'scripted-master': withoutRuleChecks(scriptedMaster) } },
  };
}

const makers = { ...stimuli } as Record<keyof Stimuli, (...args: never) => Stimulus>;

const stimulusOf = ({ call: name, args }: Call): Stimulus => makers[name](...(args as never));

export function scenarioOf(name: string, { setup = [], clients = {}, ...rest }: Workload): Scenario {
  const sent = Object.entries(clients).map(([client, calls]) => [client, calls.map(stimulusOf)]);
  return workloadScenario({ name, ...rest, setup: setup.map(stimulusOf), clients: Object.fromEntries(sent) });
}
