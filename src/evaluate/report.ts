import { groupBy, unique } from '../base/collections.js';
import { aligned } from '../base/columns.js';
import { type Html, html } from '../pages/html.js';
import { highlighted, page, percent, table } from '../pages/page.js';
import { type Comparison, type Evaluation, goldSense, type Outcome } from './scores.js';

const MISTAKES_SHOWN = 10;
const WORDS_SHOWN = 20;
const WORD_SECTIONS = 200;
const NO_ANSWER = '(no answer)';

/** The columns of the table of scores, after a row's name and its count of spans. */
const COLUMNS: Record<string, (scores: Comparison) => number> = {
  precision: ({ precision }) => precision,
  recall: ({ recall }) => recall,
  F1: ({ f1 }) => f1,
  'macro-F1': ({ macroF1 }) => macroF1,
  'first-sense F1': ({ firstSense }) => firstSense.f1,
  'ceiling F1': ({ mostFrequentSense }) => mostFrequentSense.f1,
  'ceiling macro-F1': ({ mostFrequentSense }) => mostFrequentSense.macroF1,
};
const HEADER = ['', 'spans', ...Object.keys(COLUMNS)];

type NamedScores = [name: string, scores: Comparison | undefined];

/** The rows of a table of scores. A part of speech or set has its own row only if there are several. */
function scoreRows(evaluation: Evaluation): string[][] {
  const { words, partsOfSpeech, sets, polysemous, notFirstSense, meanOverWords, pooled } =
    evaluation;
  const ifSeveral = (groups: Record<string, Comparison>): NamedScores[] =>
    Object.keys(groups).length > 1 ? Object.entries(groups) : [];
  const byWord = Object.entries(words);
  const hidden = byWord.length - WORDS_SHOWN;
  if (hidden > 0) byWord.sort(([, a], [, b]) => b.count - a.count).splice(WORDS_SHOWN);
  const totals: NamedScores[] = [
    ...ifSeveral(partsOfSpeech),
    ...ifSeveral(sets),
    ['polysemous', polysemous],
    ['not first sense', notFirstSense],
    ['mean over words', meanOverWords],
    ['pooled', pooled],
  ];
  return [
    ...byWord.flatMap(rowOf),
    ...(hidden > 0 ? [[`(${hidden} rarer words)`]] : []),
    ...totals.flatMap(rowOf),
  ];
}

function rowOf([name, scores]: NamedScores): string[][] {
  if (!scores) return [];
  const shares = Object.values(COLUMNS).map((column) => column(scores).toFixed(3));
  return [[name, String(scores.count), ...shares]];
}

function notesOn({ calibrationError }: Evaluation): string[] {
  return [
    'The first sense is the baseline. The ceiling is the most that one sense for each word could score: it is chosen from the gold answers, so a good model may fall short of it.',
    `Expected calibration error: ${calibrationError.toFixed(3)}`,
  ];
}

/** The scores, for a terminal. */
export function evaluationText(evaluation: Evaluation): string {
  return `${aligned([HEADER, ...scoreRows(evaluation)])}\n${notesOn(evaluation).join('\n')}\n`;
}

export function evaluationReport(evaluation: Evaluation, outcomes: readonly Outcome[]): string {
  const words = [...groupBy(outcomes, ({ lemma }) => lemma)];
  const isCut = words.length > WORD_SECTIONS;
  const mistakesOf = (group: Outcome[]): number => group.filter(({ usage }) => usage).length;
  if (isCut) words.sort(([, a], [, b]) => mistakesOf(b) - mistakesOf(a)).splice(WORD_SECTIONS);
  return page('How the model scores', [
    table(HEADER, scoreRows(evaluation)),
    notesOn(evaluation).map((note) => html`<p class="note">${note}</p>`),
    isCut && html`<p class="note">Below are the ${WORD_SECTIONS} words with the most mistakes.</p>`,
    words.map(([lemma, group]) => wordSection(lemma, group)),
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
