import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compileJava } from '../peers/index.js';
import { here } from '../up/cluster.js';

/** The classes of java/, compiled without the wait for Maven. */
export function compileDropIn() {
  const sources = here('../../java/src/main/java/org/apache/hadoop/yarn/server');
  return compileJava(readdirSync(sources).map((name) => join(sources, name)));
}
