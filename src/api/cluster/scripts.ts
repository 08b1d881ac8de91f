import { statSync } from 'node:fs';
import { isAbsolute, normalize } from 'node:path';
import { checkSource } from '../../hosts/live/download/source.ts';
import { type FileOption, fileOption, linkName, type Task } from './task.ts';

const SCRIPT = /\.(py|[cm]?[jt]s|sh|bash|rb|pl|r|php|lua|jl|awk|jar|java)$/i;

function nameOf(option: FileOption): string {
  const { source, name } = fileOption(option);
  checkSource(source, 'FILE', true);
  return normalize(name ?? linkName(source));
}

/**
 * A container runs in a directory of its own, where `python count.py` would find no count.py. These are the files
 * under the current directory that a command names as its program or its script, and that it does not bring already.
 * Other arguments are left alone: one that names an existing file may well be the command's output.
 */
export function scriptsOf({ command, files = [], archives = [] }: Task): FileOption[] {
  const brought = [...files, ...archives].map(nameOf);
  const script = command.slice(1).find((word) => SCRIPT.test(word));
  const program = command[0]?.includes('/') ? command[0] : undefined;
  return [...new Set([program, script].flatMap((word) => (word === undefined ? [] : normalize(word))))]
    .filter((path) => !isAbsolute(path) && !path.startsWith('../'))
    .filter((path) => !brought.some((name) => path === name || path.startsWith(`${name}/`)))
    .filter(isFile)
    .map((path) => ({ source: path, name: path }));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // Any word may end like a script's name, a whole shell program included.
    return false;
  }
}
