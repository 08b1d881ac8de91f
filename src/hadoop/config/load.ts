import { counted } from '../../records/counted.ts';
import { InputError } from '../../records/errors.ts';
import { describeFinding, type Finding } from '../../records/finding.ts';
import { type Conf, NamedSources, type ReadOptions, readConfiguration } from './read.ts';

export { readProperties } from './read.ts';
export { configurationXml } from './write-xml.ts';

const MAX_LISTED = 10;

export interface LoadOptions extends ReadOptions {
  /** Keys that the caller acts on itself, and that are therefore honoured. */
  readonly honours?: (key: string) => boolean;
}

function firstOf(findings: readonly Finding[], noun: string): string[] {
  const lines = findings.slice(0, MAX_LISTED).map(describeFinding);
  const more = findings.length - lines.length;
  return more > 0 ? [...lines, `\`yarnlet check\` lists ${counted(more, `more ${noun}`)}`] : lines;
}

/** One line for each reason, however many keys share it. */
export function describeNotHonoured(findings: readonly Finding[]): string[] {
  const keysOf = (reason: string) => findings.filter(({ message }) => message === reason).map(({ key }) => key);
  const reasons = new Set(findings.map(({ message }) => message));
  return Array.from(reasons, (reason) => `not honoured (${reason}): ${keysOf(reason).join(', ')}`);
}

/** Reads a configuration as Hadoop does. An error in a key that yarnlet reads is an `InputError`. */
export async function loadConfiguration(source: Conf | NamedSources, { honours, ...options }: LoadOptions = {}) {
  const { cluster, properties, notHonoured, sources } = await readConfiguration(source, options);
  if (properties.errors.length > 0) throw new InputError(firstOf(properties.errors, 'error').join('\n'));
  const lacking = describeNotHonoured(notHonoured.filter(({ key }) => !honours?.(key)));
  const leftOut = sources.leftOut?.length
    ? [
        `${source instanceof NamedSources ? source.name : source} is read alone; give its directory to add ${sources.leftOut.join(', ')}`,
      ]
    : [];
  return {
    cluster,
    /** Lines to print at start: every key that is not honoured, and the first of `check`'s warnings. */
    warnings: [
      ...leftOut,
      ...(sources.lacks ?? []).map(describeFinding),
      ...lacking,
      ...firstOf(properties.warnings, 'warning'),
    ],
    /** Only the keys that the user set, under their current names and with their variables expanded. */
    properties: properties.resolved(),
  };
}
