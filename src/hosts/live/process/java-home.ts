import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';

function search(searchPath: string): string | undefined {
  const java = searchPath
    .split(':')
    .map((directory) => `${directory}/java`)
    .find(existsSync);
  if (java === undefined) return undefined;
  // On macOS this one only forwards to whichever JDK the system prefers.
  if (process.platform === 'darwin' && java === '/usr/bin/java') {
    return spawnSync('/usr/libexec/java_home', { encoding: 'utf8' }).stdout?.trim() || undefined;
  }
  return dirname(dirname(realpathSync(java)));
}

let last: { readonly searchPath: string; readonly home: string } | undefined;

/** Where the `java` on a search path is installed. Hadoop's clients run `$JAVA_HOME/bin/java`, and do not set it. */
export function findJavaHome(searchPath = ''): string | undefined {
  // Every container asks, and on macOS a search takes a process.
  if (last?.searchPath === searchPath && existsSync(last.home)) return last.home;
  const home = search(searchPath);
  last = home === undefined ? undefined : { searchPath, home };
  return home;
}
