// polyseme counts UTF-16 units throughout. Python counts code points, so for it spans are converted
// as they come in and go out. The two differ by the surrogate pairs before a place.

import { badInput } from '../base/validate.js';
import { z } from '../base/zod.js';
import type { Range } from '../text/analyser.js';
import { type Document, partsSchema, type Span } from './document.js';
import { documentOf, type InputRecord, placeOf } from './record.js';

export const offsetsSchema = z.enum(['utf16', 'codepoints']).default('utf16');
export type Offsets = z.output<typeof offsetsSchema>;

const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

/** Where each character of two units starts. */
export function pairsIn(text: string): number[] {
  return Array.from(text.matchAll(SURROGATE_PAIR), ({ index }) => index);
}

/** Copies of the spans, with each offset moved, and those of their parts too. */
export function moved<T extends Span>(spans: readonly T[], move: (offset: number) => number): T[] {
  const one = <R extends Range>(range: R): R => ({
    ...range,
    start: move(range.start),
    end: move(range.end),
  });
  // A caller's own field may be named `parts` too.
  return spans.map((span) =>
    span.parts && partsSchema.safeParse(span.parts).success
      ? { ...one(span), parts: (span.parts as Range[]).map(one) }
      : one(span),
  );
}

export function toCodePoints<T extends Span>(spans: T[], text: string): T[] {
  const pairs = pairsIn(text);
  if (pairs.length === 0) return spans;
  return moved(spans, (offset) => offset - countWhile(pairs, (start) => start < offset));
}

/** The document with its own spans, which count code points, in UTF-16. */
export function fromCodePoints(document: Document, place: string): Document {
  const { text, spans } = document;
  const pairs = spans ? pairsIn(text) : [];
  if (!spans || pairs.length === 0) return document;
  const length = text.length - pairs.length;
  const outside = spans.findIndex(({ end }) => end > length);
  if (outside >= 0) {
    const { start, end } = spans[outside]!;
    const fault = `${start}..${end} lies outside its text of ${length} code points`;
    throw badInput(place, `spans[${outside}]: ${fault}`);
  }
  const toUnits = (offset: number): number =>
    offset + countWhile(pairs, (start, i) => start - i < offset);
  return { ...document, spans: moved(spans, toUnits) };
}

/** A record's document in UTF-16. `offsets` tells only what the file's own offsets count. */
export function documentInUtf16(record: InputRecord, offsets: Offsets): Document {
  const document = documentOf(record);
  const hasOwnOffsets = 'raw' in record && !record.isUtf16;
  return offsets === 'codepoints' && hasOwnOffsets
    ? fromCodePoints(document, placeOf(record))
    : document;
}

/** By bisection, so `holds` must be true of all items up to some place, and of none after it. */
function countWhile(items: readonly number[], holds: (item: number, i: number) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(items[middle]!, middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
