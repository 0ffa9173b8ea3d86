import type { Usage } from '../text/analyser.js';
import { excerpt } from './excerpt.js';
import { type Content, type Html, html } from './html.js';

/** A row's first cell names it. On a narrow screen the table scrolls, and the page does not. */
export function table(header: readonly Content[], rows: readonly (readonly Content[])[]): Html {
  const row = ([name, ...cells]: readonly Content[]): Html =>
    html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`;
  return html`<div class="scroll"><table>
<thead><tr>${header.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
<tbody>${rows.map(row)}</tbody></table></div>`;
}

export function note(content: Content): Html {
  return html`<p class="note">${content}</p>`;
}

export function warning(content: Content): Html {
  return html`<div class="warning">${content}</div>`;
}

/** It repeats a figure that stands beside it, so a screen reader skips it. */
export function bar(share: number): Html {
  return html`<meter value="${share}" aria-hidden="true"></meter>`;
}

export function listOfUses<T extends Usage>(
  uses: readonly T[],
  remarkOn?: (use: T) => Content,
): Html {
  const item = (use: T): Html =>
    html`<li>${excerpt(use)} ${remarkOn && html`<span class="note">${remarkOn(use)}</span>`}</li>\n`;
  return html`<ul class="uses">${uses.map(item)}</ul>`;
}

export function separated(items: readonly Content[], separator: Content = ', '): Content {
  return items.map((item, i) => [i > 0 && separator, item]);
}
