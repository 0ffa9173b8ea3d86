import { unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { type Document, NO_SENSE, type TaggedSpan } from '../corpus/document.js';
import { documentInUtf16 } from '../corpus/offsets.js';
import { type InputRecord, placeOf, textOf } from '../corpus/record.js';
import type { Prose } from '../text/markup/prose.js';
import { proseOf } from '../text/markup.js';
import type { Chunk, ChunkSettings, Reject, TaggedChunk } from './chunk.js';
import { type Format, formatterFor, ROW_FORMATS } from './formats.js';
import { knownProse, withProse } from './marked-up.js';
import type { Model } from './model.js';
import { otherFields } from './rows.js';

// These have words in their context and no offsets, so they show a text without its markup.
const PROSE_FORMATS: readonly Format[] = ['table', 'conllu'];

/** Tags in this process: on a worker thread, if the model has one ready. */
export function tagLocally(
  model: Model,
  chunk: Chunk,
  settings: ChunkSettings,
  signal?: AbortSignal,
): Promise<TaggedChunk> {
  return model.during(
    () =>
      model.workers.tagChunk(chunk, settings, signal) ?? tagChunk(model, chunk, settings, signal),
  );
}

/** Parses, tags and formats. Every chunk comes to this, on whichever thread or machine. */
export async function tagChunk(
  model: Model,
  { records, first, step, part, columns, isProse }: Chunk,
  { format, skipBad, sense, offsets, ...options }: ChunkSettings,
  signal?: AbortSignal,
): Promise<TaggedChunk> {
  const write = await formatterFor({ format, sense, offsets, columns, ...options }, model.language);
  const faults = new Map<InputRecord, unknown>();
  const parsed: Document[] = [];
  for (const record of records) {
    try {
      const document = documentInUtf16(record, offsets);
      parsed.push(part || isProse ? withProse(document, part?.prose) : document);
    } catch (error) {
      faults.set(record, error);
    }
    if (turnIsSpent()) await pace(signal);
  }

  if (PROSE_FORMATS.includes(format))
    for (const [i, document] of parsed.entries()) parsed[i] = await asProse(document, signal);

  const details = options.details || format === 'table';
  const tagged = model.tagAll(parsed, { ...options, details, signal });
  const inputs = parsed.values();
  const rejects: Reject[] = [];
  const isWanted = (span: TaggedSpan): boolean =>
    span.confidence !== undefined && sense!.includes(span.sense ?? NO_SENSE);
  let [text, documents, spans] = ['', 0, 0];
  for (const [i, record] of records.entries()) {
    const document = faults.has(record) ? undefined : (await tagged.next()).value;
    try {
      if (!document) throw faults.get(record);
      const input = inputs.next().value!;
      if (sense) document.spans = document.spans.filter(isWanted);
      const hasSides = sense && ROW_FORMATS.includes(format) && document.spans.length > 0;
      const shown = hasSides ? withProse(document, await proseIn(input, signal)) : document;
      text += write(shown, first + i * step, part);
      if (!part || part.isLast) documents++;
      spans += document.spans.length;
    } catch (error) {
      rejects.push(rejectOf(record, error));
      if (!skipBad) break;
    }
  }
  await tagged.return(undefined);
  const fields = ROW_FORMATS.includes(format) ? unique(parsed.flatMap(otherFields)) : [];
  return { output: new TextEncoder().encode(text), rejects, documents, spans, fields };
}

/** A document's own spans may lie in its markup, so it keeps that. */
async function asProse(document: Document, signal?: AbortSignal): Promise<Document> {
  if (document.spans) return document;
  const { text } = await proseIn(document, signal);
  return withProse({ ...document, text });
}

async function proseIn(document: Document, signal?: AbortSignal): Promise<Prose> {
  return knownProse(document) ?? proseOf(document.text, signal);
}

function rejectOf(record: InputRecord, error: unknown): Reject {
  if (!(error instanceof PolysemeError)) throw error;
  const { code, message } = error;
  return {
    file: record.file,
    line: record.line,
    code,
    error: message.startsWith(`${record.file}:`) ? message : `${placeOf(record)}: ${message}`,
    record: textOf(record),
  };
}
