import { aligned } from '../base/columns.js';
import type { Comparison, Evaluation } from './scores.js';

const WORDS_SHOWN = 20;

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
export const HEADER = ['', 'spans', ...Object.keys(COLUMNS)];

type NamedScores = [name: string, scores: Comparison | undefined];

export function wordRows({ words }: Evaluation): string[][] {
  const byWord = Object.entries(words);
  const hidden = byWord.length - WORDS_SHOWN;
  if (hidden > 0) byWord.sort(([, a], [, b]) => b.count - a.count).splice(WORDS_SHOWN);
  return [...byWord.flatMap(rowOf), ...(hidden > 0 ? [[`(${hidden} rarer words)`]] : [])];
}

/** A part of speech or set has its own row only if there are several. */
export function totalRows(evaluation: Evaluation): string[][] {
  const { partsOfSpeech, sets, polysemous, notFirstSense, meanOverWords, pooled } = evaluation;
  const ifSeveral = (groups: Record<string, Comparison>): NamedScores[] =>
    Object.keys(groups).length > 1 ? Object.entries(groups) : [];
  const totals: NamedScores[] = [
    ...ifSeveral(partsOfSpeech),
    ...ifSeveral(sets),
    ['polysemous', polysemous],
    ['not first sense', notFirstSense],
    ['mean over words', meanOverWords],
    ['pooled', pooled],
  ];
  return totals.flatMap(rowOf);
}

function rowOf([name, scores]: NamedScores): string[][] {
  if (!scores) return [];
  const shares = Object.values(COLUMNS).map((column) => column(scores).toFixed(3));
  return [[name, String(scores.count), ...shares]];
}

export function notesOn({ calibrationError }: Evaluation): string[] {
  return [
    'The first sense is the baseline. The ceiling is the most that one sense for each word could score: it is chosen from the gold answers, so a good model may fall short of it.',
    `Expected calibration error: ${calibrationError.toFixed(3)}`,
  ];
}

/** The scores, for a terminal. */
export function evaluationText(evaluation: Evaluation): string {
  const rows = [HEADER, ...wordRows(evaluation), ...totalRows(evaluation)];
  return `${aligned(rows)}\n${notesOn(evaluation).join('\n')}\n`;
}
