// Small systems of table-driven actors, with all that a reduction must allow for: children that start and stop, timers,
// ports, budgets, daemon crashes, messages that go round for ever, and invariants that read several things.
import fc from 'fast-check';
import { cancel, open, send, spawn, stop, timer } from '../../src/runtime/effects.ts';
import { service, serviceState } from '../../src/runtime/service.ts';

const ACTORS = ['a', 'b', 'c', 'd'];
const RECEIVERS = [...ACTORS, 'a/child'];
const VALUES = 3;

const value = fc.nat(VALUES - 1);
const post = fc.record({ to: fc.constantFrom(...RECEIVERS), value });
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const sometimes = (arbitrary) => weighted([2, fc.constant(undefined)], [1, arbitrary]);

const rule = fc.record({
  // Adding commutes with adding, and setting commutes with little.
  change: weighted([3, fc.constant('keep')], [3, fc.constant('add')], [2, value]),
  /** It acts only in this state. */
  onlyIn: sometimes(value),
  deed: weighted(
    [2, fc.constant('nothing')],
    [6, fc.constant('send')],
    [4, fc.constantFrom('pass on', 'set timer', 'cancel timer', 'open', 'start or stop child', 'set tick')],
  ),
  post,
});

export const systems = fc.record({
  rules: fc.record(Object.fromEntries(RECEIVERS.map((name) => [name, fc.tuple(...Array(VALUES).fill(rule))]))),
  starts: fc.tuple(post, post, post),
  client: fc.array(post, { maxLength: 2 }),
  trouble: fc.constantFrom('none', 'none', 'drops', 'duplicates', 'timer', 'crash'),
  reads: fc.constantFrom(undefined, undefined, ['b', 'c'], ['a/child', 'd'], ['messages:M0'], ['requests', 'b']),
  forbidden: sometimes(fc.tuple(value, value)),
});

const messageOf = (number) => ({ type: `M${number}` });

function actorOf(rules, first) {
  function act(state, { change, onlyIn, deed, post }, out) {
    if (onlyIn !== undefined && state.value !== onlyIn) return;
    if (change !== 'keep') state.value = change === 'add' ? (state.value + 1) % VALUES : change;
    const message = messageOf(post.value);
    // One message for another can go on for ever, and still make no channel longer.
    if (deed === 'pass on') return out.send(post.to, message);
    if (deed === 'cancel timer') return out.emit(cancel('timer'));
    if (deed === 'nothing' || state.deedsLeft === 0) return;
    state.deedsLeft--;
    if (deed === 'send') out.send(post.to, message);
    else if (deed === 'set timer') out.emit(timer('timer', 1, message));
    else if (deed === 'set tick') out.emit(timer('tick', 1, { type: 'TICK' }));
    else if (deed === 'open') out.emit(open('directory', { port: 'directory', action: 'create' }));
    else if (state.name === 'a') {
      out.emit(state.hasChild ? stop('a/child') : spawn('a/child', 'a/child', { name: 'a/child' }));
      state.hasChild = !state.hasChild;
    }
  }
  const by = (number) => (state, _, out) => act(state, rules[number], out);
  return service({
    create({ name }, out) {
      if (first) out.send(first.to, messageOf(first.value));
      if (name === 'a') out.emit(spawn('a/child', 'a/child', { name: 'a/child' }));
      return { name, value: 0, deedsLeft: 2, hasChild: name === 'a' };
    },
    on: { M0: by(0), M1: by(1), M2: by(2), TICK: by(0), APPLICATION_INITED: by(1), UNDELIVERED: by(2) },
    summarize: ({ value }) => ({ value }),
  });
}

const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();

/** The part of a state that `reads` lists, or else all of it. */
function textOf(view, reads) {
  const actors = reads ? reads.flatMap((kind) => (RECEIVERS.includes(kind) ? view.actors(kind) : [])) : view.actors();
  const channelOf = ({ from, to }) => `${from} ${to}`;
  const messages = reads?.includes('messages:M0') ? view.messages() : [];
  return JSON.stringify([
    sorted(actors.map(({ address, snapshot }) => [address, serviceState(snapshot)])),
    messages.map(channelOf).sort(),
    sorted(!reads || reads.includes('requests') ? view.requests() : []),
  ]);
}

const BUDGETS = {
  drops: { drops: 1 },
  duplicates: { duplicates: 1 },
  timer: { timers: ['M0', 'M1', 'M2'].map((type) => ({ type, times: 1 })) },
};

/** `seen` gets each resting state, and each value of what the always-invariant reads. */
export function scenarioOf({ rules, starts, client, trouble, reads, forbidden }, seen) {
  const orders = ['STOP_DAEMON', 'START_DAEMON'].map((type) => send('b', { type, daemon: 'b', epoch: 1 }));
  const valueAt = (view, address) => view.snapshot(address)?.context.value;
  const recording = (name, holds, only) => ({
    name,
    holds,
    ...(only && { reads: only }),
    check(view) {
      seen.add(`${name} ${textOf(view, only)}`);
      return [];
    },
  });
  const pairIsAvoided = {
    name: 'pair-is-avoided',
    holds: 'always',
    reads: ['c', 'd'],
    check: (view) => (valueAt(view, 'c') === forbidden[0] + 1 && valueAt(view, 'd') === forbidden[1] ? ['It is.'] : []),
  };
  return {
    name: 'generated',
    wiring: { logic: Object.fromEntries(RECEIVERS.map((name, at) => [name, actorOf(rules[name], starts[at - 1])])) },
    actors: ACTORS.map((name) => ({ address: name, kind: name, input: { name } })),
    clients: {
      user: client.map(({ to, value }) => send(to, messageOf(value))),
      operator: trouble === 'crash' ? orders : [],
    },
    budgets: BUDGETS[trouble] ?? {},
    unreliable: ['M0', 'M1'],
    freeTimers: ['TICK'],
    invariants: [
      recording('at-rest', 'settled'),
      ...(reads ? [recording('on-the-way', 'always', reads)] : []),
      ...(forbidden ? [pairIsAvoided] : []),
    ],
    canHappen: {
      'd is left at 2 by M1': ({ type, address, message, snapshot }) =>
        type === 'stepped' && address === 'd' && message.type === 'M1' && serviceState(snapshot).value === 2,
    },
  };
}
