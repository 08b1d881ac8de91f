import { homedir, tmpdir, userInfo } from 'node:os';
import { DEFAULT_CLUSTER_CONFIG } from '../../records/cluster-config.ts';

/** Hadoop gives up after this many. */
const MAX_SUBSTITUTIONS = 20;
const VARIABLE = /\$\{([^}$ ]+)\}/;

const { minimumAllocation, maximumAllocation } = DEFAULT_CLUSTER_CONFIG.scheduler;

/** The JVM's system properties, which come before the files. */
const SYSTEM_PROPERTIES = new Map([
  ['user.name', () => process.env.USER ?? userInfo().username],
  ['user.home', homedir],
  ['user.dir', () => process.cwd()],
  ['java.io.tmpdir', tmpdir],
]);

/** Those of Hadoop's own defaults that people refer to. */
const DEFAULTS = new Map([
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is Hadoop's variable, not JavaScript's
  ['hadoop.tmp.dir', '/tmp/hadoop-${user.name}'],
  ['yarn.resourcemanager.hostname', '0.0.0.0'],
  ['yarn.nodemanager.hostname', '0.0.0.0'],
  ['yarn.nodemanager.resource.memory-mb', '-1'],
  ['yarn.nodemanager.resource.cpu-vcores', '-1'],
  ['yarn.scheduler.minimum-allocation-mb', `${minimumAllocation.memory}`],
  ['yarn.scheduler.minimum-allocation-vcores', `${minimumAllocation.vcores}`],
  ['yarn.scheduler.maximum-allocation-mb', `${maximumAllocation.memory}`],
  ['yarn.scheduler.maximum-allocation-vcores', `${maximumAllocation.vcores}`],
]);

/** `env.NAME`; `env.NAME-fallback` if it is unset; `env.NAME:-fallback` if it is unset or empty. */
function fromEnvironment(variable: string): string | undefined {
  const [, name, operator, fallback] = /^env\.(.+?)(?:(:?-)(.*))?$/s.exec(variable) ?? [];
  if (name === undefined) return undefined;
  const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
  return operator === ':-' ? value || fallback : (value ?? fallback);
}

export interface Expansion {
  readonly text: string;
  /** Hadoop stops at a variable that nothing defines, and leaves it in the text. */
  readonly unbound?: string;
  readonly failure?: string;
}

/** Replaces each `${name}`, leftmost and innermost first. It fails rather than grow past `maxLength`. */
export function expandVariables(
  raw: string,
  lookUp: (key: string) => string | undefined,
  maxLength: number,
): Expansion {
  const used: string[] = [];
  let text = raw;
  while (used.length < MAX_SUBSTITUTIONS) {
    const match = VARIABLE.exec(text);
    if (!match) return { text };
    const [reference, name = ''] = match;
    const value = fromEnvironment(name) ?? SYSTEM_PROPERTIES.get(name)?.() ?? lookUp(name) ?? DEFAULTS.get(name);
    if (value === undefined) return { text, unbound: reference };
    if (text.length + value.length > maxLength) return { text: raw, failure: 'its variables expand to too much text' };
    used.push(reference);
    text = text.slice(0, match.index) + value + text.slice(match.index + reference.length);
  }
  const next = VARIABLE.exec(text)?.[0] ?? '';
  const start = used.lastIndexOf(next);
  if (start < 0)
    return { text: raw, failure: `it takes ${MAX_SUBSTITUTIONS} or more substitutions, which is Hadoop's limit` };
  return { text: raw, failure: `its variables form a cycle: ${[...used.slice(start), next].join(' -> ')}` };
}
