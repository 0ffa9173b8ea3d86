import { basename } from 'node:path';
import { groupBy, unique } from '../base/collections.js';
import { shippedModelPath } from '../base/paths.js';
import { counted, figure, percent } from '../pages/figures.js';
import { type Content, type Html, html } from '../pages/html.js';
import { page } from '../pages/page.js';
import { bar, note, separated, table, warning } from '../pages/parts.js';
import type { Model } from '../tag/model.js';
import { confusionsOf, type GlossOf } from './confusions.js';
import { HEADER, notesOn, totalRows, wordRows } from './score-table.js';
import { type Evaluation, isCorrect, type Outcome } from './scores.js';

const WARNINGS_SHOWN = 5;
const WORDS_NAMED = 5;
const WORDS_IN_VIEW = 15;
const MOST_WORDS = 200;

const STYLE = `
.words { padding-block: 0.25rem; }
.word + * { border-top: 1px solid var(--line); }
.words summary { padding: 0.5rem 0; }
.word > summary > span { display: inline-grid; grid-template-columns: minmax(0, 1fr) auto 5rem 5.5rem; align-items: center; gap: 0 1rem; width: calc(100% - 1.25rem); font-variant-numeric: tabular-nums; }
.word > summary > span > :not(b) { text-align: right; }
.word > summary b { font: 700 1.125rem/1.3 var(--serif); }
.word > div { padding: 0 0 1rem 1.1rem; scroll-margin-top: 3.5rem; }
.word h3 { margin-top: 1.1rem; }
.word tbody th { min-width: 13rem; }
.word code { color: var(--faint); }
.confusion { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0.1rem 0.75rem; margin: 0; }
.confusion dt { color: var(--faint); }
.confusion dd { margin: 0; }
.scores tbody th { min-width: 8rem; }
@media (max-width: 40rem) {
  .word > summary > span { grid-template-columns: minmax(0, 1fr) auto 5.25rem; gap: 0 0.5rem; font-size: 0.875rem; }
  .word > summary meter { display: none; }
  .word > div { padding-left: 0; }
}
`;

export interface Findings {
  model: Model;
  evaluation: Evaluation;
  outcomes: readonly Outcome[];
  /** Those that the terminal shows. */
  warnings: readonly string[];
  glossOf: GlossOf;
  findSpans: boolean;
}

interface ScoredWord {
  lemma: string;
  outcomes: Outcome[];
  mistakes: number;
}

export function evaluationReport(findings: Findings): string {
  const { evaluation, outcomes, warnings, glossOf } = findings;
  const words = [...groupBy(outcomes, ({ lemma }) => lemma)]
    .map(([lemma, all]) => ({ lemma, outcomes: all, mistakes: mistakesIn(all) }))
    .sort((a, b) => b.mistakes - a.mistakes || a.outcomes.length - b.outcomes.length);
  const sections = words.slice(0, MOST_WORDS).map((word, i) => wordSection(word, i, glossOf));
  const worst = words
    .slice(0, WORDS_NAMED)
    .filter(({ mistakes }) => mistakes > 0)
    .map(({ lemma }, i) => html`<a href="#word-${i}">${lemma}</a>`);
  const cut =
    words.length > MOST_WORDS &&
    html` These are the worst ${MOST_WORDS} of ${figure(words.length)} words; <code>--json</code> scores them all.`;

  const body = html`${result(findings)}
${warnings.slice(0, WARNINGS_SHOWN).map(warning)}
${folded(warnings.slice(WARNINGS_SHOWN).map(warning), 'more warning')}
<h2 id="words">Words, with the most mistakes first</h2>
${note([worst.length > 0 && html`It errs most on ${separated(worst)}. `, 'Open a word to see its senses and mistakes.', cut])}
<div class="card words">${sections.slice(0, WORDS_IN_VIEW)}${folded(sections.slice(WORDS_IN_VIEW), 'more word')}</div>
<h2 id="scores">Scores</h2>
<div class="scores">${table(HEADER, totalRows(evaluation))}
${notesOn(evaluation).map(note)}
<details><summary>By word</summary>${table(HEADER, wordRows(evaluation))}</details></div>`;
  const beside = html`<nav><a href="#words">Words</a> <a href="#scores">Scores</a></nav>`;
  return page({ title: 'How the model scores', beside, body, style: STYLE });
}

function mistakesIn(outcomes: readonly Outcome[]): number {
  return outcomes.filter((outcome) => !isCorrect(outcome)).length;
}

function result({ model, evaluation: { pooled }, outcomes, findSpans }: Findings): Html {
  const names = model.folders.map((folder) =>
    folder === shippedModelPath ? 'default (English)' : basename(folder),
  );
  const name = html`<b>${names.join(' + ')}</b>`;
  const right = figure(outcomes.length - mistakesIn(outcomes));
  const sets = unique(outcomes.map(({ set }) => set)).join(', ');
  return html`<p class="lead">The model ${name} is right on <b>${percent(pooled.recall, 1)}</b> of the spans (${right} of ${figure(pooled.count)}), where always giving the first sense is right on ${percent(pooled.firstSense.recall, 1)}.</p>
${note(html`Scored on ${sets}${findSpans && ', with the spans hidden'}. The model's fingerprint is ${model.fingerprint}.`)}`;
}

function folded(items: readonly Content[], noun: string): Content {
  return (
    items.length > 0 &&
    html`<details><summary>${counted(items.length, noun)}</summary>${items}</details>`
  );
}

// A link to what a closed <details> holds opens it, so the id is on the contents.
function wordSection(word: ScoredWord, index: number, glossOf: GlossOf): Html {
  const { lemma, outcomes, mistakes } = word;
  const accuracy = 1 - mistakes / outcomes.length;
  return html`<details class="word"${index === 0 && mistakes > 0 && ' open'}>
<summary><span><b>${lemma}</b> <span>${figure(mistakes)} wrong of ${figure(outcomes.length)}</span> ${bar(accuracy)} <span>${percent(accuracy)} right</span></span></summary>
<div id="word-${index}">${confusionsOf(lemma, outcomes, glossOf)}</div>
</details>\n`;
}
