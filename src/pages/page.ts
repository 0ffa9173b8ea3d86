import type { Usage } from '../text/analyser.js';
import { type Content, type Html, html } from './html.js';

const STYLE = html`<style>
  :root { color-scheme: light dark; --line: #8884; --soft: #8881; --good: #2f7fc1; --bad: #d9622b; }
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
  h2 { margin-top: 3rem; border-bottom: 1px solid var(--line); }
  h3 { margin: 1.5rem 0 0.3rem; font-size: 1rem; }
  table { border-collapse: collapse; margin: 0.5rem 0; }
  th, td { padding: 0.25rem 0.8rem 0.25rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line); overflow-wrap: break-word; }
  td { font-variant-numeric: tabular-nums; }
  mark { background: #f5c84c80; color: inherit; font-weight: 600; }
  ul { margin: 0.3rem 0; padding-left: 1.2rem; }
  .note { opacity: 0.7; }
  .warning { border-left: 4px solid var(--bad); background: var(--soft); padding: 0.4rem 0.8rem; }
  .flag { color: var(--bad); font-weight: 600; }
  .plots { display: flex; flex-wrap: wrap; gap: 0 2rem; }
  figure { margin: 0.5rem 0; }
  svg text { font-size: 11px; fill: currentColor; }
</style>`;

/** A whole page that needs no other file, and that may run no script. */
export function page(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="polyseme">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
${STYLE}
<h1>${title}</h1>
${body}
</html>
`.markup;
}

export function table(header: readonly Content[], rows: readonly (readonly Content[])[]): Html {
  return html`<table>
<tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr>
${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</table>`;
}

export function percent(share: number | undefined): string {
  return share === undefined ? '–' : `${(100 * share).toFixed(0)}%`;
}

const CONTEXT_CHARS = 110;

export function highlighted({ text, start, end }: Usage): Html {
  const before =
    start > CONTEXT_CHARS ? `…${text.slice(start - CONTEXT_CHARS, start)}` : text.slice(0, start);
  const after =
    text.length > end + CONTEXT_CHARS
      ? `${text.slice(end, end + CONTEXT_CHARS)}…`
      : text.slice(end);
  return html`${before}<mark>${text.slice(start, end)}</mark>${after}`;
}
