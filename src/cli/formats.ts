import { tableLine } from '../base/table.js';
import type { TaggedDocument, TaggedSpan } from '../corpus/document.js';
import { toJsonLine } from '../corpus/jsonl.js';

export type Format = 'jsonl' | 'table' | 'tsv';

/** White space and control characters become single spaces: a text cannot steer the terminal. */
function printable(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ');
}

/** Pads each column but the last to its widest cell. */
export function aligned(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths: number[] = [];
  for (const row of cells)
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  return cells
    .map(
      (row) =>
        `${row
          .map((cell, i) => cell.padEnd(widths[i]!))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}

const SIDE_CHARS = 40;
const GLOSS_CHARS = 44;
const BLANK_LINE = /\n\s*\n/;

/** The word in brackets, with whole words of its own paragraph around it. */
function inContext(text: string, { start, end }: TaggedSpan): string {
  let before = text
    .slice(Math.max(0, start - SIDE_CHARS), start)
    .split(BLANK_LINE)
    .at(-1)!;
  let after = text.slice(end, end + SIDE_CHARS).split(BLANK_LINE)[0]!;
  if (before.length === SIDE_CHARS) before = `…${before.replace(/^\S*\s/, '')}`;
  if (after.length === SIDE_CHARS) after = `${after.replace(/\s\S*$/, '')}…`;
  return `${before}[${text.slice(start, end)}]${after}`.trim();
}

function shortened(gloss: string): string {
  return gloss.length > GLOSS_CHARS
    ? `${gloss.slice(0, GLOSS_CHARS).replace(/[,;]?\s\S*$/, '')}…`
    : gloss;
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

const TSV_COLUMNS = ['id', 'start', 'end', 'word', 'lemma', 'pos', 'sense', 'synset', 'confidence'];

function asTsv({ id, text, spans }: TaggedDocument, number: number, extras: Extra[]): string {
  const lines = spans.map((span) => {
    const { start, end, lemma, pos, sense, synset, confidence } = span;
    const cells = [
      String(id ?? number),
      start,
      end,
      text.slice(start, end),
      lemma,
      pos,
      sense,
      synset,
      confidence,
    ];
    return tableLine(
      [...cells.map((cell) => cell ?? ''), ...extras.map((name) => EXTRAS[name](span))],
      '\t',
    );
  });
  return lines.join('');
}

const EXTRAS = {
  candidates: (span: TaggedSpan) =>
    span.candidates?.map(({ sense, confidence }) => `${sense} ${confidence}`).join(' | '),
  gloss: (span: TaggedSpan) => span.gloss,
  synonyms: (span: TaggedSpan) => span.synonyms?.join(' | '),
  hypernyms: (span: TaggedSpan) => span.hypernyms?.join(' | '),
};
type Extra = keyof typeof EXTRAS;

export async function* formatted(
  documents: AsyncIterable<TaggedDocument>,
  format: Format,
  { top, details }: { top?: number; details?: boolean },
): AsyncGenerator<string> {
  const extras: Extra[] = [
    ...(top ? (['candidates'] as const) : []),
    ...(details ? (['gloss', 'synonyms', 'hypernyms'] as const) : []),
  ];
  if (format === 'tsv') yield tableLine([...TSV_COLUMNS, ...extras], '\t');
  let number = 0;
  for await (const document of documents) {
    number++;
    yield format === 'jsonl'
      ? toJsonLine(document)
      : format === 'tsv'
        ? asTsv(document, number, extras)
        : asTable(document);
  }
}
