// The part of a word's report that tells how it was learned.
import { range } from '../../../base/collections.js';
import { counted, percent } from '../../../pages/figures.js';
import { type Content, type Html, html } from '../../../pages/html.js';
import { note, table } from '../../../pages/parts.js';
import type { Relative } from '../../../relatives/ranking.js';
import type { MemberSummary, SenseSummary, WordSummary } from '../summary.js';

const RELATIVES_SHOWN = 12;
const BINS = 10;
const BIN_WIDTH = 28;
const HEIGHT = 80;

export function training(word: WordSummary): Html {
  const plots = word.members.filter(({ trials }) => trials.length > 0).map(plot);
  return html`<details><summary>How it was learned</summary>
<h3>Examples</h3>
${note('Each sense starts from its definition, and from sentences of the corpus with a word that stands in for it: a related word that has only one sense (a monosemous relative), or a word of the same topic. In brackets is how often each was found.')}
${word.senses.map(examples)}
${word.sampledUses > 0 && rounds(word)}
${
  plots.length > 0 &&
  html`<h3>Answers on the test examples</h3>
${note('Right answers are blue and wrong ones orange, placed by how far the best sense led the second. In the shaded band, that teacher counts as unsure.')}
<div class="plots">${plots}</div>`
}</details>`;
}

function examples({ id, exampleCount, relatives }: SenseSummary): Html {
  const named = (title: string, list: Relative[]): Content => {
    const names = list.slice(0, RELATIVES_SHOWN).map(({ lemma, count }) => `${lemma} (${count})`);
    return names.length > 0 && ` ${title}: ${names.join(', ')}.`;
  };
  const monosemous = relatives.filter(({ distance }) => distance !== undefined);
  const topical = relatives.filter(({ distance }) => distance === undefined);
  return html`<p><b>${id}</b>: ${counted(exampleCount, 'example')}.${named('Monosemous relatives', monosemous)}${named('Topical words', topical)}</p>`;
}

function rounds({ rounds: all, members }: WordSummary): Html {
  const hasSeveral = members.length > 1;
  const rows = all.map(({ heldOutAccuracy, discourseAgreement, memberAgreement, isKept }, i) => [
    i === 0 ? 'At the start' : `Round ${i}, ${isKept ? 'kept' : 'undone'}`,
    percent(heldOutAccuracy),
    discourseAgreement.toFixed(2),
    ...(hasSeveral ? [percent(memberAgreement)] : []),
  ]);
  const header = ['', 'Test examples right', 'Agreement within documents'];
  return html`<h3>Learning from the real uses</h3>
${note(html`${hasSeveral ? `${members.length} teacher networks label` : 'A teacher network labels'} the real uses for the model. ${all.length > 1 && 'In each round the teaching starts again from those labels, and a round that does harm is undone. '}Test examples are some of the examples above that were kept out of training, or else your <code>--dev</code> labels. Agreement tells how often two uses in one document get the same sense: 0 is chance or too few such uses to tell, and 1 is always.`)}
${table(hasSeveral ? [...header, 'All teachers agree'] : header, rows)}`;
}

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
    const verdict = isRight ? 'right' : 'wrong';
    return html`<rect x="${x}" y="${HEIGHT - height}" width="12" height="${height}" class="${verdict}"><title>${count}</title></rect>`;
  });
  return html`<figure><figcaption class="note">${name}</figcaption>
<svg width="${width}" height="${HEIGHT + 16}" role="img" aria-label="Right and wrong answers by confidence">
<rect width="${(bandEnd - 0.5) * 2 * width}" height="${HEIGHT}" class="band"/>${bars}
<text y="${HEIGHT + 13}">a tie</text><text x="${width}" y="${HEIGHT + 13}" text-anchor="end">certain</text>
</svg></figure>`;
}
