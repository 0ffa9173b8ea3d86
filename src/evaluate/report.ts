import { groupBy, unique } from '../base/collections.js';
import { type Html, html } from '../base/html.js';
import { highlighted, page, percent, table } from './page.js';
import { type Comparison, type Evaluation, goldSense, type Outcome } from './scores.js';

const MISTAKES_SHOWN = 10;
const NO_ANSWER = '(no answer)';

export const SCORE_COLUMNS = [
  '',
  'spans',
  'precision',
  'recall',
  'F1',
  'macro-F1',
  'MFS F1',
  'MFS macro-F1',
];

/** The rows of a table of scores. A part of speech or set has its own row only if there are several. */
export function scoreRows({
  words,
  partsOfSpeech,
  sets,
  meanOverWords,
  pooled,
}: Evaluation): string[][] {
  const ifSeveral = (groups: Record<string, Comparison>): [string, Comparison][] =>
    Object.keys(groups).length > 1 ? Object.entries(groups) : [];
  const totals = Object.entries({ 'mean over words': meanOverWords, pooled });
  return [...Object.entries(words), ...ifSeveral(partsOfSpeech), ...ifSeveral(sets), ...totals].map(
    ([name, scores]) => {
      const { count, precision, recall, f1, macroF1, mostFrequentSense: baseline } = scores;
      return [
        name,
        String(count),
        ...[precision, recall, f1, macroF1, baseline.f1, baseline.macroF1].map((x) => x.toFixed(3)),
      ];
    },
  );
}

export function evaluationReport(evaluation: Evaluation, outcomes: readonly Outcome[]): string {
  return page('How the model scores', [
    table(SCORE_COLUMNS, scoreRows(evaluation)),
    html`<p class="note">MFS always gives each word's most frequent sense in this data. Expected calibration error: ${evaluation.calibrationError.toFixed(3)}.</p>`,
    [...groupBy(outcomes, ({ lemma }) => lemma)].map(([lemma, group]) => wordSection(lemma, group)),
  ]);
}

function wordSection(lemma: string, outcomes: Outcome[]): Html {
  const answerOf = ({ sense }: Outcome): string => sense ?? NO_ANSWER;
  const byGold = groupBy(outcomes, goldSense);
  const answers = unique([...byGold.keys(), ...outcomes.map(answerOf)]);
  const confusions = [...byGold].map(([gold, group]) => [
    gold,
    ...answers.map((answer) => {
      const count = group.filter((outcome) => answerOf(outcome) === answer).length;
      return answer === gold || count === 0 ? count : html`<span class="flag">${count}</span>`;
    }),
  ]);
  const mistakes = outcomes
    .filter(({ usage }) => usage)
    .sort((a, b) => b.confidence - a.confidence)
    .slice(0, MISTAKES_SHOWN)
    .map((outcome) => [
      highlighted(outcome.usage!),
      goldSense(outcome),
      answerOf(outcome),
      percent(outcome.confidence),
    ]);
  return html`<h2>${lemma}</h2>
${table(['Gold ↓, answer →', ...answers], confusions)}
${mistakes.length > 0 && [html`<h3>The most confident mistakes</h3>`, table(['Use', 'Gold', 'Answer', 'Confidence'], mistakes)]}`;
}
