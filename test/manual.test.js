import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => readFileSync(join(root, path), 'utf8');
const prose = (page) => read(page).replace(/^```.*?^```/gms, '');

const MANUAL = readdirSync(join(root, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md') && !name.startsWith('api'))
  .map((name) => `docs/${name}`);

/** As GitHub makes them. */
const anchorsOf = (page) =>
  Array.from(prose(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  Array.from(prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

test('every link of the manual leads to a file, and to a heading in it', () => {
  const links = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', 'docs/api/README.md', ...MANUAL].flatMap(linksOf);
  const works = ({ target, anchor }) =>
    existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor));
  expect(links.filter((link) => !works(link))).toEqual([]);
});

test('the manual shows the program of the late release as it is', () => {
  expect(read('docs/bugs/yarn-539.md')).toContain(read('examples/late-release/race.js'));
});
