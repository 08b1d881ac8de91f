import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** The CHROMIUM variable, or else `chromium` on the PATH. */
export const chromiumPath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((directory) => join(directory, 'chromium'))
    .find(existsSync);

export function launchChromium() {
  if (!chromiumPath) throw new Error('Install Chromium, or set CHROMIUM to the path of a browser like it.');
  return chromium.launch({ executablePath: chromiumPath, args: QUIET });
}
