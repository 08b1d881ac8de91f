// The thread that `buildTree` starts. It may block as it likes.
import { createReadStream, statSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { codeOf, reasonOf } from '../disk/files.ts';
import { visitTree } from '../disk/tree.ts';
import { SOURCE_WALK } from '../download/source.ts';
import type { TreeOrder, TreeResult } from './build-tree.ts';
import { Refusal, TreeWriter } from './tree-writer.ts';

async function copyFile(path: string, name: string, tree: TreeWriter): Promise<void> {
  const { mode, mtime, size } = statSync(path);
  const file = tree.file(name, { mode, mtime, size });
  for await (const chunk of createReadStream(path, { highWaterMark: Math.min(size + 1, 1 << 20) })) file.write(chunk);
  file.end();
}

async function build({ format, from, to, keep, limits, stopped }: TreeOrder): Promise<number> {
  const tree = new TreeWriter(to, limits, format === 'directory' ? undefined : statSync(from).size, stopped);
  if (format === 'directory') {
    await visitTree(
      from,
      async (path, stats) => {
        const name = `.${path.slice(from.length)}`;
        if (stats.isDirectory()) tree.directory(name);
        else if (stats.isFile()) await copyFile(path, name, tree);
      },
      SOURCE_WALK,
    );
  } else if (format === 'zip') {
    const { unpackZip } = await import('./zip.ts');
    await unpackZip(from, tree, keep?.pattern === undefined ? undefined : new RegExp(`^(?:${keep.pattern})$`));
    if (keep) await copyFile(from, keep.name, tree);
  } else {
    const { unpackTar } = await import('./tar.ts');
    await unpackTar(from, tree, format === 'tar.gz');
  }
  return tree.seal();
}

const job: TreeOrder = workerData;
const result: TreeResult = await build(job).then(
  (size) => ({ size }),
  (failure) => {
    const isOurs = failure instanceof Refusal || failure instanceof SyntaxError || 'syscall' in failure;
    const reason = isOurs ? reasonOf(failure) : `it is a corrupt ${job.format} archive: ${failure.message}`;
    return { reason: reason.replace(/\.$/, ''), code: 'syscall' in failure ? codeOf(failure) : undefined };
  },
);
parentPort?.postMessage(result);
