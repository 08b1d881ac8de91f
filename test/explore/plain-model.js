// A scenario's graph written the plain way: whole states as JSON, and every step taken afresh on the real System.
// The tests compare the explorer's states with these.

import { crossesNetwork } from '../../dist/actors/network.js';
import { SteppedSystem } from '../../dist/explorer/system/stepped-system.js';
import { choiceOf } from '../../dist/explorer/system/trace.js';
import { startReplay } from '../../dist/hosts/explore/explore.js';
import { outcomesOf } from '../../dist/hosts/explore/outcomes.js';
import { onYarn } from '../../dist/hosts/explore/platform.js';
import { HEARTBEAT_TIMERS, RESPONSE_ID_MODULUS } from '../../dist/hosts/explore/scenario.js';
import { toCanonical } from '../../dist/runtime/canonical.js';
import { isAtOrBeneath } from '../../dist/runtime/effects.js';
import { portAddress } from '../../dist/runtime/port-requests.js';

const sortedBy = (items, keyOf) => items.toSorted((a, b) => (keyOf(a) === keyOf(b) ? 0 : keyOf(a) < keyOf(b) ? -1 : 1));
const channelOf = ({ from, to }) => `${from} ${to}`;

/** A saved system in one fixed order. The sort is stable, so each channel keeps its own. */
export const inOrder = ({ actors, messages, requests }) => ({
  actors: sortedBy(actors, ({ address }) => address),
  messages: sortedBy(messages, channelOf),
  requests: sortedBy(requests, ({ owner, name }) => `${owner} ${name}`),
});

/** A `SteppedSystem`'s state, as canonical JSON. */
export const stateOf = ({ system, held }) => toCanonical(inOrder({ ...system.save(), messages: held }));

export function plainModel(scenario) {
  const { budgets: { timers = [], ...faults } = {}, clients = {}, freeTimers = HEARTBEAT_TIMERS } = scenario;
  const hosted = onYarn(scenario);
  const heads = ({ messages }) =>
    messages.filter((it, at) => at === 0 || channelOf(it) !== channelOf(messages[at - 1]));
  const stepFor = (action, { from, to, message }) => ({ action, from, to, message });
  const firstOf = (envelopes) => sortedBy(envelopes, (envelope) => choiceOf(stepFor('deliver', envelope)))[0];

  function after(state, { step, spends }) {
    // Only the receiver, its owners and what it owns can be touched, so the rest are not brought to life.
    const isNear = ({ address }) => isAtOrBeneath(address, step.to) || isAtOrBeneath(step.to, address);
    const receiver = state.actors.findLast(({ address }) => isAtOrBeneath(step.to, address))?.address ?? step.to;
    const isLive = (actor) => actor.kind === 'monitor' || isNear(actor) || isAtOrBeneath(actor.address, receiver);
    const stepped = new SteppedSystem(hosted);
    stepped.system.resume({ ...state, version: 1, actors: structuredClone(state.actors.filter(isLive)) });
    if (step.message.type === 'PROCESS_STARTED') {
      stepped.system
        .requests()
        .find((open) => open.owner === step.to && portAddress(open) === step.from).started = true;
    }
    stepped.take(step);
    const { actors, messages, requests } = stateOf(stepped);
    return {
      ...inOrder({ actors: [...actors, ...state.actors.filter((actor) => !isLive(actor))], messages, requests }),
      left: spends === undefined ? state.left : { ...state.left, [spends]: state.left[spends] - 1 },
      sent: step.action === 'send' ? { ...state.sent, [step.from]: state.sent[step.from] + 1 } : state.sent,
    };
  }

  function changesNothing(state, step) {
    let current = state;
    for (let round = 0; round < RESPONSE_ID_MODULUS; round++) {
      if (!current.requests.some((open) => open.owner === step.to && portAddress(open) === step.from)) return false;
      current = after(current, { step });
      while (current.messages.length > 0)
        current = after(current, { step: stepFor('deliver', firstOf(heads(current))) });
      if (JSON.stringify(current) === JSON.stringify(state)) return true;
    }
    return false;
  }

  function movesOfMessage(envelope) {
    const deliver = { step: stepFor('deliver', envelope) };
    if (!(scenario.unreliable?.includes(envelope.message.type) ?? crossesNetwork(envelope))) return [deliver];
    return [
      deliver,
      ...['drop', 'duplicate'].map((fault) => ({ step: stepFor(fault, envelope), spends: `${fault}s` })),
    ];
  }

  function movesOfRequest(state, open) {
    const ends = { from: portAddress(open), to: open.owner };
    if (open.request.port !== 'timer') {
      return outcomesOf(scenario, open).map(({ message, spends }) => ({
        step: stepFor('answer', { ...ends, message }),
        spends,
      }));
    }
    const step = stepFor('fire', { ...ends, message: open.request.message });
    const { type } = step.message;
    if (freeTimers.includes(type) && state.messages.length === 0 && !changesNothing(state, step)) return [{ step }];
    return [{ step, spends: timers.findIndex((it) => it.type === type && isAtOrBeneath(step.to, it.of ?? step.to)) }];
  }

  function everyMove(state) {
    const prompt = firstOf(heads(state).filter((envelope) => scenario.prompt?.(envelope)));
    if (prompt) return movesOfMessage(prompt);
    const sends = Object.entries(clients).flatMap(([from, stimuli]) =>
      stimuli
        .slice(state.sent[from], state.sent[from] + 1)
        .map((next) => ({ step: stepFor('send', { ...next, from }) })),
    );
    return [
      ...heads(state).flatMap(movesOfMessage),
      ...state.requests.flatMap((open) => movesOfRequest(state, open)),
      ...sends,
    ];
  }

  const start = startReplay(scenario, () => {});
  for (const open of start.system.requests()) if (open.request.port === 'process') open.started = true;
  return {
    initial: {
      ...inOrder(stateOf(start)),
      left: { ...faults, ...timers.map(({ times }) => times) },
      sent: Object.fromEntries(Object.keys(clients).map((name) => [name, 0])),
    },
    moves: (state) => everyMove(state).filter(({ spends }) => spends === undefined || state.left[spends] > 0),
    after,
  };
}
