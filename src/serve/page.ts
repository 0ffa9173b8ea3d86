import { shippedModelPath } from '../base/paths.js';
import { html } from '../pages/html.js';
import type { Page } from '../pages/page.js';
import type { Model } from '../tag/model.js';
import { READER_STYLE } from './page-style.js';

const EXAMPLE = `The bank turned our loan down, so we sat on the bank of the river and watched a crane catch fish.

Behind it, a crane lifted steel beams. I uploaded my photos to the cloud, and went to play bass in a band.`;

/** The reader's markup. Its script, in reader/, finds these elements by their ids. */
export function readerPage(model: Model, needsToken: boolean, script: string): Page {
  const { language, folders } = model;
  // The fields have no names, so no browser can put the text or the token in a URL.
  const body = html`<form id="form" novalidate>
<textarea id="text" aria-label="Text" lang="${language}" dir="auto" rows="3" spellcheck="false" placeholder="Type a sentence, or paste a whole text" autofocus></textarea>
<div class="controls">
${needsToken && html`<input id="token" type="password" aria-label="Token" placeholder="Token" autocomplete="current-password">`}
<button class="primary" aria-keyshortcuts="Control+Enter Meta+Enter" title="Ctrl+Enter">Tag</button>
${folders.includes(shippedModelPath) && html`<button id="example" type="button" value="${EXAMPLE}">Try an example</button>`}
<span id="status" class="note" role="status"></span>
</div>
</form>
<noscript><p class="warning">This page needs JavaScript. Without it, post your text to <code>v1/tag</code>.</p></noscript>
<p id="alert" class="warning" role="alert" hidden></p>
<div id="result" hidden>
<section class="card" aria-label="Tagged text">
<div id="reading" lang="${language}" dir="auto"></div>
<p class="legend note" aria-hidden="true"><span data-pos="NOUN">noun</span> <span data-pos="VERB">verb</span> <span data-pos="ADJ">adjective</span> <span data-pos="ADV">adverb</span> <span class="unsure">under 50% sure</span></p>
</section>
<aside id="panel" class="card" aria-label="Senses">
<p class="hint note">Choose a marked word to see its senses. The arrow keys move from word to word.</p>
<button id="close" type="button" aria-label="Close">×</button>
<div id="senses" aria-live="polite"></div>
</aside>
</div>`;
  const beside = html`<span class="note">Which sense does each word have?</span>`;
  return { title: 'polyseme', beside, body, style: READER_STYLE, script };
}
