// A long document is tagged in parts, which keeps memory flat, spreads it over threads or
// machines, and lets a broken run resume in the middle of it.
import type { Document } from '../corpus/document.js';
import { documentOpening, toJson } from '../corpus/jsonl.js';
import { documentOf, type InputRecord, lengthOf } from '../corpus/record.js';
import type { Chunk } from '../tag/chunk.js';
import { JSON_FRAMES } from '../tag/formats.js';
import { cellsOf } from '../tag/rows.js';
import type { TagRun } from './run.js';

const LONG_CHARS = 2 ** 16;
const PART_CHARS = 2 ** 15;
const BRINGS_SPANS = /"spans"\s*:\s*\[/;

/** The record's document, if it is long and its parts can be tagged apart. */
export function longDocumentOf(record: InputRecord, { settings }: TagRun): Document | undefined {
  if (lengthOf(record) <= LONG_CHARS || settings.discourse) return undefined;
  if ('raw' in record && BRINGS_SPANS.test(record.raw)) return undefined; // spares a parse
  try {
    const document = documentOf(record);
    return document.spans || document.text.length <= LONG_CHARS ? undefined : document;
  } catch {
    return undefined; // tagChunk reports it in its turn
  }
}

/** A chunk for each part. The first comes with what must be written before it. */
export async function* partChunks(
  { file, line }: InputRecord,
  document: Document,
  { model, settings, columns: { names = [] } }: TagRun,
): AsyncGenerator<Required<Pick<Chunk, 'records' | 'part'>> & { opening?: string }> {
  const { id, text } = document;
  const kept = Object.fromEntries(cellsOf(document, names).map((cell, i) => [names[i], cell]));
  const [before] = JSON_FRAMES[settings.format] ?? [];
  for (const part of await model.partsOf(text, PART_CHARS, settings.signal)) {
    // As JSON, its numbers reach another thread as they were written.
    const raw = toJson({ ...kept, id, text: text.slice(part.start, part.end) });
    const hasOpening = part.start === 0 && before !== undefined;
    const opening = hasOpening ? before + documentOpening(document) : undefined;
    yield { records: [{ file, line, raw }], part, opening };
  }
}
