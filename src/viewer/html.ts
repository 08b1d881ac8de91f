import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';

export interface Page {
  readonly title: string;
  readonly style: string;
  /** Markup, which is not escaped. */
  readonly body: string;
  readonly script: string;
  /** What the page may load, as Content-Security-Policy directives. All else is barred. */
  readonly allowed: readonly string[];
}

/** A page in one piece, in which no script but its own can run. */
export function htmlPage({ title, style, body, script, allowed }: Page): string {
  const hash = createHash('sha256').update(script).digest('base64');
  const own = ["default-src 'none'", `script-src 'sha256-${hash}'`, "style-src 'unsafe-inline'", 'img-src data:'];
  // The bundles must be ASCII, and a tagged template's own text cannot be escaped for them.
  const heading = `${title} · yarnlet`;
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${[...own, ...allowed].join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${heading}</title>
<style>${raw(style)}</style>
</head>
<body>
${raw(body)}
<script>${raw(script)}</script>
</body>
</html>
`);
}
