// A launch spec as a NodeManager must be given it.
import type { Written } from '../../hadoop/wire/proto.ts';
import type * as wire from '../../hadoop/wire/schema/records.ts';
import type { LaunchSpec } from '../../records/launch.ts';
import { displayUrl } from '../../records/local-resource.ts';
import { InputError } from '../../runtime/errors.ts';

/**
 * Text as a bash `$'…'` word. Every byte that anything could act on is written in octal: a NodeManager replaces
 * `<LOG_DIR>` and `{{`, and then puts the text through bash once or twice.
 */
export function literal(text: string): string {
  if (text.includes('\0')) throw new InputError('An argument or a variable holds a NUL character.');
  const bytes = Buffer.from(text).toString('latin1');
  return `$'${bytes.replace(/[^\w./=:,+@ -]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}'`;
}

/** The NodeManager's script runs `bash -c "COMMAND"`. */
const execCommand = (argv: readonly string[]): string =>
  `exec -- ${argv.map(literal).join(' ').replace(/[$\\]/g, '\\$&')} 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr`;

/**
 * The script says `export NAME="VALUE"`, so a value that starts and ends with a quote stands outside those quotes. One
 * that needs none gets none, because the NodeManager reads some variables itself.
 */
function exported(name: string, value: string): string {
  const word = literal(value);
  if (/^[A-Za-z_]\w*$/.test(name)) return word === `$'${value}'` ? value : `"${word}"`;
  throw new InputError(`A NodeManager's shell cannot set a variable named ${JSON.stringify(name)}.`);
}

function urlToWire(url: string): Written<typeof wire.Url> {
  if (url.startsWith('/')) return { scheme: 'file', port: -1, path: url };
  const { protocol, hostname, port, pathname, search } = new URL(url);
  if (search) throw new InputError(`Hadoop cannot send a URL with a query, as ${displayUrl(url)} has.`);
  return {
    scheme: protocol.slice(0, -1),
    host: hostname || undefined,
    port: Number(port || -1),
    path: decodeURIComponent(pathname),
  };
}

export const resourcesToWire = (resources: NonNullable<LaunchSpec['resources']>) =>
  Object.entries(resources).map(([key, { url, type, visibility, pattern, timestamp }]) => ({
    key,
    value: { url: urlToWire(url), type, visibility, pattern, timestamp, size: -1 },
  }));

/** `tokens` are for a spec that has no credentials of its own. */
export function launchToWire(spec: LaunchSpec, tokens?: Uint8Array): Written<typeof wire.LaunchContext> {
  const { command, environment = {}, resources = {}, credentials } = spec;
  if (command.kind === 'actor') throw new InputError('An actor cannot run in a container of another cluster.');
  const isShell = command.kind === 'shell';
  return {
    commands: isShell ? command.commands : [execCommand(command.argv)],
    environment: Object.entries(environment).map(([key, value]) => ({
      key,
      value: isShell ? value : exported(key, value),
    })),
    resources: resourcesToWire(resources),
    credentials: credentials === undefined ? tokens : Buffer.from(credentials, 'base64'),
  };
}
