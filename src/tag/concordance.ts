// Words in their context, for a person to read.
import { aligned, printable, WIDE, widthOf } from '../base/columns.js';
import type { TaggedDocument, TaggedSpan } from '../corpus/document.js';
import type { Range } from '../text/analyser.js';

const SIDE_CHARS = 40;
const GLOSS_CHARS = 44;
// Room for a word in brackets, beside what follows it.
const WORD_CHARS = 14;
const BLANK_LINE = /\n\s*\n/;

/** Whole words of the word's own paragraph, on each side of it. */
export function sidesOf(text: string, { start, end }: Range): { before: string; after: string } {
  const isWide = text.slice(Math.max(0, start - 1), end + 1).search(WIDE) >= 0;
  const side = isWide ? SIDE_CHARS / 2 : SIDE_CHARS;
  let before = text
    .slice(Math.max(0, start - side), start)
    .split(BLANK_LINE)
    .at(-1)!;
  let after = text.slice(end, end + side).split(BLANK_LINE)[0]!;
  if (before.length === side) before = `…${before.replace(/^\S*\s/, '')}`;
  if (after.length === side) after = `${after.replace(/\s\S*$/, '')}…`;
  return { before, after };
}

function inContext(text: string, span: Range): string {
  const { before, after } = sidesOf(text, span);
  return `${before}[${text.slice(span.start, span.end)}]${after}`.trim();
}

export function shortened(gloss: string): string {
  return gloss.length > GLOSS_CHARS
    ? `${gloss.slice(0, GLOSS_CHARS).replace(/[,;]?\s\S*$/, '')}…`
    : gloss;
}

function answerOf({ sense, confidence }: TaggedSpan): string {
  return sense ?? (confidence ? '(no listed sense)' : '(no answer)');
}

export function asTable({ text, spans }: TaggedDocument): string {
  return aligned(
    spans.flatMap((span) => [
      [
        inContext(text, span),
        answerOf(span),
        span.confidence?.toFixed(2) ?? '',
        shortened(span.gloss ?? ''),
      ],
      ...(span.candidates ?? [])
        .filter(({ sense }) => sense !== span.sense)
        .map(({ sense, confidence }) => ['', sense, confidence.toFixed(2)]),
    ]),
  );
}

/** The widths are fixed, so that the words of all documents stand in one column. */
export function asConcordance(
  { text, spans }: TaggedDocument,
  id: string,
  namesSense: boolean,
): string {
  const fill = (cell: string, width: number): string =>
    ' '.repeat(Math.max(0, width - widthOf(cell)));
  const lines = spans.map((span) => {
    const { before, after } = sidesOf(text, span);
    const left = printable(before);
    const right = printable(`[${text.slice(span.start, span.end)}]${after}`);
    const cells = [
      `${fill(left, SIDE_CHARS + 1)}${left}${right}${fill(right, SIDE_CHARS + WORD_CHARS)}`,
      span.confidence?.toFixed(2),
      ...(namesSense ? [printable(answerOf(span))] : []),
      printable(id),
    ];
    return `${cells.join('  ')}\n`;
  });
  return lines.join('');
}
