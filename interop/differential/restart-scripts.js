// Scripts in which the ResourceManager restarts, and the nodes and ApplicationMasters come back in any order.
import { applicationOfContainer, attemptId } from '../../dist/records/ids.js';
import { randomProperties } from './configurations.js';
import { diceFor } from './dice.js';
import { Author, MOVES, Recording, rackOf, STEPS } from './scripts.js';

class RestartingAuthor extends Author {
  /** What a node says as it registers again. Some containers have started since its last heartbeat, and some ended. */
  report(node) {
    const { dice, recording } = this;
    const { running, stopping } = this.nodes.get(node);
    const { apps } = recording.seen.at(-1);
    const { containers } = recording.ours.scheduler.node(node);
    for (const { id, resource, state, master, priority, allocationRequestId } of containers) {
      // We start again a master that its node never had, where Hadoop waits for it to expire.
      if (running.has(id) || (state === 'ACQUIRED' && (master || dice.chance(0.5))))
        running.set(id, { id, resource, priority, allocationRequestId });
    }
    // We count the space of a container that nobody holds until it has stopped, and Hadoop does not.
    const isHeld = (id) =>
      containers.some((each) => each.id === id) && apps[applicationOfContainer(id)].state !== 'FINISHED';
    const completed = [...running.values()]
      .filter(({ id }) => !isHeld(id) || dice.chance(0.1))
      .map((container) => ({ ...container, exitStatus: dice.pick([0, 0, 1]), diagnostics: '' }));
    for (const { id } of completed) running.delete(id);
    stopping.clear();
    return {
      op: 'addNode',
      node,
      rack: rackOf(node),
      ...this.hardware.get(node),
      running: [...running.values()],
      completed,
    };
  }

  async returnMaster(app, attempt) {
    const isCurrent = () => {
      const { attempt: number } = this.recording.seen.at(-1).apps[app];
      return number && attemptId(app, number) === attempt;
    };
    if (!isCurrent()) return;
    // The first call is refused.
    await this.play({ op: 'allocate', attempt, asks: [], releases: [] });
    await this.play({ op: 'register', attempt });
    await this.play({ op: 'allocate', attempt, asks: [], releases: [] });
    this.registered.add(attempt);
  }

  async restart() {
    const { dice, recording } = this;
    const nodes = [...this.nodes.keys()].map((node) => this.report(node));
    const masters = Object.entries(recording.seen.at(-1).apps)
      .filter(([app, { state, attempt }]) => state === 'RUNNING' && this.registered.has(attemptId(app, attempt)))
      .map(([app, { attempt }]) => [app, attemptId(app, attempt)]);
    const refresh = recording.steps.findLast(
      ({ op }, index) => op === 'refresh' && recording.seen[index].reply === 'done',
    );
    this.registered.clear();
    await this.play({ op: 'restart', properties: (refresh ?? recording).properties });
    const returns = [
      ...nodes.map((step) => () => this.play(step)),
      ...masters.map((each) => () => this.returnMaster(...each)),
    ];
    while (returns.length > 0) await returns.splice(dice.between(0, returns.length - 1), 1)[0]();
    await this.play({ op: 'endRecovery' });
  }
}

/** Each has two restarts. */
export async function recordRestarts(seed) {
  const dice = diceFor(seed);
  const recording = await Recording.of(randomProperties(dice), { restarts: true });
  const author = new RestartingAuthor(dice, recording);
  const playUntil = async (length) => {
    while (recording.steps.length < length) await author[dice.pick(MOVES)]();
  };
  for (let nodes = dice.between(2, 5); nodes > 0; nodes--) await author.addNode();
  for (let apps = 0; apps < 3; apps++) await author.submit();
  for (const [earliest, latest] of [
    [10, 70],
    [80, 120],
  ]) {
    await playUntil(dice.between(earliest, latest));
    await author.restart();
  }
  await playUntil(STEPS + 20);
  return recording;
}
