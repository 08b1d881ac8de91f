import type { Call, Workload } from './workload.ts';

const WIDTH = 120;

const isCall = (value: object): value is Call => 'call' in value && 'args' in value;

const isBare = (value: unknown): boolean => JSON.stringify(value) === '{}';

function sourceOf(value: unknown, called: Set<string>, indent = ''): string {
  if (typeof value === 'string') return `'${JSON.stringify(value).slice(1, -1).replaceAll("'", "\\'")}'`;
  if (typeof value !== 'object' || value === null) return String(value);
  const inner = `${indent}  `;
  const part = (each: unknown) => sourceOf(each, called, inner);
  const list = (open: string, parts: string[], close: string): string => {
    const line = `${open}${parts.join(', ')}${close}`;
    if (!line.includes('\n') && inner.length + line.length < WIDTH - 20) return line;
    return `${open.trim()}\n${parts.map((each) => `${inner}${each},\n`).join('')}${indent}${close.trim()}`;
  };
  if (Array.isArray(value)) return list('[', value.map(part), ']');
  if (isCall(value)) {
    called.add(value.call);
    return list(`${value.call}(`, (isBare(value.args.at(-1)) ? value.args.slice(0, -1) : value.args).map(part), ')');
  }
  const fields = Object.entries(value).filter(([, each]) => each !== undefined);
  return list(
    '{ ',
    fields.map(([name, each]) => `${/^[a-z]\w*$/i.test(name) ? name : part(name)}: ${part(each)}`),
    ' }',
  );
}

/** A module that `yarnlet explore` takes, and whose default export `explore` takes. */
export function moduleSource(spec: Workload & { readonly name: string }, comments: readonly string[]): string {
  const called = new Set<string>();
  const source = sourceOf(spec, called);
  return [
    ...comments.map((line) => `// ${line.replace(/[\n\r\u2028\u2029]/g, ' ')}`),
    `import { ${called.size > 0 ? 'stimuli, ' : ''}workloadScenario } from 'yarnlet/testing';`,
    '',
    ...(called.size > 0 ? [`const { ${[...called].sort().join(', ')} } = stimuli;`, ''] : []),
    `export default workloadScenario(${source});`,
    '',
  ].join('\n');
}
