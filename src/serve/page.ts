import type { TaggedDocument, TaggedSpan } from '../corpus/document.js';
import { type Content, type Html, html } from '../pages/html.js';
import { page, percent, table } from '../pages/page.js';
import type { Model } from '../tag/model.js';

export const MAX_PAGE_CHARS = 2000;

export interface FormFields {
  text: string;
  /** Undefined where the service asks for none. */
  token?: string;
}

/** A plain form, so the page runs no script. */
export function tryPage({ text, token }: FormFields, outcome?: Content): string {
  const tokenField = html`<input name="token" type="password" aria-label="Token" placeholder="Token" value="${token}" required>`;
  return page(
    'polyseme',
    html`<style>
  form { display: flex; flex-wrap: wrap; gap: 0.5rem; }
  input, button { font: inherit; padding: 0.4rem 0.7rem; }
  [name=text] { flex: 1 1 20rem; }
  td ul { margin: 0; padding: 0; list-style: none; }
  code { white-space: nowrap; }
</style>
<form method="post">
<input name="text" aria-label="Sentence" placeholder="Type a sentence" value="${text}" maxlength="${MAX_PAGE_CHARS}" required autofocus>
${token !== undefined && tokenField}
<button>Tag</button>
</form>
${outcome}`,
  );
}

export function warning(message: string): Html {
  return html`<p class="warning" role="alert">${message}</p>`;
}

export function sensesTable({ text, spans }: TaggedDocument, model: Model): Html {
  if (spans.length === 0) return warning("None of the model's words occurs in the text.");
  const rows = spans.map((span) => {
    const word = text.slice(span.start, span.end);
    return [
      html`<mark>${word}</mark>`,
      span.sense === null
        ? 'None of the listed senses'
        : described(span.sense, span.confidence, span.gloss),
      html`<ul class="note">${alternatives(span, word, model)}</ul>`,
    ];
  });
  return table(['Word', 'Sense', 'Alternatives'], rows);
}

function alternatives(span: TaggedSpan, word: string, model: Model): Html[] {
  const others = (span.candidates ?? []).filter(({ sense }) => sense !== span.sense);
  return others.map(({ sense, confidence }) => {
    // It may be a sense of another lemma, as "see" is of "saw". A sense key starts with its lemma.
    const lemmas = [span.lemma!, word, sense.split('%')[0]!];
    const known = lemmas.flatMap((lemma) => model.senses(lemma)).find(({ id }) => id === sense);
    return html`<li>${described(sense, confidence, known?.gloss)}</li>`;
  });
}

function described(sense: string, confidence?: number, gloss?: string): Html {
  return html`<b>${percent(confidence)}</b> <code>${sense}</code> ${gloss}`;
}
