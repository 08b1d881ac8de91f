import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { faults } from '../../src/faults/index.ts';
import { tempDir } from '../host/support.js';
import { expectAccessible, expectTabsAccessible } from './accessibility.js';
import { openTab, textOf, useBrowser } from './pages.js';

const { openFile } = useBrowser();

async function bug(id) {
  const file = join(tempDir(), 'bug.html');
  const { stdout } = await promisify(execFile)(process.execPath, ['dist/bin/yarnlet.js', 'bugs', id, '--html', file]);
  const page = await openFile(file, 1280);
  await page.locator('.chapter').first().waitFor();
  return { page, printed: stdout };
}

/** Only the letters and digits, so that neither wrapping nor ornament counts. */
const words = (text) =>
  text
    .toLowerCase()
    .replace(/[^a-z\d]+/g, ' ')
    .trim();

/** The terminal's text in the page's order: each left column, and then the right one. */
function unfolded(printed) {
  const columns = (block) =>
    [0, 1].map((side) =>
      block
        .split('\n')
        .map((line) => line.split('│')[side] ?? '')
        .join(' '),
    );
  return words(printed.replace(/(.*│.*\n)+/g, (block) => columns(block).join(' ')));
}

const stepOn = async (button) => Number(/\d+/.exec(await button.innerText()));

test.each(Object.keys(faults).filter((id) => faults[id].scenario))(
  '%s: the page tells what the terminal does, and parts by the violation',
  async (id) => {
    const { page, printed } = await bug(id);
    const chapters = await page.locator('.chapter').allInnerTexts();
    expect(unfolded(printed)).toContain(words(chapters.join(' ')));
    await expectAccessible(page);

    const partings = [...printed.matchAll(/The runs part at step (\d+)/g)].map(([, step]) => Number(step));
    const violations = [...printed.matchAll(/✗ Step (\d+)/g)].map(([, step]) => Number(step));
    expect([partings.length, violations.length]).toEqual([chapters.length, chapters.length]);
    await openTab(page, 'Sequence');
    for (const [index, partAt] of partings.entries()) {
      if (index > 0) await page.locator('.chapters button').nth(index).click();
      await textOf(page.locator('.run').first().locator('.step.current')).toMatch(
        RegExp(`^${violations[index]} .*violation`),
      );
      const parting = page.getByRole('button', { name: 'The runs part at' });
      const brokenAt = await stepOn(page.getByRole('button', { name: 'Broken at' }));
      expect([await stepOn(parting), brokenAt]).toEqual([partAt, violations[index]]);
      expect(partAt).toBeLessThanOrEqual(brokenAt);
      await parting.click();
      await textOf(page.locator('.step.parting.current .number')).toBe(`${partAt} ${partAt}`);
    }
  },
);

test('YARN-539 is one story, whose late release is marked in every view', async () => {
  const { page } = await bug('YARN-539');
  await textOf(page.locator('.chapter h2')).toBe('1. The leak 2. The late release 3. The real fix');
  await textOf(page.locator('.side.sound .ending').last()).toContain('ends LOCALIZED, with no holders');
  const late = page.locator('.told', { hasText: 'late release' });
  await textOf(late.locator('.differs')).toMatch(/now has no holders .* ignores it, and keeps 1 holder/);
  await late.first().click();
  await textOf(page.getByRole('alert')).toContain('held-files-stay');
  await textOf(page.locator('.present')).toMatch(/RELEASE.*container 1.1.2 to tracker.*late release/);
  await openTab(page, 'Sequence');
  await textOf(page.locator('.step.current .flag')).toBe('late release late release');
  await openTab(page, 'Cache');
  await textOf(page.locator('.run').first()).not.toContain('container 1.1.3');
  await textOf(page.locator('.run').last()).toContain('container 1.1.3');
  await expectTabsAccessible(page);
});

test("YARN-539's header says that the entry was never told, and no arrow tells it", async () => {
  const { page } = await bug('YARN-539');
  await textOf(page.locator('.facts').first()).toContain('never to their cache entry');
  await openTab(page, 'Sequence');
  await page.getByRole('searchbox').or(page.getByRole('combobox')).fill('job.jar');
  const told = page.locator('.step', { hasText: '↳' }).filter({ hasText: 'LOCALIZATION_FAILED' });
  await textOf(page.locator('.run').last().locator(told)).toContain('FAILED');
  expect(await page.locator('.run').first().locator(told).count()).toBe(0);
});

test('YARN-5767 marks the files that each run evicts', async () => {
  const { page } = await bug('YARN-5767');
  await textOf(page.locator('.side.broken .marked')).toBe('evicted public-1.jar is deleted from the disk.');
  await openTab(page, 'Cache');
  await textOf(page.locator('.run').first().locator('.evicted')).toMatch(
    /^evicted public-1.jar \(60 MB\) at step \d+$/,
  );
  await textOf(page.locator('.run').last().locator('.evicted')).toMatch(/private.csv.*public-1.jar/);
  await expectAccessible(page);
});

test("YARN-9432's stale reservation is in sight without scrolling", async () => {
  const { page } = await bug('YARN-9432');
  await page.setViewportSize({ width: 1280, height: 720 });
  await openTab(page, 'Cluster');
  const stale = page.locator('.note', { hasText: 'Stale reservation' });
  await textOf(stale).toBe('Stale reservation: 6 GB on node1 for container 1.1.2, whose application asks for nothing.');
  const [note, view] = [await stale.boundingBox(), await page.locator('main').boundingBox()];
  expect(note.y + note.height).toBeLessThan(view.y + view.height);
  await expectAccessible(page);
});
