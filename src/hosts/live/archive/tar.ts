import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { Refusal, type TreeWriter } from './tree-writer.ts';

const CHUNK_BYTES = 1 << 20;

const sparse = (path: string): Refusal =>
  new Refusal(`its entry ${JSON.stringify(path)} is a sparse file; pack it without --sparse, or with --no-read-sparse`);

export async function unpackTar(path: string, tree: TreeWriter, gzipped: boolean): Promise<void> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const chunks = gzipped ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file;
  // Every listener is synchronous, so whatever one throws comes out of `write`.
  const parser = new Parser({ strict: true });
  let ended = false;
  parser.on('entry', (entry: ReadEntry) => {
    ended = false;
    unpackEntry(entry, tree);
  });
  parser.on('nullBlock', () => {
    ended = true;
  });
  parser.on('ignoredEntry', ({ path, type }: ReadEntry) => {
    if (type === 'SparseFile') throw sparse(path);
    throw new Refusal(`its entry ${JSON.stringify(path)} is of a kind that cannot be unpacked (${type})`);
  });
  parser.on('error', (failure) => {
    throw failure;
  });
  let bytes = 0;
  for await (const chunk of chunks) {
    parser.write(chunk);
    // Headers and padding can be made to inflate without end, too.
    bytes += chunk.length;
    tree.checkTotals(0, bytes / 2 - CHUNK_BYTES);
  }
  if (!ended) throw new Error('it is cut short');
}

function unpackEntry(entry: ReadEntry, tree: TreeWriter): void {
  const { path, type, linkpath = '', mode = 0, mtime, size } = entry;
  // The pax form of a sparse file looks like a plain one, with the wrong name and content.
  if (/(^|\/)GNUSparseFile\.\d+\//.test(path)) throw sparse(path);
  if (type === 'File' || type === 'OldFile' || type === 'ContiguousFile') {
    const file = tree.file(path, { mode, mtime, size });
    entry.on('end', file.end).on('data', file.write);
    return;
  }
  if (type === 'Directory' || type === 'GNUDumpDir') tree.directory(path);
  else if (type === 'SymbolicLink') tree.symlink(path, linkpath);
  else if (type === 'Link') tree.hardLink(path, linkpath);
  else throw new Refusal(`its entry ${JSON.stringify(path)} is a device or a pipe`);
  entry.resume();
}
