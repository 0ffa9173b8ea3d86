import { groupBy, sum } from '../base/collections.js';
import { counted, figure, percent } from '../pages/figures.js';
import { type Html, html } from '../pages/html.js';
import { page } from '../pages/page.js';
import type { SenseCount } from './count-tally.js';
import { groupOf, intervalOf } from './count-text.js';

const MOST_WORDS = 50;

const STYLE = `
.shares th[scope=row] { min-width: 3.5rem; max-width: 12rem; }
.shares .gloss th { overflow-wrap: anywhere; }
.shares td { white-space: nowrap; vertical-align: middle; }
.shares tbody th { vertical-align: middle; }
.shares .plot { width: 100%; min-width: 5rem; }
.shares .gloss th { padding-top: 0.9rem; border: 0; }
.shares svg { display: block; width: 100%; height: 1.25rem; overflow: visible; }
.track { fill: var(--soft); }
.share { fill: var(--accent); opacity: 0.55; }
.interval { stroke: var(--ink); stroke-width: 2; }
@media (max-width: 40rem) { .shares td { padding-left: 0.5rem; } }
`;

function bar({ share, low, high }: SenseCount): Html {
  const across = (part: number): string => `${(100 * part).toFixed(1)}%`;
  const [from, to] = [low, high].map(across);
  return html`<svg aria-hidden="true">
<rect class="track" width="100%" height="100%"/><rect class="share" width="${across(share)}" height="100%"/>
<g class="interval"><line x1="${from}" x2="${to}" y1="50%" y2="50%"/>${[from, to].map(
    (x) => html`<line x1="${x}" x2="${x}" y1="25%" y2="75%"/>`,
  )}</g></svg>`;
}

function senseRows(rows: SenseCount[], by?: string): Html {
  const { sense, gloss } = rows[0]!;
  return html`<tbody>
<tr class="gloss"><th colspan="${by ? 5 : 4}" scope="rowgroup"><b>${sense}</b> <span class="note">${gloss}</span></th></tr>
${rows.map(
  (row) =>
    html`<tr>${by && html`<th scope="row">${groupOf(row)}</th>`}<td class="plot">${bar(row)}</td>
<td>${figure(row.count)}</td><td>${percent(row.share, 1)}</td><td>${intervalOf(row)}</td></tr>\n`,
)}</tbody>`;
}

function wordCard(rows: SenseCount[], by?: string): Html {
  const uses = sum(rows.map(({ count }) => count));
  const senses = [...groupBy(rows, ({ sense }) => sense).values()];
  return html`<section class="card">
<h2>${rows[0]!.word} <span class="note">${counted(uses, 'use')}</span></h2>
<div class="scroll"><table class="shares">
<thead><tr>${by && html`<th>${by}</th>`}<td></td><th>Count</th><th>Share</th><th>Interval</th></tr></thead>
${senses.map((ofSense) => senseRows(ofSense, by))}
</table></div></section>\n`;
}

/** A page with a bar for each sense, or for each sense in each group. */
export function countChart(rows: readonly SenseCount[], by?: string): string {
  const words = [...groupBy(rows, ({ word }) => word).values()];
  const body = html`<p>A bar is a sense's share of its word's uses. The line across it is a 95% interval, which allows
for the model's mistakes and for sampling.</p>
${words.length === 0 && html`<p class="warning">None of the words occurs in the text.</p>`}
${
  words.length > MOST_WORDS &&
  html`<p class="note">These are the ${MOST_WORDS} commonest of ${words.length} words. Name others with <code>--only</code>.</p>`
}
${words.slice(0, MOST_WORDS).map((ofWord) => wordCard(ofWord, by))}`;
  return page({ title: by ? `Senses by ${by}` : 'Senses', body, style: STYLE });
}
