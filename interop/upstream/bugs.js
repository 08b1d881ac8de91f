// What each reproduction in bugs/ sees with its trigger, and without. docs/hadoop-bugs.md describes them.
//
// These candidates are not on the list:
// - A user above the limit on a label: the reproduction gave the same containers as its control.
// - An empty parent with auto-queue-creation-v2: preemption worked on 3.4.2.
// - RESOURCE_FAILED at EXITED_WITH_SUCCESS, and ATTEMPT_REGISTERED at KILLED: not run. Both are still invalid in 3.4.2's
//   source, but the container or application has already ended, and keeps its state.
// - YARN-10393: not run. In 3.4.2's source a NodeManager keeps its completions after a heartbeat that failed.
// - YARN-779 takes a master that does not remove its requests, and YARN-9432 lasts only until a heartbeat.
//   ../differential/seed-bugs.test.js shows what remains of both.
// - The other rows of docs/differences.md: the differential scripts show them, but no harm has been reproduced.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withHadoop } from '../differential/hadoop.js';

const seeing = (sentence, harm, control) => ({ harm: sentence(harm), control: sentence(control) });

export const BUGS = {
  'killed-while-held': seeing((n) => `the running application gets ${n} of 1 GB`, 0, 1),
  'move-keeps-place': seeing(
    (n) => `the master held by the leaf gets ${n} of 1 GB, and a new one under the parent ${n}`,
    0,
    1,
  ),
  'priority-lifts-hold': seeing((n) => `masters placed under a limit of 1: ${n}`, 2, 1),
  'held-not-counted': seeing(
    ([n, state]) => `a user with a limit of 2 has ${n} accepted, and the next user's is ${state}`,
    [4, 'FAILED'],
    [2, 'ACCEPTED'],
  ),
  'priority-lost-on-retry': seeing((n) => `priority 5 holds ${n} GB, and priority 1 holds ${2 - n}`, 0, 1),
  'fair-order-starts-waiting': seeing((n) => `an application that the AM limit holds gets ${n} GB`, 4, 0),
  'waiting-user-starves': seeing((n) => `of 8 GB set free, the first user gets ${8 - n} and the second ${n}`, 0, 1),
  'weight-of-another': seeing((n) => `a user of weight 1 has ${n} of 3 masters placed`, 1, 3),
  'dominant-blocks-node': seeing((n) => `another queue holds ${n} of the 8 GB that it wants and is guaranteed`, 7, 8),
  'empty-parent-stops-preemption': {
    ...seeing((n) => `a queue below its guarantee gets ${n} of 2 GB back`, 0, 2),
    fixedIn: '3.5.0',
  },
  'move-stops-application': seeing((n) => `a RUNNING application gets ${n} of 1 GB in an idle cluster`, 0, 1),
  'blacklist-keeps-reservation': seeing((n) => `with a node of 8 GB empty, another user gets ${n} of 4 GB`, 0, 4),
  'reservation-keeps-old-size': seeing((n) => `an ask for 6 GB is granted [${n} GB]`, 4, 6),
  'strict-rack-waits': seeing((n) => `an ask for an idle rack gets ${n} of 1 GB`, 0, 1),
  'retried-master-shrinks': seeing((n) => `a master of 4 GB is retried in ${n} GB`, 2, 4),
  'space-given-twice': seeing((n) => `a node of 4 GB that reports 4 GB running is given ${n} GB more`, 4, 0),
  'surplus-containers': seeing((n) => `3 requests get ${n} containers`, 6, 3),
};

const here = fileURLToPath(new URL('.', import.meta.url));
const classOf = (name) => name.replace(/(?:^|-)(.)/g, (_, letter) => letter.toUpperCase());

/** Runs `use` with a function that runs one bug and then its control, each on a new ResourceManager. */
export function withReproductions(use) {
  const sources = readdirSync(here, { recursive: true }).filter((file) => file.endsWith('.java'));
  const reproduceWith = (play) => async (name) => {
    const { seen: harm, settings, version } = await play({ bug: classOf(name), triggered: true });
    const { seen: control } = await play({ bug: classOf(name), triggered: false });
    return { harm, control, settings, version };
  };
  return withHadoop(
    (play) => use(reproduceWith(play)),
    'Reproduce',
    sources.sort().map((file) => join(here, file)),
  );
}
