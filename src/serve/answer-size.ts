// A span with its candidates and details takes thousands of times the memory of its word, so the
// service reckons with the size of an answer before it makes one.
import { PolysemeError } from '../base/errors.js';
import { pace } from '../base/pacing.js';
import type { Document } from '../corpus/document.js';
import type { TagOptions } from '../tag/decide.js';
import type { Model } from '../tag/model.js';
import { foundIn, recognisedIn } from '../tag/questions.js';
import { proseOf } from '../text/markup.js';

const HEAP_BYTES = { span: 320, details: 640, candidate: 64 };
// A word and a space.
const FEWEST_CHARS_A_SPAN = 2;
const MOST_HEAP_BYTES = 64 * 2 ** 20;

function heapBytesOfSpan({ top = 0, details }: TagOptions, candidates = top): number {
  const { span, candidate } = HEAP_BYTES;
  return span + (details ? HEAP_BYTES.details : 0) + candidate * Math.min(top, candidates);
}

/** For a body or a text of this length, whatever it holds. */
export function mostHeapBytes(length: number, options: TagOptions): number {
  return (length / FEWEST_CHARS_A_SPAN) * heapBytesOfSpan(options);
}

export function mostHeapBytesOf({ text, spans }: Document, options: TagOptions): number {
  return spans ? spans.length * heapBytesOfSpan(options) : mostHeapBytes(text.length, options);
}

/** For a document that must be tagged whole. If need be it finds the words, which is quick beside tagging them. */
export async function checkAnswerSize(
  model: Model,
  document: Document,
  options: TagOptions,
  place: string,
): Promise<void> {
  if (mostHeapBytesOf(document, options) <= MOST_HEAP_BYTES) return;
  let bytes = 0;
  const { spans } = document;
  const { text } = spans ? document : await proseOf(document.text, options.signal);
  for (const tagger of model.taggers) {
    for (const section of spans ? recognisedIn(text, spans, tagger) : foundIn(text, tagger)) {
      for (const { candidates } of section) bytes += heapBytesOfSpan(options, candidates.length);
      if (bytes > MOST_HEAP_BYTES) {
        const message = `${place}: too many spans for a document that is tagged whole, as one is with given spans or discourse. Split it, or ask for less with top and details.`;
        throw new PolysemeError('TOO_LARGE', message);
      }
      await pace(options.signal);
    }
  }
}
