// An ApplicationMaster that does what a list says, so that a scenario can use all of the AMRM client.

import { AMRM_SETTINGS, gigabytes } from '../../hosts/explore/cluster.ts';
import type { FinalStatus } from '../../records/application.ts';
import type { ContainerRequest, Topology } from '../../records/ask.ts';
import type { Container } from '../../records/container.ts';
import type { LaunchSpec, MasterPlace } from '../../records/launch.ts';
import type { AmrmCommand, AmrmNews } from '../../records/master-messages.ts';
import { amrmOf, masterExit, spawnAmrmClient } from '../../records/master-place.ts';
import type { StartReply } from '../../records/node-manager-messages.ts';
import { timer } from '../../runtime/effects.ts';
import type { Outbox } from '../../runtime/outbox.ts';
import { service } from '../../runtime/service.ts';
import { ignore } from '../../runtime/tell.ts';
import { urlOf } from '../workloads.ts';

export interface ProcessTerms {
  /** Such as `a.jar`, which is public, `private/b.jar` or `application/c.jar`. */
  readonly files?: readonly string[];
  /** It runs until it is killed. */
  readonly serves?: boolean;
  /** How often it runs again if it fails. */
  readonly retries?: number;
}

export interface AskTerms extends Partial<Omit<ContainerRequest, 'resource' | 'relaxLocality'>> {
  /** In GB. Default 1. */
  readonly size?: number;
  readonly strict?: boolean;
}

/** `start` and `release` wait for a grant, `stop` for a start, `wait` for a completion, and all for an unregistration. */
export type Deed =
  | ({ readonly type: 'ask' } & AskTerms)
  | { readonly type: 'cancel'; readonly id?: string }
  | ({ readonly type: 'start' } & ProcessTerms)
  | { readonly type: 'stop' | 'release' | 'wait' | 'progress' }
  | { readonly type: 'blacklist'; readonly add?: readonly string[]; readonly remove?: readonly string[] }
  | { readonly type: 'unregister'; readonly finalStatus?: FinalStatus; readonly hurried?: boolean }
  | { readonly type: 'exit'; readonly exitStatus?: number };

export interface Script {
  readonly user: string;
  readonly deeds: readonly Deed[];
  readonly topology?: Topology;
}

export const SERVER = 'server';

export function launchSpecOf({ files = [], serves, retries }: ProcessTerms): LaunchSpec {
  const visibilityOf = (file: string) =>
    file.startsWith('private/') ? 'PRIVATE' : file.startsWith('application/') ? 'APPLICATION' : 'PUBLIC';
  const resources = files.map((file) => [file, { url: urlOf(file), type: 'FILE', visibility: visibilityOf(file) }]);
  const command = { kind: 'exec', argv: [serves ? SERVER : 'task'] } as const;
  return {
    command,
    ...(files.length > 0 && { resources: Object.fromEntries(resources) }),
    ...(retries && { retry: { maxRetries: retries, intervalMs: 0 } }),
  };
}

export function requestOf({ id = 'task', size = 1, strict, ...terms }: AskTerms): ContainerRequest {
  const isPlaced = Boolean(terms.hosts?.length || terms.racks?.length);
  return { id, resource: gigabytes(size), ...(strict && isPlaced && { relaxLocality: false }), ...terms };
}

interface State {
  readonly place: MasterPlace;
  readonly user: string;
  /** Those still to do. */
  readonly deeds: Deed[];
  granted: Container[];
  started: Container[];
  /** Completions that no `wait` has used. */
  ends: number;
  /** What the next deed waits for, besides its containers. */
  awaits?: 'timer' | 'unregistration';
}

function isPossible({ granted, started, ends }: State, { type }: Deed): boolean {
  const needs: Partial<Record<Deed['type'], number>> = {
    start: granted.length,
    stop: started.length,
    release: granted.length + started.length,
    wait: ends,
  };
  return needs[type] !== 0;
}

function commandFor(state: State, deed: Exclude<Deed, { type: 'exit' }>): AmrmCommand | undefined {
  const { granted, started, user } = state;
  switch (deed.type) {
    case 'ask': {
      const { type, ...terms } = deed;
      return { type: 'ADD_REQUESTS', requests: [requestOf(terms)] };
    }
    case 'cancel':
      return { type: 'REMOVE_REQUESTS', ids: [deed.id ?? 'task'] };
    case 'start': {
      const container = granted.shift() as Container;
      started.push(container);
      const call = { type: 'START_CONTAINER', container, user, spec: launchSpecOf(deed) } as const;
      return { type: 'CALL_NODE', nodeId: container.nodeId, call };
    }
    case 'stop': {
      const { id: containerId, nodeId } = started.shift() as Container;
      return { type: 'CALL_NODE', nodeId, call: { type: 'STOP_CONTAINER', containerId } };
    }
    case 'release':
      return { type: 'RELEASE_CONTAINERS', containerIds: [((started.shift() ?? granted.shift()) as Container).id] };
    case 'wait':
      return void state.ends--;
    case 'progress':
      return { type: 'SET_PROGRESS', progress: 0.5 };
    case 'blacklist':
      return { type: 'UPDATE_BLACKLIST', change: { add: deed.add ?? [], remove: deed.remove ?? [] } };
    case 'unregister':
      if (!deed.hurried) state.awaits = 'unregistration';
      return { type: 'UNREGISTER', outcome: { finalStatus: deed.finalStatus ?? 'SUCCEEDED', diagnostics: 'Done.' } };
  }
}

/** Each deed has a timer of its own, so that a scenario decides whether it may come while messages are under way. */
function planNext(state: State, out: Outbox): void {
  const [next] = state.deeds;
  if (state.awaits || !next || !isPossible(state, next)) return;
  state.awaits = 'timer';
  out.emit(timer('deed', 0, { type: 'DEED_DUE' }));
}

function goOn(state: State): void {
  if (state.awaits === 'unregistration') state.awaits = undefined;
}

export const scriptedMaster = service<Script & MasterPlace, State, AmrmNews | StartReply | { type: 'DEED_DUE' }>({
  create({ user, deeds, topology, ...place }, out) {
    const state = { place, user, deeds: [...deeds], granted: [], started: [], ends: 0 };
    out.emit(spawnAmrmClient(place, { ...AMRM_SETTINGS, topology }));
    planNext(state, out);
    return state;
  },
  on: {
    DEED_DUE(state, _, out) {
      const [deed] = state.deeds;
      state.awaits = undefined;
      if (!deed || !isPossible(state, deed)) return;
      state.deeds.splice(0, deed.type === 'exit' ? Infinity : 1);
      const command = deed.type === 'exit' ? undefined : commandFor(state, deed);
      if (command) out.send(amrmOf(state.place), command);
      if (deed.type === 'exit') for (const effect of masterExit(state.place, deed.exitStatus ?? 0)) out.emit(effect);
    },
    CONTAINERS_ALLOCATED: ({ granted }, { grants }) => granted.push(...grants.map(({ container }) => container)),
    CONTAINERS_COMPLETED(state, { completions }) {
      const isLeft = ({ id }: Container) => !completions.some((each) => each.id === id);
      state.granted = state.granted.filter(isLeft);
      state.started = state.started.filter(isLeft);
      state.ends += completions.length;
    },
    MASTER_UNREGISTERED: goOn,
    MASTER_DISMISSED: goOn,
    MASTER_REGISTERED: ignore,
    PREEMPTION_WARNED: ignore,
    NODES_UPDATED: ignore,
    REQUESTS_REFUSED: ignore,
    LAUNCHED: ignore,
    LAUNCH_FAILED: ignore,
  },
  afterEach: planNext,
  summarize: ({ deeds }) => ({ deeds: deeds.map(({ type }) => type) }),
});
