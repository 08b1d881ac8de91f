import { plainText } from './terminal.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 50;
const ERASE_LINE = '\r\x1b[2K';

/** A status line on stderr. It is drawn only on a terminal. */
export class Progress {
  #line = '';
  #drawnAt = 0;

  /** `fraction`, from 0 to 1, adds a bar. Calls in quick succession are drawn once. */
  show(text: string, fraction?: number): void {
    if (!process.stderr.isTTY) return;
    const filled = Math.round(Math.min(1, fraction ?? 0) * BAR_WIDTH);
    const bar = fraction === undefined ? '' : `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} `;
    this.#line = `${bar}${plainText(text).replace(/\s+/g, ' ')}`.slice(0, (process.stderr.columns || 80) - 1);
    if (Date.now() - this.#drawnAt >= REDRAW_MS) this.#draw();
  }

  /** Lets `print` write whole lines above the status line. */
  above(print: () => void): void {
    if (this.#line) process.stderr.write(ERASE_LINE);
    print();
    if (this.#line) this.#draw();
  }

  clear(): void {
    if (this.#line) process.stderr.write(ERASE_LINE);
    this.#line = '';
  }

  #draw(): void {
    this.#drawnAt = Date.now();
    process.stderr.write(ERASE_LINE + this.#line);
  }
}
