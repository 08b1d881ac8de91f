import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { Refusal, type TreeWriter } from './tree-writer.ts';

const CHUNK_BYTES = 1 << 20;

export async function unpackTar(path: string, tree: TreeWriter, gzipped: boolean): Promise<void> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const chunks = gzipped ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file;
  // Every listener is synchronous, so whatever one throws comes out of `write`.
  const parser = new Parser({ strict: true, onReadEntry: (entry) => unpackEntry(entry, tree) });
  let ended = false;
  parser.on('nullBlock', () => {
    ended = true;
  });
  parser.on('ignoredEntry', ({ path, type }: ReadEntry) => {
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
  parser.end();
}

function unpackEntry(entry: ReadEntry, tree: TreeWriter): void {
  const { path, type, linkpath = '', mode = 0, mtime, size } = entry;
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
