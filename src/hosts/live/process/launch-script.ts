/** What Hadoop gives Java 17 and later. The first option lets an older JVM pass over the rest. */
const ADD_OPENS = [
  '-XX:+IgnoreUnrecognizedVMOptions',
  '--add-opens=java.base/java.lang=ALL-UNNAMED',
  '--add-exports=java.base/sun.net.dns=ALL-UNNAMED',
  '--add-exports=java.base/sun.net.util=ALL-UNNAMED',
].join(' ');

/**
 * The bash script that starts a Hadoop client's command. Values and the command stand in double quotes and are
 * otherwise unescaped, as with a NodeManager: clients count on that, and quote for it.
 */
export function launchScript(
  commands: readonly string[],
  environment: Readonly<Record<string, string>>,
  logDir: string,
): string {
  const markers: Record<string, string> = { '<LOG_DIR>': logDir, '<CPS>': ':', '<ADD_OPENS>': ADD_OPENS, '{{': '$' };
  const expand = (text: string): string =>
    text.replace(/<LOG_DIR>|<CPS>|<ADD_OPENS>|\{\{|\}\}/g, (marker) => markers[marker] ?? '');
  const values = new Map(Object.entries(environment).map(([name, value]) => [name, expand(value)]));
  return [
    '#!/bin/bash',
    'set -o pipefail -e',
    'export JVM_PID="$$"',
    ...inOrderOfUse(values).map((name) => `export ${name}="${values.get(name)}"`),
    `exec /bin/bash -c "${expand(commands.join(' '))}"`,
    '',
  ].join('\n');
}

/** The names, each after those that its value mentions. */
function inOrderOfUse(values: ReadonlyMap<string, string>): string[] {
  const seen = new Set<string>();
  const ordered: string[] = [];
  const place = (name: string): void => {
    const value = values.get(name);
    if (value === undefined || seen.has(name)) return;
    seen.add(name);
    for (const [, mentioned = ''] of value.matchAll(/(?<!\\)\$\{?#?([A-Za-z_]\w*)/g)) place(mentioned);
    ordered.push(name);
  };
  for (const name of values.keys()) place(name);
  return ordered;
}
