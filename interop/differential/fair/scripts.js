// Scripts for the Fair Scheduler: the same moves, with its own queue names and its own refresh.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diceFor } from '../dice.js';
import { Author, Recording, write } from '../scripts.js';
import { FAIR, randomAllocations, randomSite } from './configurations.js';

class FairAuthor extends Author {
  constructor(dice, recording, allocations, save) {
    super(dice, recording);
    Object.assign(this, { allocations, save });
  }

  someQueue() {
    const path = this.dice.pick(this.leaves)?.path ?? 'root.made';
    return this.dice.pick([path, path, path, path.slice('root.'.length), 'users.made', 'root.new.made']);
  }

  /** Which of an ask's rows Hadoop preempts for goes by a hash table's order, so with preemption an ask has one. */
  kindOfAsk() {
    return this.config.preemption.enabled ? 'any' : super.kindOfAsk();
  }

  refreshed() {
    const weight = this.dice.pick([0.5, 4]);
    const changed = this.allocations
      .replace(/<weight>[^<]*/, `<weight>${weight}`)
      .replace('<maxRunningApps>1', '<maxRunningApps>2');
    return { ...this.recording.properties, [`${FAIR}allocation.file`]: this.save(changed) };
  }
}

export const hasGpus = (seed) => seed % 8 === 0;

/** The script's allocation files go in `directory`. With `given`, it runs on that file and not on a random one. */
export async function recordFair(seed, directory, given) {
  const dice = diceFor(`fair ${seed}`);
  let files = 0;
  function save(text) {
    const file = join(directory, `allocations-${files++}.xml`);
    writeFileSync(file, text);
    return file;
  }
  const allocations = given ?? randomAllocations(dice);
  const recording = await Recording.of({
    ...randomSite(dice, hasGpus(seed)),
    [`${FAIR}allocation.file`]: save(allocations),
  });
  return Object.assign(await write(new FairAuthor(dice, recording, allocations, save)), { allocations });
}
