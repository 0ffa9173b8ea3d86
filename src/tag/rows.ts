// TSV, CSV and Parquet have a row for each span. The input's other columns come last, so that a
// span's own keep their places.
import { columnKey } from '../base/table.js';
import type { Document, TaggedDocument, TaggedSpan } from '../corpus/document.js';
import { RawJson } from '../corpus/raw-json.js';
import { inProse } from '../text/markup/prose.js';
import { sidesOf } from './concordance.js';
import { knownProse } from './marked-up.js';

const OWN_FIELDS = ['id', 'text', 'spans'];
// A longer cell is a text of its own, which would be repeated in each of its document's rows.
const LONGEST_KEPT_CHARS = 1000;

export interface RowLayout {
  top?: number;
  details?: boolean;
  /** The senses of a concordance. */
  sense?: string[];
  /** Those of the input that are kept. */
  columns?: string[];
}

function spanColumns({ top, details, sense }: RowLayout): string[] {
  return [
    ...['id', 'start', 'end', 'word', 'lemma', 'pos', 'sense', 'synset', 'confidence'],
    ...(top ? ['candidates'] : []),
    ...(details ? ['gloss', 'synonyms', 'hypernyms'] : []),
    ...(sense ? ['before', 'after'] : []),
  ];
}

/** An input column gets a leading underscore if its name is taken. */
export function columnsOf(layout: RowLayout): string[] {
  const names = spanColumns(layout);
  for (let name of layout.columns ?? []) {
    while (names.some((other) => columnKey(other) === columnKey(name))) name = `_${name}`;
    names.push(name);
  }
  return names;
}

export function otherFields(document: Document): string[] {
  return Object.keys(document).filter((name) => !OWN_FIELDS.includes(name));
}

/** The fields that are kept unless the caller names some: short texts, numbers and the like. */
export function plainFields(document: Document): string[] {
  return otherFields(document).filter((name) => {
    const value = document[name];
    if (typeof value === 'string') return value.length <= LONGEST_KEPT_CHARS;
    if (value instanceof RawJson) return !value.json.startsWith('[');
    return value === null || typeof value !== 'object';
  });
}

/** A name's letter case and spacing do not matter. */
export function nameAmong(names: readonly string[], name: string): string | undefined {
  return names.includes(name) ? name : names.find((other) => columnKey(other) === columnKey(name));
}

/** The document's values in these columns. */
export function cellsOf(document: Document, columns: readonly string[] = []): unknown[] {
  const fields = otherFields(document);
  return columns.map((column) => {
    const name = nameAmong(fields, column);
    return name === undefined ? undefined : document[name];
  });
}

function sidesInProse(document: Document, span: TaggedSpan): ReturnType<typeof sidesOf> {
  const prose = knownProse(document);
  const range = prose && inProse(prose, span);
  return range ? sidesOf(prose.text, range) : sidesOf(document.text, span);
}

/** Gives a document's rows. `written` are its spans with the offsets that the output is to have. */
export function rowMaker(
  layout: RowLayout,
): (document: TaggedDocument, written: TaggedSpan[], id: unknown) => unknown[][] {
  const columns = spanColumns(layout);
  return (document, written, id) => {
    const { text, spans } = document;
    const kept = spans.length > 0 ? cellsOf(document, layout.columns) : [];
    return written.map((span, i) => {
      const cellOf = (column: string): unknown => {
        if (column === 'id') return id;
        if (column === 'word') return text.slice(spans[i]!.start, spans[i]!.end);
        if (column === 'before' || column === 'after')
          return sidesInProse(document, spans[i]!)[column];
        const value =
          column === 'candidates'
            ? span.candidates?.map(({ sense, confidence }) => `${sense} ${confidence}`)
            : span[column];
        return Array.isArray(value) ? value.join(' | ') : value;
      };
      return columns.map(cellOf).concat(kept);
    });
  };
}
