import { chunks } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { mapInOrder } from '../base/streams.js';
import type { Document } from '../corpus/document.js';
import {
  contentsOf,
  DOCUMENT_CLOSING,
  documentOpening,
  toJson,
  toJsonLine,
} from '../corpus/jsonl.js';
import { fromCodePoints } from '../corpus/offsets.js';
import type { TagOptions } from '../tag/decide.js';
import { spansInWhole } from '../tag/formats.js';
import { withProse } from '../tag/marked-up.js';
import type { Model } from '../tag/model.js';
import type { TextPart } from '../tag/parts.js';
import { checkAnswerSize, mostHeapBytesOf } from './answer-size.js';
import type { ResponseWriter } from './connection.js';

// Most requests hold a sentence, and are spared the cost of a stream.
const SHORT_TEXT_CHARS = 2 ** 10;
const PART_CHARS = 2 ** 12;
// Less than `tagAll` reads ahead: enough to keep the model busy, and little for others to wait behind.
const CHARS_AHEAD_A_CORE = 2 ** 12;
const HEAP_BYTES_AHEAD = 8 * 2 ** 20;
const FEWEST_DOCUMENT_CHARS = 128;
// With more, making their JSON would hold up the event loop.
const SPANS_A_WRITE = 256;

/** What the model is given at a time: a whole document, or a part of a long one. */
interface Piece {
  index: number;
  input: Document;
  part?: TextPart;
}

/** Tags a document or a list and writes its JSON, piece by piece, so that a long answer is never held whole. */
export async function writeAnswer(
  writer: ResponseWriter,
  model: Model,
  body: Document | Document[],
  options: TagOptions,
): Promise<number> {
  const isList = Array.isArray(body);
  if (!isList && !body.spans && body.text.length <= SHORT_TEXT_CHARS) {
    await writer.write(toJsonLine(await model.tag(body, options)));
    return 1;
  }
  const documents = isList ? body : [body];
  for (const [i, document] of documents.entries()) {
    if (canBeCut(document, options)) continue;
    const place = isList ? `body[${i}]` : 'body';
    const inUtf16 = options.offsets === 'codepoints' ? fromCodePoints(document, place) : document;
    await checkAnswerSize(model, inUtf16, options, place);
  }

  const charsAhead = CHARS_AHEAD_A_CORE * model.cores;
  const results = mapInOrder(
    piecesOf(documents, model, options),
    async (piece) => ({ ...piece, tagged: await model.tag(piece.input, options) }),
    1,
    ({ input }) =>
      Math.max(
        Math.max(FEWEST_DOCUMENT_CHARS, input.text.length) / charsAhead,
        mostHeapBytesOf(input, options) / HEAP_BYTES_AHEAD,
      ),
  );
  let hasSpans = false;
  if (isList) await writer.write('[');
  for await (const { index, part, tagged } of results) {
    const { start, isLast } = part ?? { start: 0, isLast: true };
    const comma = index > 0 ? ',' : '';
    if (!part && tagged.spans.length <= SPANS_A_WRITE) {
      await writer.write(comma + toJson(tagged));
      continue;
    }
    if (start === 0) {
      await writer.write(comma + documentOpening(documents[index]!));
      hasSpans = false;
    }
    for (const spans of chunks(spansInWhole(tagged.spans, part, options.offsets), SPANS_A_WRITE)) {
      await writer.write((hasSpans ? ',' : '') + contentsOf(spans));
      hasSpans = true;
      if (turnIsSpent()) await pace(options.signal);
    }
    if (isLast) await writer.write(DOCUMENT_CLOSING);
  }
  await writer.write(isList ? ']\n' : '\n');
  return documents.length;
}

function canBeCut({ spans }: Document, { discourse }: TagOptions): boolean {
  return !spans && !discourse;
}

async function* piecesOf(
  documents: Document[],
  model: Model,
  options: TagOptions,
): AsyncGenerator<Piece> {
  for (const [index, input] of documents.entries()) {
    const { text } = input;
    if (text.length <= PART_CHARS || !canBeCut(input, options)) {
      yield { index, input };
      continue;
    }
    for (const part of await model.partsOf(text, PART_CHARS, options.signal))
      yield {
        index,
        input: withProse({ text: text.slice(part.start, part.end) }, part.prose),
        part,
      };
  }
}
