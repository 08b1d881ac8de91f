// Draws scripts for eager placement. After each step Hadoop's nodes beat until it has come to rest, and ours do not.
// The two choose nodes differently, so the totals must not depend on that choice: a script has either many nodes and
// one size of container, or any sizes and one node to a label. No ask names a place.
import { MULTI_NODE, PREFIX, randomProperties } from './configurations.js';
import { diceFor } from './dice.js';
import { Author, Recording } from './scripts.js';

const STEPS = 60;

class EagerAuthor extends Author {
  hasOneSize = this.dice.chance(0.5);
  labels = new Map();

  size(most) {
    return this.hasOneSize ? { memory: this.config.minimumAllocation.memory, vcores: 1 } : super.size(most);
  }

  async addNode() {
    if (this.hasOneSize) return super.addNode();
    const label = ['', ...this.recording.labels][this.nodes.size];
    if (label === undefined) return;
    const node = `n${this.nodes.size + 1}`;
    const gpus = this.config.resourceTypes.length > 0 && { custom: { gpu: 4 } };
    const capacity = { memory: this.dice.pick([16, 24, 32]) * 1024, vcores: this.dice.pick([16, 32]), ...gpus };
    this.nodes.set(node, { running: new Map(), stopping: new Set() });
    await this.play({ op: 'addNode', node, rack: '/r1', capacity, label });
  }

  /** With many nodes, a container is on another one on each side, so it can end only by a release. */
  heartbeat = () => (this.hasOneSize ? this.poll() : super.heartbeat());

  /** An attempt keeps to one label, or its containers' ids would depend on which label's nodes beat first. */
  rows(attempt, queue) {
    const row = super.rows(attempt, queue).at(-1);
    if (!this.labels.has(attempt)) this.labels.set(attempt, row.label);
    return [{ ...row, label: this.labels.get(attempt), relaxLocality: true }];
  }

  play = ({ blacklist, ...step }) => this.recording.play(step);
}

const WEIGHTS = { allocate: 12, poll: 5, heartbeat: 8, submit: 5, preempt: 3, administer: 3, addNode: 1 };
const MOVES = Object.entries(WEIGHTS).flatMap(([move, weight]) => Array(weight).fill(move));

export async function recordEager(seed) {
  const dice = diceFor(`eager ${seed}`);
  const properties = Object.entries(randomProperties(dice)).filter(([key]) => !(key in MULTI_NODE));
  // Hadoop is adjusted between heartbeats, so each must place one container, whatever the seed drew.
  properties.push([`${PREFIX}per-node-heartbeat.maximum-offswitch-assignments`, '1']);
  const recording = await Recording.of(Object.fromEntries(properties), { eager: true });
  const author = new EagerAuthor(dice, recording);
  for (let nodes = dice.between(2, 4); nodes > 0; nodes--) await author.addNode();
  while (recording.steps.length < STEPS) await author[dice.pick(MOVES)]();
  return recording;
}
