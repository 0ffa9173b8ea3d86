import { tableLine } from '../base/table.js';
import { toConllu } from '../corpus/conllu-output.js';
import type { TaggedDocument, TaggedSpan } from '../corpus/document.js';
import { contentsOf, DOCUMENT_CLOSING, toJson, toJsonLine } from '../corpus/jsonl.js';
import { moved, type Offsets, toCodePoints } from '../corpus/offsets.js';
import { loadLanguage } from '../text/languages.js';
import { asConcordance, asTable } from './concordance.js';
import type { TextPart } from './parts.js';
import { columnsOf, type RowLayout, rowMaker } from './rows.js';

export const FORMATS = [
  'jsonl',
  'json',
  'table',
  'tsv',
  'csv',
  'parquet',
  'conllu',
  'keys',
] as const;
export type Format = (typeof FORMATS)[number];

export const ROW_FORMATS: readonly Format[] = ['tsv', 'csv', 'parquet'];

/** What stands before and after each document, in the formats that write one as JSON. */
export const JSON_FRAMES: Partial<Record<Format, [before: string, after: string]>> = {
  jsonl: ['', '\n'],
  json: [',\n', ''],
};

/** A part's spans, with offsets that count from the start of its whole document. */
export function spansInWhole(
  spans: TaggedSpan[],
  part?: TextPart,
  offsets?: Offsets,
): TaggedSpan[] {
  if (!part) return spans;
  const start = offsets === 'codepoints' ? part.codePointsBefore : part.start;
  return moved(spans, (offset) => start + offset);
}

/** A field may hold any JSON value. */
export function asText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === 'object' ? toJson(value) : String(value);
}

/** The formats that other tools read end an id at white space. */
function withoutSpaces(id: string): string {
  return id.replace(/\s+/g, '_');
}

/** The standard scorer's input. A span with no sense has no line, which lowers only recall. */
function asKeys(spans: TaggedSpan[], documentId: string): string {
  const lines = spans.map((span) => {
    const id = asText(span.id) ?? `${documentId}.${span.start}-${span.end}`;
    return span.sense === null ? '' : `${withoutSpaces(id)} ${withoutSpaces(span.sense)}\n`;
  });
  return lines.join('');
}

/** Parquet's rows are kept as lines of JSON until the last has come. */
function rowLine(cells: unknown[], format: Format): string {
  if (format === 'parquet') return toJsonLine(cells);
  const written = cells.map((cell) => (typeof cell === 'number' ? cell : asText(cell)));
  return tableLine(written, format === 'csv' ? ',' : '\t');
}

export interface OutputLayout extends RowLayout {
  format: Format;
  offsets?: Offsets;
}

/** What stands before the first row. */
export function headerOf(layout: OutputLayout): string {
  return ROW_FORMATS.includes(layout.format) ? rowLine(columnsOf(layout), layout.format) : '';
}

/** Is given offsets in UTF-16. A document's number in the input stands in for a missing id. */
export type Formatter = (document: TaggedDocument, number: number, part?: TextPart) => string;

/** CoNLL-U is tokenized as `language`. */
export async function formatterFor(layout: OutputLayout, language: string): Promise<Formatter> {
  const { format, offsets, sense } = layout;
  const { segmenter } = await loadLanguage(language);
  const rowsOf = rowMaker(layout);
  const idOf = ({ id }: TaggedDocument, number: number): string =>
    withoutSpaces(asText(id) ?? `d${number}`);
  const written = ({ text, spans }: TaggedDocument, part?: TextPart): TaggedSpan[] =>
    spansInWhole(offsets === 'codepoints' ? toCodePoints(spans, text) : spans, part, offsets);

  // A part gives only its spans, which `tagInOrder` puts after the document's own fields.
  const asJson: Formatter = (document, _, part) => {
    const [before, after] = JSON_FRAMES[format]!;
    const spans = written(document, part);
    if (part) return contentsOf(spans) + (part.isLast ? DOCUMENT_CLOSING + after : '');
    return before + toJson(spans === document.spans ? document : { ...document, spans }) + after;
  };
  const asRows: Formatter = (document, number, part) =>
    rowsOf(document, written(document, part), document.id ?? number)
      .map((cells) => rowLine(cells, format))
      .join('');
  const formatters: Record<Format, Formatter> = {
    jsonl: asJson,
    json: asJson,
    table: (document, number) =>
      sense
        ? asConcordance(document, asText(document.id) ?? String(number), sense.length > 1)
        : asTable(document),
    tsv: asRows,
    csv: asRows,
    parquet: asRows,
    conllu: (document, number, part) => toConllu(document, idOf(document, number), segmenter, part),
    keys: (document, number, part) => asKeys(written(document, part), idOf(document, number)),
  };
  return formatters[format];
}
