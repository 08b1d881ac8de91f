import { isAtOrBeneath } from '../../runtime/effects.ts';
import { InputError } from '../../runtime/errors.ts';
import type { Breach } from '../../runtime/invariant.ts';
import { portAddress } from '../../runtime/port-requests.ts';
import { goesWithDaemon } from '../../runtime/wiring.ts';
import { LONGEST_RUN } from '../runs.ts';
import { firstByName, isBreach, isProgress, isSameState, type StateSpace } from '../state-space.ts';
import { Checker } from './checker.ts';
import {
  type Component,
  type ComponentOf,
  componentAt,
  type InternedEnvelope,
  Interner,
  type State,
  setSlot,
} from './components.ts';
import { type Change, endingWatchers, LocalSteps } from './local-steps.ts';
import { Mentions } from './mentions.ts';
import { type Move, Moves } from './moves.ts';
import { checkLogic } from './rules.ts';
import {
  actorsOfDaemon,
  budgetsOf,
  type DaemonOrder,
  firstBreach,
  type HostedScenario,
  isDaemonOrder,
} from './scenario.ts';
import { builtInBreach, type TraceStep } from './trace.ts';
import { viewOf } from './view.ts';

const isChannel = (component: Component): boolean => component.type === 'channel';

/** The actors' start or one message of the setup, from before its effects to after them. */
export interface SetupStage {
  readonly name: string;
  readonly start: State;
  readonly end: State;
}

/** A scenario as a graph: where it starts, what can happen in each state, and where that leads. */
export class Space implements StateSpace<TraceStep> {
  readonly scenario: HostedScenario;
  readonly interner: Interner;
  readonly components: readonly Component[];
  readonly steps: LocalSteps;
  readonly offers: Moves;
  /** The steps that lead from the actors' start to `initial`. */
  readonly setup: TraceStep[] = [];
  readonly setupStages: SetupStage[] = [];
  readonly initial: State;
  readonly mentions: Mentions;
  readonly #checker: Checker;
  /** Apart from `offers`, because no budget can be spent on what only the setup does. */
  readonly #setupOffers: Moves;
  /** Invariants hold from the start of the search. */
  #isInSetup = true;

  /** It carries on with what an `earlier` space of the same scenario has seen to happen. */
  constructor(given: HostedScenario, earlier?: Space) {
    const { wiring, platform, invariants } = given;
    for (const [kind, logic] of Object.entries(wiring.logic))
      if (!platform.isShippedLogic(logic)) checkLogic(kind, logic);
    this.mentions = earlier?.mentions ?? new Mentions(given);
    const canHappen = earlier ? Object.fromEntries(earlier.steps.awaited) : given.canHappen;
    const scenario = { ...given, canHappen, invariants: invariants?.map((each) => this.mentions.watch(each)) };
    this.interner = new Interner(platform);
    this.components = this.interner.byId;
    this.scenario = scenario;
    this.steps = new LocalSteps(scenario, this.interner, this.mentions);
    this.offers = new Moves(scenario, this.interner, this.steps, this.mentions);
    this.#setupOffers = new Moves(scenario, this.interner, this.steps, new Mentions(given));
    const draft = [...this.#setUp()];
    this.#isInSetup = false;
    for (const [name, times] of budgetsOf(scenario)) {
      setSlot(draft, this.interner.slot('budget', name), this.interner.budget(name, times));
    }
    for (const [name, messages] of Object.entries(scenario.clients ?? {})) {
      if (messages.length > 0) setSlot(draft, this.interner.slot('client', name), this.interner.client(name, 0));
    }
    this.initial = draft;
    this.#checker = new Checker(this);
  }

  get bytes(): number {
    return this.interner.bytes;
  }

  check(state: State, before?: State): Breach | undefined {
    return this.#checker.check(state, before);
  }

  moves(state: State): Move[] {
    const moves: Move[] = [];
    const isQuiet = !state.some(isChannel);
    let prompt: Move | undefined;
    for (let index = 0; index < state.length; index++) {
      const component = state[index] as Component;
      if (component.type === 'actor') continue;
      for (const move of this.offers.of(component)) {
        if (move.isPrompt && (!prompt || move.name < prompt.name)) prompt = move;
        if (!move.isTick) {
          if (move.spends === undefined || componentAt(state, move.spends)) moves.push(move);
        } else if (isQuiet && !this.#isIdle(state, move)) {
          moves.push(move);
          // There is no point in paying for what is free.
          break;
        } else if (isQuiet && !this.#isHeartbeat(state, move)) moves.push({ ...move, isIdle: true });
      }
    }
    if (!prompt) return moves;
    const first = moves.filter(({ slot }) => slot === prompt.slot);
    if (first.length < moves.length) this.mentions.prompted.add(prompt.step.message.type);
    return first;
  }

  /** What could happen next in the setup, which takes the first by name. */
  setupMoves(state: State): Move[] {
    return nextMoves(state, takesPartInSetup, this.#setupOffers);
  }

  afterInSetup(state: State, move: Move): State | Breach {
    this.#isInSetup = true;
    const next = this.after(state, move);
    this.#isInSetup = false;
    return next;
  }

  /** Whether nothing is left to happen but faults, and heartbeats that change nothing. */
  isSettled(state: State): boolean {
    // Finding out whether a timer is idle costs several steps, so that comes last.
    const hasWork = (component: Component) =>
      isChannel(component) || this.offers.of(component).some((move) => !move.isTick && isProgress(move));
    return !state.some(hasWork) && !this.moves(state).some(isProgress);
  }

  /** The next state, written over `draft`; or the breach, if the receiver throws or has no answer to the message. */
  after(state: State, move: Move, draft = state.slice()): State | Breach {
    for (let index = 0; index < state.length; index++) draft[index] = state[index] as Component;
    while (draft.length > state.length) draft.pop();
    setSlot(draft, move.slot, move.leaves);
    if (move.spends !== undefined) {
      const { name, left } = (componentAt(state, move.spends) as ComponentOf<'budget'>).content;
      setSlot(draft, move.spends, this.interner.budget(name, left - 1));
    }
    for (let index = 0; index < move.posts.length; index++) this.#post(draft, move.posts[index] as InternedEnvelope);
    if (move.isExternal && isDaemonOrder(move.step.message)) return this.#obey(draft, move.step.message);
    const receiver = move.delivers && receiverOf(draft, move.delivers);
    if (!receiver) return draft;
    const step = this.steps.step(receiver, move.delivers as InternedEnvelope);
    return isBreach(step) ? step : this.#change(draft, step);
  }

  #obey(draft: Component[], order: DaemonOrder): State | Breach {
    if (order.type === 'RESTART_DAEMON') return this.#restart(draft, order.daemon, order.epoch);
    const belongs = (component: Component): boolean => isAtOrBeneath(holderOf(component), order.daemon);
    if (order.type === 'STOP_DAEMON') {
      for (const { slot } of draft.filter(belongs)) setSlot(draft, slot, undefined);
      return this.#change(draft, this.#showing(order));
    }
    if (draft.some((component) => component.type === 'actor' && belongs(component))) return draft;
    const starts = actorsOfDaemon(this.scenario, order.daemon, order.epoch).flatMap((actor) => this.steps.spawn(actor));
    return this.#change(draft, starts);
  }

  #restart(draft: Component[], daemon: string, epoch: number): State | Breach {
    const kept = this.scenario.platform.keptWork(viewOf(draft, this), daemon);
    if (!kept) return draft;
    const lost = draft.filter((each) => goesWithDaemon(daemon, kept.survives, senderOf(each), holderOf(each)));
    for (const { slot } of lost) setSlot(draft, slot, undefined);
    const actors = actorsOfDaemon(this.scenario, daemon, epoch, kept.input);
    const starts = actors.flatMap((actor) => this.steps.spawn(actor));
    return this.#change(draft, [...this.#showing({ type: 'RESTART_DAEMON', daemon }), ...starts]);
  }

  #showing({ type, daemon }: Pick<DaemonOrder, 'type' | 'daemon'>): Change[] {
    return this.steps.showing({ from: '', to: daemon, message: { type } });
  }

  #post(draft: Component[], interned: InternedEnvelope): void {
    const channel = componentAt(draft, interned.channel) as ComponentOf<'channel'> | undefined;
    setSlot(draft, interned.channel, this.interner.appended(channel, interned));
  }

  #change(draft: Component[], changes: readonly Change[]): State | Breach {
    for (let index = 0; index < changes.length; index++) {
      const { type, target } = changes[index] as Change;
      if (type === 'breach') {
        if (!this.#isInSetup) return target;
      } else if (type === 'post') this.#post(draft, target);
      else if (type === 'cancel') this.#cancel(draft, target);
      else if (type === 'stop') this.#stop(draft, target);
      else if (type === 'empty') setSlot(draft, target, undefined);
      else if (type === 'show') {
        const step = this.steps.step(receiverOf(draft, target) as ComponentOf<'actor'>, target);
        if (isBreach(step)) return step;
        this.#change(draft, step);
      } else if (type === 'end') {
        const breach = this.#isInSetup ? undefined : this.#checkEnding(draft, target);
        if (breach) return breach;
      } else if (type === 'spawn' && componentAt(draft, target.slot)) {
        const { address } = (target as ComponentOf<'actor'>).content;
        return builtInBreach('no-crashes', `There is an actor at ${address} already.`);
      } else setSlot(draft, target.slot, target);
    }
    return draft;
  }

  /** Shows the invariants an actor in its final state, before it is forgotten. */
  #checkEnding(state: State, ended: ComponentOf<'ended'>): Breach | undefined {
    const draft = state.slice();
    setSlot(draft, ended.slot, ended);
    return firstBreach(endingWatchers(this.scenario, ended.content.kind), viewOf(draft, this));
  }

  #stop(draft: Component[], slot: number): void {
    let kept = 0;
    for (let index = 0; index < draft.length; index++) {
      const component = draft[index] as Component;
      if (!component.endsWith.includes(slot)) draft[kept++] = component;
    }
    while (draft.length > kept) draft.pop();
  }

  #cancel(draft: Component[], slot: number): void {
    const pending = (componentAt(draft, slot) as ComponentOf<'request'> | undefined)?.content;
    if (!pending) return;
    const isTimer = pending.request.port === 'timer';
    setSlot(draft, slot, isTimer ? undefined : this.interner.request({ ...pending, cancelled: true }));
  }

  /** A shipped actor's idle heartbeat is passed over. A user's timer may pass through anything on its way back. */
  #isHeartbeat(state: State, { step }: Move): boolean {
    return this.scenario.platform.isShippedActor(
      (componentAt(state, this.interner.slot('actor', step.to)) as ComponentOf<'actor'>).content,
    );
  }

  /** Whether firing this periodic timer again and again only turns response ids, and so comes back to this state. */
  #isIdle(state: State, { slot }: Move): boolean {
    let current = state;
    for (let round = 0; round < this.scenario.platform.heartbeatPeriod; round++) {
      const timer = componentAt(current, slot);
      // Its firing may have set another kind of timer under the same name.
      const tick = timer && this.offers.of(timer).find(({ isTick }) => isTick);
      const next = tick && this.#drain(this.after(current, tick), (each) => nextMoves(each, isChannel, this.offers));
      if (!next || isBreach(next)) return false;
      if (isSameState(next, state)) return true;
      current = next;
    }
    return false;
  }

  /** Makes moves in one fixed order, until there are none. */
  #drain(start: State | Breach, movesOf: (state: State) => Move[], taken?: TraceStep[]): State | Breach {
    let state = start;
    for (let count = 0; count < LONGEST_RUN; count++) {
      if (isBreach(state)) return state;
      const next = firstByName(movesOf(state));
      if (!next) return state;
      taken?.push(next.step);
      state = this.after(state, next);
    }
    return builtInBreach('work-can-finish', `Messages were still under way after ${LONGEST_RUN} steps.`);
  }

  #setUp(): State {
    const { name, actors, setup } = this.scenario;
    const finish = (stage: string, start: State | Breach): State => {
      const state = setup ? this.#drain(start, (each) => this.setupMoves(each), this.setup) : start;
      if (isBreach(state)) throw new InputError(`Scenario ${name} fails while it is being set up. ${state.detail}`);
      if (setup) this.setupStages.push({ name: stage, start: start as State, end: state });
      return state;
    };
    const starts = actors.flatMap((actor) => this.steps.spawn(actor));
    let state = finish("the actors' start", this.#change([], starts));
    const slot = this.interner.slot('client', 'setup');
    for (const { to, message } of setup ?? []) {
      const [move] = this.#setupOffers.arrival('send', { from: 'setup', to, message }, slot) as [Move];
      this.setup.push(move.step);
      state = finish(`${message.type} to ${to}`, this.after(state, move));
    }
    return state;
  }
}

/** The envelope's own receiver, or else the nearest actor above it. */
export function receiverOf(state: State, { receivers }: InternedEnvelope): ComponentOf<'actor'> | undefined {
  let found: Component | undefined;
  for (let index = 0; !found && index < receivers.length; index++)
    found = componentAt(state, receivers[index] as number);
  return found as ComponentOf<'actor'> | undefined;
}

/** The actor with whose daemon a component goes. */
function holderOf({ type, content }: Component): string {
  if (type === 'channel') return content[0].envelope.to;
  return type === 'actor' ? content.address : type === 'request' ? content.owner : '';
}

function senderOf({ type, content }: Component): string {
  if (type === 'channel') return content[0].envelope.from;
  return type === 'request' ? portAddress(content) : '';
}

/** The ordinary move of each component that `picks`. */
function nextMoves(state: State, picks: (component: Component) => boolean, offers: Moves): Move[] {
  const moves: Move[] = [];
  for (const component of state) {
    const move = picks(component) ? offers.of(component)[0] : undefined;
    if (move && isProgress(move)) moves.push(move);
  }
  return moves;
}

function takesPartInSetup(component: Component): boolean {
  if (component.type !== 'request') return isChannel(component);
  const { request, started, cancelled } = component.content;
  return request.port !== 'timer' && (!started || cancelled === true);
}
