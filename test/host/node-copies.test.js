import { expect, onTestFinished, test } from 'vitest';
import { CopyStore } from '../../src/cache/disk/copy-store.ts';
import { downloadPolicy } from '../../src/cache/download/policy.ts';
import { NodeCopies } from '../../src/hosts/live/node-copies.ts';
import { copiesIn, eventually, serve, tempDir } from './support.js';

const containerOf = (application) => ({ id: `container_1_000${application}_01_000001`, nodeId: 'node1' });

/** A node that has a copy, and a container that was stopped while that copy was being fetched again. */
async function stoppedDuringCheck() {
  const held = [];
  const { origin, requests } = await serve((_, response, number) =>
    number === 2 ? held.push(response) : response.end(`${number}`),
  );
  const dir = tempDir();
  const copies = new NodeCopies(new CopyStore(`${dir}/yarnlet-store`), undefined, downloadPolicy());
  onTestFinished(() => copies.close());
  const resource = { key: 'data', scope: { visibility: 'PUBLIC' }, source: { url: `${origin}/data`, type: 'FILE' } };
  const { path } = await copies.download({ nodeId: 'node1', resource }, new AbortController().signal);
  async function useAndStop(application) {
    const stop = new AbortController();
    copies.noteArrived('node1', `application_1_000${application}`);
    const using = copies.use({ container: containerOf(application), links: { data: path }, spec: {} }, stop.signal);
    await eventually(() => expect(held).toHaveLength(1));
    stop.abort();
    await expect(using).rejects.toThrow();
  }
  await useAndStop(1);
  return { copies, dir, path, useAndStop, answer: () => held[0].end('new'), requests };
}

test('a copy that is replaced after its last container has stopped is removed', async () => {
  const { copies, dir, path, answer } = await stoppedDuringCheck();
  answer();
  await eventually(() => expect(copiesIn(dir).filter((name) => !path.includes(name))).toHaveLength(1));
  await copies.close();
  expect(copiesIn(dir)).toHaveLength(1);
});

test('a copy that is deleted is not fetched again for a container that has stopped', async () => {
  const { copies, dir, path, useAndStop, answer, requests } = await stoppedDuringCheck();
  await useAndStop(2);
  const deleted = copies.delete(path);
  answer();
  await deleted;
  // A download that should not have begun has time to show itself.
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect([copiesIn(dir), requests.length]).toEqual([[], 2]);
});
