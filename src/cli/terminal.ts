/** Text from users and logs, with the control characters that could drive a terminal made visible. */
export const plainText = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (control) =>
    control === '\r' ? '' : `\\u{${control.charCodeAt(0).toString(16)}}`,
  );

/** A line from yarnlet itself, on stderr. */
export const say = (line: string): void => console.error(`yarnlet: ${plainText(line)}`);

/** Rows as aligned columns; the first row is the heading. */
export function table(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => plainText(String(cell).normalize()).replace(/[\n\t]+/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}

export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}
