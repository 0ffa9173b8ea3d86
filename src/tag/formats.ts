import { aligned, WIDE } from '../base/columns.js';
import { tableLine } from '../base/table.js';
import { toConllu } from '../corpus/conllu-output.js';
import type { TaggedDocument, TaggedSpan } from '../corpus/document.js';
import { contentsOf, DOCUMENT_CLOSING, toJson, toJsonLine } from '../corpus/jsonl.js';
import type { Range } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import type { TextPart } from './parts.js';

export const FORMATS = ['jsonl', 'table', 'tsv', 'conllu', 'keys'] as const;
export type Format = (typeof FORMATS)[number];

const SIDE_CHARS = 40;
const GLOSS_CHARS = 44;
const BLANK_LINE = /\n\s*\n/;

/** The word in brackets, with whole words of its own paragraph around it. */
function inContext(text: string, { start, end }: TaggedSpan): string {
  const isWide = text.slice(Math.max(0, start - 1), end + 1).search(WIDE) >= 0;
  const side = isWide ? SIDE_CHARS / 2 : SIDE_CHARS;
  let before = text
    .slice(Math.max(0, start - side), start)
    .split(BLANK_LINE)
    .at(-1)!;
  let after = text.slice(end, end + side).split(BLANK_LINE)[0]!;
  if (before.length === side) before = `…${before.replace(/^\S*\s/, '')}`;
  if (after.length === side) after = `${after.replace(/\s\S*$/, '')}…`;
  return `${before}[${text.slice(start, end)}]${after}`.trim();
}

function shortened(gloss: string): string {
  return gloss.length > GLOSS_CHARS
    ? `${gloss.slice(0, GLOSS_CHARS).replace(/[,;]?\s\S*$/, '')}…`
    : gloss;
}

/** A part's spans, with offsets that count from the start of its whole document. */
export function spansInWhole({ spans }: TaggedDocument, part?: TextPart): TaggedSpan[] {
  if (!part) return spans;
  const shifted = <T extends Range>(range: T): T => ({
    ...range,
    start: part.start + range.start,
    end: part.start + range.end,
  });
  return spans.map((span) =>
    span.parts ? { ...shifted(span), parts: span.parts.map(shifted) } : shifted(span),
  );
}

/** A part gives only its spans, which `tagInOrder` puts after the document's own fields. */
function asJsonl(document: TaggedDocument, part?: TextPart): string {
  if (!part) return toJsonLine(document);
  return contentsOf(spansInWhole(document, part)) + (part.isLast ? `${DOCUMENT_CLOSING}\n` : '');
}

/** An id may be any JSON value. */
export function writtenId({ id }: Record<string, unknown>): string | undefined {
  if (id === undefined || id === null) return undefined;
  return typeof id === 'object' ? toJson(id) : String(id);
}

function asTable({ text, spans }: TaggedDocument): string {
  return aligned(
    spans.flatMap((span) => [
      [
        inContext(text, span),
        span.sense ?? (span.confidence ? '(no listed sense)' : '(no answer)'),
        span.confidence?.toFixed(2) ?? '',
        shortened(span.gloss ?? ''),
      ],
      ...(span.candidates ?? [])
        .filter(({ sense }) => sense !== span.sense)
        .map(({ sense, confidence }) => ['', sense, confidence.toFixed(2)]),
    ]),
  );
}

function tsvColumns({ top, details }: OutputLayout): string[] {
  return [
    ...['id', 'start', 'end', 'word', 'lemma', 'pos', 'sense', 'synset', 'confidence'],
    ...(top ? ['candidates'] : []),
    ...(details ? ['gloss', 'synonyms', 'hypernyms'] : []),
  ];
}

function asTsv(document: TaggedDocument, id: string, columns: string[], part?: TextPart): string {
  const words = document.spans.map(({ start, end }) => document.text.slice(start, end));
  const lines = spansInWhole(document, part).map((span, i) => {
    const cellOf = (column: string): string | number => {
      if (column === 'id') return id;
      if (column === 'word') return words[i]!;
      const value =
        column === 'candidates'
          ? span.candidates?.map(({ sense, confidence }) => `${sense} ${confidence}`)
          : (span[column] as string | number | string[] | null | undefined);
      return Array.isArray(value) ? value.join(' | ') : (value ?? '');
    };
    return tableLine(columns.map(cellOf), '\t');
  });
  return lines.join('');
}

/** The formats that other tools read end an id at white space. */
function withoutSpaces(id: string): string {
  return id.replace(/\s+/g, '_');
}

/** The standard scorer's input. A span with no sense has no line, which lowers only recall. */
function asKeys(spans: TaggedSpan[], documentId: string): string {
  const lines = spans.map((span) => {
    const id = writtenId(span) ?? `${documentId}.${span.start}-${span.end}`;
    return span.sense === null ? '' : `${withoutSpaces(id)} ${withoutSpaces(span.sense)}\n`;
  });
  return lines.join('');
}

export interface OutputLayout {
  format: Format;
  top?: number;
  details?: boolean;
}

/** What stands before the first document. */
export function headerOf(layout: OutputLayout): string {
  return layout.format === 'tsv' ? tableLine(tsvColumns(layout), '\t') : '';
}

/** A document's number in the input stands in for a missing id. */
export type Formatter = (document: TaggedDocument, number: number, part?: TextPart) => string;

/** CoNLL-U is tokenized as `language`. */
export async function formatterFor(layout: OutputLayout, language: string): Promise<Formatter> {
  const columns = tsvColumns(layout);
  const { segmenter } = await loadLanguage(language);
  const idOf = (document: TaggedDocument, number: number): string =>
    withoutSpaces(writtenId(document) ?? `d${number}`);
  const formatters: Record<Format, Formatter> = {
    jsonl: (document, _, part) => asJsonl(document, part),
    table: asTable,
    tsv: (document, number, part) =>
      asTsv(document, writtenId(document) ?? String(number), columns, part),
    conllu: (document, number, part) => toConllu(document, idOf(document, number), segmenter, part),
    keys: (document, number, part) => asKeys(spansInWhole(document, part), idOf(document, number)),
  };
  return formatters[layout.format];
}
