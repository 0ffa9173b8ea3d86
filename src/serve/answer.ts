import { Readable } from 'node:stream';
import { chunks, sum } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import type { TaggedDocument } from '../corpus/document.js';
import { contentsOf, DOCUMENT_CLOSING, documentOpening, toJsonLine } from '../corpus/jsonl.js';

const SPANS_PER_PIECE = 1000;
const PIECE_CHARS = 2 ** 16;

export type Tagged = TaggedDocument | TaggedDocument[];

/** JSON. A long answer is a stream: as one string it would block the event loop, or not fit at all. */
export function serialised(tagged: Tagged): string | Readable {
  const size = Array.isArray(tagged)
    ? sum(tagged.map(({ spans }) => 1 + spans.length))
    : tagged.spans.length;
  if (size <= SPANS_PER_PIECE) return toJsonLine(tagged);
  return Readable.from(paced(piecesOf(tagged)), { objectMode: false });
}

function* piecesOf(tagged: Tagged): Generator<string> {
  if (Array.isArray(tagged)) {
    for (const [i, document] of tagged.entries()) {
      yield i === 0 ? '[' : ',';
      yield* piecesOf(document);
    }
    yield ']';
    return;
  }
  yield documentOpening(tagged);
  let separator = '';
  for (const part of chunks(tagged.spans, SPANS_PER_PIECE)) {
    yield separator + contentsOf(part);
    separator = ',';
  }
  yield DOCUMENT_CLOSING;
}

async function* paced(pieces: Iterable<string>): AsyncGenerator<string> {
  let text = '';
  for (const piece of pieces) {
    text += piece;
    if (text.length < PIECE_CHARS) continue;
    yield text;
    text = '';
    await pace();
  }
  yield `${text}\n`;
}
