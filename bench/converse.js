import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** A child that answers in lines, and ends when its input does. */
export function converse(child) {
  const closed = once(child, 'close');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    child,
    async hear() {
      const { value, done } = await lines.next();
      if (done) throw new Error(`${child.spawnfile} ended early.`);
      return value;
    },
    async stop() {
      child.stdin.end();
      const [code] = await closed;
      if (code !== 0) throw new Error(`${child.spawnfile} ended with ${code}.`);
    },
  };
}
