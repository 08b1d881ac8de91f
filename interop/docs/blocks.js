// Finds the code blocks of the manual.
import { readdirSync, readFileSync } from 'node:fs';

/** The API reference is generated, and holds only signatures. */
const isWritten = (name) => name.endsWith('.md') && !name.startsWith('api');

export const PAGES = [
  'README.md',
  ...readdirSync('docs', { recursive: true })
    .filter(isWritten)
    .map((name) => `docs/${name}`),
];

/** Languages that show output, draw a picture or go into a build file. A block in any other is run. */
const SHOWN = new Set(['', 'text', 'json', 'jsonc', 'mermaid', 'xml', 'kotlin', 'scala']);

export const runnableBlocks = (page) =>
  [...readFileSync(page, 'utf8').matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .map(([, language, code]) => ({ language, code }))
    .filter(({ language }) => !SHOWN.has(language));

/** The Spark job that the manual's commands submit. It is run by them, and not by itself. */
export const isJob = ({ code }) => code.startsWith('# job.py\n');

/** Each line is a command, which runs after the block's earlier `cd`s and functions. `# exits 1` gives its code. */
export function commandsOf(code) {
  const context = [];
  return code.match(/.+/g).flatMap((line) => {
    if (/^(cd |\w+\(\) \{)/.test(line)) return context.push(line) && [];
    const exitCode = Number(/# .*\bexits (\d+)/.exec(line)?.[1] ?? 0);
    return [{ line, script: [...context, line.replace(/ +# .*/, '')].join('\n'), exitCode }];
  });
}

/** What a program prints, by the comments on its `console.log` lines. */
export const promisedLines = (code) => [...code.matchAll(/console\.log\(.*; \/\/ (.*)/g)].map(([, text]) => text);
