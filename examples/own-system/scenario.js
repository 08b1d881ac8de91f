// yarnlet explore examples/own-system/scenario.js
import { clusterScenario, nthContainer, reaches, rm, send, submit, withinDaemon } from 'yarnlet/testing';
import { master } from './master.js';

const jobEnds = {
  name: 'job-ends',
  says: 'The application does not wait for ever.',
  holds: 'settled',
  *check(view) {
    for (const { address, snapshot } of view.actors('my-master')) yield `${address} stays ${snapshot.value}.`;
  },
};

export const preemptionOf = (machine) =>
  clusterScenario({
    name: 'my-master',
    description: "My ApplicationMaster's first container is preempted at any moment.",
    nodes: [1],
    logic: { 'my-master': machine },
    clients: {
      user: [submit('my-master', {}, { managed: false })],
      preemption: [send(rm.scheduler, { type: 'PREEMPT_CONTAINER', containerId: nthContainer(1) })],
    },
    prompt: withinDaemon,
    invariants: [jobEnds],
    canHappen: {
      'a container is preempted': reaches('rm-container', 'KILLED'),
      'the job finishes': reaches('app', 'FINISHED'),
    },
  });

export default preemptionOf(master);
