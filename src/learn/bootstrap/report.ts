import { range } from '../../base/collections.js';
import { excerpt as highlighted } from '../../pages/excerpt.js';
import { percent } from '../../pages/figures.js';
import { type Html, html } from '../../pages/html.js';
import { page } from '../../pages/page.js';
import { table } from '../../pages/parts.js';
import type { Relative } from '../../relatives/ranking.js';
import type { MemberSummary, SenseSummary, WordSummary } from './summary.js';

export function bootstrapReport(words: readonly WordSummary[]): string {
  const rows = words.map((word, i) => [
    html`<a href="#word-${i}">${word.lemma}</a>`,
    word.senses.length,
    word.useCount,
    percent(word.sampledUses > 0 ? word.backgroundShare : undefined),
    percent(word.confidence || undefined),
    word.warnings.length > 0 ? html`<span class="flag">Check it</span>` : 'No warning',
  ]);
  return page({
    title: 'What polyseme learned',
    style: '',
    body: [
      html`<p>Every label here is the model's own. Read the sentences to judge it; <code>polyseme review</code> lets you correct it. A sense's share is of the uses that fit a listed sense.</p>`,
      table(
        [
          'Word',
          'Senses',
          'Uses in the corpus',
          'Fit no listed sense',
          'Confidence among its senses',
          'Verdict',
        ],
        rows,
      ),
      words.map(wordSection),
    ],
  });
}

function wordSection(word: WordSummary, index: number): Html {
  const doubtful = word.doubtful.map((sample) => [
    highlighted(sample),
    sample.sense,
    percent(sample.confidence),
  ]);
  const fateOf = (isKept: boolean): string => (isKept ? 'Kept' : 'Undone');
  const rounds = word.rounds.map((round, i) => [
    i === 0 ? 'Before any' : i,
    percent(round.heldOutAccuracy),
    percent(round.memberAgreement),
    round.discourseAgreement.toFixed(2),
    i === 0 ? '' : fateOf(round.isKept),
  ]);
  const plots = word.members.filter((member) => member.trials.length > 0).map(plot);
  return html`<h2 id="word-${index}">${word.lemma}</h2>
${word.warnings.map((warning) => html`<p class="warning">${warning}</p>`)}
${word.senses.map((sense) => senseSection(sense, word.sampledUses > 0))}
${doubtful.length > 0 && [html`<h3>Doubtful uses</h3>`, table(['Use', 'Best guess', 'Confidence'], doubtful)]}
${word.sampledUses > 0 && [html`<h3>Rounds</h3>`, table(['Round', 'Held-out examples right', 'Members agree', 'Agreement within documents (κ)', ''], rounds)]}
${
  plots.length > 0 &&
  html`<h3>Members on held-out examples</h3>
<p class="note">Right (blue) and wrong (orange) answers, by the top sense's share of the top two. The member is uncertain in the shaded band.</p>
<div class="plots">${plots}</div>`
}`;
}

function senseSection(
  { id, gloss, share, relatives, exampleCount, confident }: SenseSummary,
  hasUses: boolean,
): Html {
  const names = (title: string, list: Relative[]): Html | false =>
    list.length > 0 &&
    html`<br>${title}: ${list
      .slice(0, 12)
      .map(({ lemma, count }) => `${lemma} (${count})`)
      .join(', ')}`;
  return html`<h3>${id} ${hasUses && html`<meter value="${share}"></meter> ${percent(share)}`}</h3>
<div>${gloss}</div>
<div class="note">${exampleCount} examples.
${names(
  'Monosemous relatives',
  relatives.filter(({ distance }) => distance !== undefined),
)}
${names(
  'Topical words',
  relatives.filter(({ distance }) => distance === undefined),
)}</div>
<ul>${confident.map((sample) => html`<li>${highlighted(sample)} <span class="note">${percent(sample.confidence)}</span></li>`)}</ul>`;
}

const BINS = 10;
const BIN_WIDTH = 28;
const HEIGHT = 80;

/** A histogram of leads from 0.5 to 1. Heights are square roots, so that small counts show. */
function plot({ name, trials, bandEnd }: MemberSummary): Html {
  const width = BINS * BIN_WIDTH;
  const binOf = (lead: number): number => Math.min(BINS - 1, Math.floor((lead - 0.5) * 2 * BINS));
  const counts = range(BINS).flatMap((bin) =>
    [true, false].map(
      (isRight) =>
        trials.filter((trial) => binOf(trial.lead) === bin && trial.isRight === isRight).length,
    ),
  );
  const bars = counts.map((count, i) => {
    const height = HEIGHT * Math.sqrt(count / Math.max(...counts));
    const isRight = i % 2 === 0;
    const x = (i * BIN_WIDTH) / 2 + (isRight ? 2 : 0);
    const colour = isRight ? 'good' : 'bad';
    return html`<rect x="${x}" y="${HEIGHT - height}" width="12" height="${height}" style="fill: var(--${colour})"><title>${count}</title></rect>`;
  });
  return html`<figure><figcaption>${name}</figcaption>
<svg width="${width}" height="${HEIGHT + 16}" role="img" aria-label="Right and wrong answers by confidence">
<rect width="${(bandEnd - 0.5) * 2 * width}" height="${HEIGHT}" style="fill: var(--line)"/>${bars}
<text y="${HEIGHT + 13}">0.5</text><text x="${width}" y="${HEIGHT + 13}" text-anchor="end">1</text>
</svg></figure>`;
}
