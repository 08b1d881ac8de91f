// The scheduler's service alone, driven as the rest of a ResourceManager would.

import { applicationId, attemptId } from '../dist/records/ids.js';
import { RunningActor } from '../dist/runtime/running-actor.js';
import { scheduler } from '../dist/scheduler/scheduler.js';

const SIZE = { memory: 1024, vcores: 1 };
const ENDLESS = { priority: 1, allocationRequestId: 0, location: '*', resource: SIZE, count: 1e9, relaxLocality: true };

/**
 * Nodes `n0`, `n1`, … have room for `slots` containers each. Each of the queues `q0`, `q1`, … has one application that
 * asks for more than it will get, behind its part of `idleApps`.
 */
export function drivenScheduler(config, { nodes, slots, queues, idleApps = 0, eager = false }) {
  const actor = new RunningActor('rm/scheduler', 'scheduler', scheduler(), { input: { config, eager } });
  function send(message) {
    // As in a cluster that nobody watches, a step is described only if it went wrong.
    const wrong = actor.step('bench', message, 0, false);
    if (wrong) throw wrong.error ?? new Error(`${message.type} was invalid`);
  }
  const sent = (type) => actor.outputs.find(({ message }) => message?.type === type).message;

  const nodeIds = Array.from({ length: nodes }, (_, index) => `n${index}`);
  const capacity = { memory: SIZE.memory * slots, vcores: slots };
  function addNodes() {
    for (const [index, id] of nodeIds.entries()) {
      send({ type: 'NODE_ADDED', node: { id, host: id, rack: `/r${index >> 5}`, capacity }, occupied: [] });
    }
  }
  // Placed eagerly, the first application would take all the nodes that were there before the others.
  if (!eager) addNodes();
  const attempts = Array.from({ length: idleApps + queues }, (_, index) => {
    const id = applicationId(1, index + 1);
    send({ type: 'APP_ADDED', application: { id, name: 'job', user: `u${index % 7}`, queue: `q${index % queues}` } });
    send({ type: 'APP_ATTEMPT_ADDED', attemptId: attemptId(id, 1) });
    return attemptId(id, 1);
  }).slice(idleApps);
  for (const id of attempts) send({ type: 'ALLOCATE', attemptId: id, asks: [ENDLESS], releases: [] });
  if (eager) addNodes();

  return {
    actor,
    nodeIds,
    attempts,
    sent,
    beat: (nodeId, launched, completed) => send({ type: 'NODE_UPDATE', nodeId, launched, completed, periodic: true }),
    collect(id) {
      send({ type: 'ALLOCATE', attemptId: id, asks: [], releases: [] });
      return sent('ALLOCATION').allocation.granted;
    },
  };
}

export const completionOf = ({ id }) => ({ id, exitStatus: 0, diagnostics: '' });
