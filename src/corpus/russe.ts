// The tables of the RUSSE'2018 task (Panchenko et al., 2018): a context a row, with the word's places.
import { cellOf, filledCells, type Row } from '../base/table.js';
import type { Watch } from '../base/watch.js';
import type { Range } from '../text/analyser.js';
import { splitTokens } from '../text/tokens.js';
import { otherCells } from './fields.js';

export const RUSSE_COLUMNS = ['context_id', 'word', 'positions', 'context'];

const RANGE = /(\d+)\s*[-–]\s*(\d+)/g;

/** Each of the word's places is a span, with the context's gold sense. */
export function fromRusseRow(row: Row, place: string, { onWarning }: Watch): unknown {
  const { context_id: id, word = '', gold_sense_id: sense, positions = '' } = filledCells(row);
  // The positions count composed characters from the cell's very start, so it is not trimmed.
  const text = (cellOf(row, 'context') ?? '').normalize('NFC');
  const forms = splitTokens(text).filter(({ key }) => initialOf(key) === initialOf(word));
  const found = [...positions.matchAll(RANGE)].map(([, first, last]) =>
    rangeAt(text, forms, (Number(first) + Number(last)) / 2),
  );
  // The published sets have such rows, so they are no error.
  if (found.length === 0 || found.includes(undefined))
    onWarning?.(`${place}: the positions "${positions}" miss "${word}", so it lacks a span there.`);
  const spans = forms
    .filter((form) => found.includes(form))
    .map(({ start, end }) => ({ start, end, lemma: word, gold: sense && [sense] }));
  return { id, ...otherCells(row, [...RUSSE_COLUMNS, 'gold_sense_id']), text, spans };
}

/** Some sets count a range's end in and others out, and some are one off, so only its middle is used. */
function rangeAt(text: string, ranges: Range[], codePoints: number): Range | undefined {
  const offset = [...text].slice(0, codePoints).join('').length;
  return ranges.find(({ start, end }) => start <= offset && offset < end);
}

/** All that a Russian word's forms are sure to share: лев, льва. */
function initialOf(word: string): string {
  return word.normalize('NFKD').charAt(0).toLowerCase();
}
