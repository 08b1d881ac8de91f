import { mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { posix } from 'node:path';
import { namesIn, onDisk } from '../../../cache/disk/names.ts';
import { InputError } from '../../../runtime/errors.ts';

/** Refuses link names that would leave the working directory, or that cannot stand together in it. */
export function checkLinkNames(names: Iterable<string>): void {
  const taken = new Set<string>();
  for (const name of names) {
    const normal = posix.normalize(name).replace(/\/$/, '');
    if (name.startsWith('/') || name.split('/').includes('..')) {
      throw new InputError(`The link name ${JSON.stringify(name)} escapes the container's working directory.`);
    }
    if (normal === '.' || name.includes('\0')) throw new InputError(`${JSON.stringify(name)} cannot name a link.`);
    if (taken.has(normal)) throw new InputError(`Two resources have the link name ${JSON.stringify(normal)}.`);
    taken.add(normal);
  }
  for (const name of taken) {
    for (let above = posix.dirname(name); above !== '.'; above = posix.dirname(above)) {
      // It would be made through the other link, inside a cached copy.
      if (taken.has(above))
        throw new InputError(`The link ${JSON.stringify(name)} lies inside the link ${JSON.stringify(above)}.`);
    }
  }
}

/**
 * Links each cached path into a working directory. With `wildcards`, a link named `*` stands for a directory's entries.
 * With `replace`, the directory may hold an earlier run's links.
 */
export function makeLinks(
  workDir: string,
  paths: Readonly<Record<string, string>>,
  wildcards: boolean,
  replace = false,
): void {
  const links = Object.entries(paths).flatMap(([name, path]): [string, string][] =>
    wildcards && posix.basename(name) === '*'
      ? namesIn(path).map((entry) => [entry, `${path}/${entry}`])
      : [[name, path]],
  );
  const byName = new Map<string, string>();
  for (const [name, path] of links) {
    const earlier = byName.get(name);
    // Hadoop runs `ln -sf`, which replaces an earlier link of the same name unless that leads to a directory.
    if (earlier === undefined || !statSync(onDisk(earlier)).isDirectory()) byName.set(name, path);
  }
  checkLinkNames(byName.keys());
  for (const [name, path] of byName) {
    const link = posix.resolve(workDir, name);
    if (name.includes('/')) mkdirSync(posix.dirname(link), { recursive: true });
    if (replace) rmSync(onDisk(link), { force: true, recursive: true });
    symlinkSync(onDisk(path), onDisk(link));
  }
}
