import { createHash } from 'node:crypto';
import { type Content, html, verbatim } from './html.js';
import { STYLE } from './style.js';

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="5.5" cy="8" r="5" fill="#3b78e0"/><circle cx="10.5" cy="8" r="5" fill="#f0b429" opacity=".85"/></svg>',
)}`;

export interface Page {
  title: string;
  /** What stands beside the title. */
  beside?: Content;
  body: Content;
  /** The page's own CSS and JavaScript, which never hold a user's text. */
  style: string;
  script?: string;
}

/** A whole page that needs no other file. */
export function page(parts: Page): string {
  const { title, beside, body, style, script } = parts;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="polyseme">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy(parts)}">
<title>${title}</title>
<link rel="icon" href="${ICON}">
<style>${verbatim(STYLE + style)}</style>
<header><h1>${title}</h1>${beside}</header>
<main>
${body}
</main>
${script && html`<script type="module">${verbatim(script)}</script>`}
</html>
`.markup;
}

/** Allows the page's own style and script, and lets that call its own origin. */
export function securityPolicy({ style, script }: Page): string {
  const hashOf = (code: string): string =>
    `'sha256-${createHash('sha256').update(code).digest('base64')}'`;
  return [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    'img-src data:',
    `style-src ${hashOf(STYLE + style)}`,
    ...(script
      ? [`script-src ${hashOf(script)}`, "connect-src 'self'", "require-trusted-types-for 'script'"]
      : []),
  ].join('; ');
}
