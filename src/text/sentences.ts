import type { Range } from './analyser.js';
import { fold } from './tokens.js';

const LINE_BREAK = String.raw`(?:\r\n|\r(?!\n)|[\n\u2028])`;
const BLANK_LINE = String.raw`${LINE_BREAK}[^\S\r\n]*${LINE_BREAK}|\u2029`;
const CLOSERS = String.raw`["'”’»)\]」』＂＇）]{0,4}`;
const BOUNDARY = new RegExp(
  String.raw`([.!?…．]${CLOSERS})(?=\s)|([。！？]+${CLOSERS})|${BLANK_LINE}`,
  'g',
);
const VISIBLE = /\S/g;
const SAME_LINE_THEN_LOWER_CASE = /^[^\S\r\n]+\p{Ll}/u;
const LAST_WORD = /[\p{L}\p{M}\u00ad]+$/u;

// Text with no sentence end is cut at this length, so that no step is handed megabytes at once.
const MAX_SENTENCE_CHARS = 20_000;

/**
 * A blank line always ends a sentence. Closing punctuation does, unless it ends an initial or one
 * of the (lower-case) `abbreviations`, or the line goes on in lower case.
 */
export function* splitSentences(
  text: string,
  abbreviations?: ReadonlySet<string>,
): Generator<Range> {
  for (let start = nextVisible(text, 0); start < text.length; ) {
    const part = text.slice(start, start + MAX_SENTENCE_CHARS);
    const length = firstSentenceLength(part, abbreviations);
    yield { start, end: start + part.slice(0, length).trimEnd().length };
    start = nextVisible(text, start + length);
  }
}

function nextVisible(text: string, offset: number): number {
  VISIBLE.lastIndex = offset;
  return VISIBLE.test(text) ? VISIBLE.lastIndex - 1 : text.length;
}

/** Whether a tab or a run of spaces lies between two tokens, as between columns. An indent is neither. */
export function areApart(text: string, before: Range, after: Range): boolean {
  const gap = text.slice(before.end, after.start);
  return gap !== ' ' && /(?<![\r\n]\s*)(?:\t|[ \u00a0]{3})/.test(gap.slice(0, 40));
}

function firstSentenceLength(text: string, abbreviations?: ReadonlySet<string>): number {
  BOUNDARY.lastIndex = 0;
  for (let match = BOUNDARY.exec(text); match; match = BOUNDARY.exec(text)) {
    const end = BOUNDARY.lastIndex;
    if (match[1] === undefined) return end;
    if (SAME_LINE_THEN_LOWER_CASE.test(text.slice(end, end + 16))) continue;
    const before = text.slice(Math.max(0, match.index - 12), match.index);
    if (!/^[.．]$/.test(match[1]) || !isAbbreviation(before, abbreviations)) return end;
  }
  if (text.length < MAX_SENTENCE_CHARS) return text.length;
  // A comma is the safer cut: no phrase spans one.
  return (
    text.lastIndexOf(', ') + 1 ||
    text.lastIndexOf(' ') + 1 ||
    text.lastIndexOf('\n') + 1 ||
    text.length
  );
}

function isAbbreviation(before: string, abbreviations?: ReadonlySet<string>): boolean {
  const word = fold(LAST_WORD.exec(before)?.[0] ?? '');
  // Many of the languages that have no list write an ordinal so: 3. Oktober.
  const mayBeOrdinal = !abbreviations && /(?<!\d)\d{1,2}$/.test(before);
  return word.length === 1 || mayBeOrdinal || abbreviations?.has(word) === true;
}
