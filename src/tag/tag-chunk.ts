import { PolysemeError } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import type { Document } from '../corpus/document.js';
import { documentOf, type InputRecord, placeOf, textOf } from '../corpus/record.js';
import type { Chunk, ChunkSettings, Reject, TaggedChunk } from './chunk.js';
import { formatterFor } from './formats.js';
import type { Model } from './model.js';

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
  { records, first, step, part }: Chunk,
  { format, skipBad, ...options }: ChunkSettings,
  signal?: AbortSignal,
): Promise<TaggedChunk> {
  const write = await formatterFor({ format, ...options }, model.language);
  const faults = new Map<InputRecord, unknown>();
  const parsed: Document[] = [];
  for (const record of records) {
    try {
      parsed.push(documentOf(record));
    } catch (error) {
      faults.set(record, error);
    }
    if (turnIsSpent()) await pace(signal);
  }

  const details = options.details || format === 'table';
  const tagged = model.tagAll(parsed, { ...options, details, signal });
  const rejects: Reject[] = [];
  let [text, documents, spans] = ['', 0, 0];
  for (const [i, record] of records.entries()) {
    const document = faults.has(record) ? undefined : (await tagged.next()).value;
    try {
      if (!document) throw faults.get(record);
      text += write(document, first + i * step, part);
      if (!part || part.isLast) documents++;
      spans += document.spans.length;
    } catch (error) {
      rejects.push(rejectOf(record, error));
      if (!skipBad) break;
    }
  }
  await tagged.return(undefined);
  return { output: new TextEncoder().encode(text), rejects, documents, spans };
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
