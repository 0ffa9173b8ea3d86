import { createHash } from 'node:crypto';
import { pace } from '../base/pacing.js';
import type { Progress } from '../base/watch.js';
import { z } from '../base/zod.js';
import { checkDocument, type Document } from '../corpus/document.js';
import { dialectOf, readRecords } from '../corpus/read.js';
import { type InputRecord, lengthOf, textOf } from '../corpus/record.js';
import type { Chunk } from '../tag/chunk.js';
import { longDocumentOf, partChunks } from './long-documents.js';
import type { TagRun } from './run.js';

// What a record costs beside its text, so that a chunk of tiny ones stays small.
const RECORD_CHARS = 32;

/** A place in a shard. */
export const positionSchema = z.object({
  /** How many records begin before it, and a hash of them. */
  records: z.int(),
  digest: z.string(),
  /** Where it lies in the last of them, if that is not yet whole. */
  offset: z.int().optional(),
  /** Whether any of its spans are written, so that the next needs a comma. */
  hasSpans: z.boolean().optional(),
  hasHeader: z.boolean().optional(),
});
export type Position = z.output<typeof positionSchema>;

export interface Cut {
  chunk: Chunk;
  /** To be written before the chunk's output. */
  opening?: string;
  chars: number;
  end: Position;
  /** How much of the files lies before `end`. */
  progress?: Progress;
}

/** Cuts the shard's records into chunks, one of which ends after `cutAfter` records. */
export async function* chunksOf(run: TagRun, cutAfter = 0): AsyncGenerator<Cut, void> {
  const { files, settings, tagger, columns } = run;
  const { text, shard, format, signal, onWarning } = settings;
  const cutter = new Cutter(run);
  const batches =
    text === undefined
      ? readRecords(files, {
          ...dialectOf(settings),
          keepConllu: format === 'conllu',
          signal,
          onWarning,
          onProgress: (progress) => (cutter.progress = progress),
        })
      : [[{ file: '--text', document: checkDocument({ text }, '--text') }]];
  // A pipe's next line may be long in coming, so there a chunk ends with each read.
  const isLive = files.some(({ isPipe }) => isPipe);

  let seen = 0;
  try {
    for await (const batch of batches) {
      for (const record of batch) {
        columns.takeFrom(record);
        if (++seen !== shard.first + cutter.taken * shard.step) continue;
        const document = longDocumentOf(record, run);
        if (document) {
          yield* cutter.inParts(record, document);
          continue;
        }
        cutter.add(record);
        if (cutter.taken === cutAfter || cutter.chars >= tagger.chunkChars) yield* cutter.flush();
      }
      if (isLive) yield* cutter.flush();
      await pace(signal);
    }
  } catch (error) {
    yield* cutter.flush(); // what came before the fault is still tagged
    throw error;
  }
  yield* cutter.flush();
}

/** Gathers records, and numbers and hashes them as it gives them out. */
class Cutter {
  taken = 0;
  chars = 0;
  /** How much of the files has been read. */
  progress?: Progress;
  private bytesGivenOut = 0;
  private readonly records: InputRecord[] = [];
  private readonly hash = createHash('sha256');

  constructor(private readonly run: TagRun) {}

  add(record: InputRecord): void {
    this.records.push(record);
    this.chars += RECORD_CHARS + lengthOf(record);
    this.taken++;
  }

  flush(): Cut[] {
    return this.records.length > 0 ? [this.cut()] : [];
  }

  async *inParts(record: InputRecord, document: Document): AsyncGenerator<Cut> {
    const from = this.bytesGivenOut;
    // The files have been read past the long document, which the records before it have not earned.
    for (const cut of this.flush()) yield { ...cut, progress: undefined };
    this.add(record);
    const { chunk, end, progress } = this.cut();
    for await (const { records, part, opening } of partChunks(record, document, this.run)) {
      const share = part.end / document.text.length;
      yield {
        chunk: { ...chunk, records, part },
        opening,
        chars: part.end - part.start,
        end: part.isLast ? end : { ...end, offset: part.end },
        progress: progress && { ...progress, done: from + share * (progress.done - from) },
      };
      await pace(this.run.settings.signal);
    }
  }

  private cut(): Cut {
    const { hash, taken, chars, progress } = this;
    const { first, step } = this.run.settings.shard;
    const records = this.records.splice(0);
    hash.update(records.map(textOf).join('\n')).update('\n');
    this.chars = 0;
    this.bytesGivenOut = progress?.done ?? 0;
    const columns = this.run.columns.names;
    const chunk = { records, first: first + (taken - records.length) * step, step, columns };
    return { chunk, chars, end: { records: taken, digest: hash.copy().digest('hex') }, progress };
  }
}

/** Reads past what an earlier run tagged, and tells whether that is still the same. */
export async function skipTo(
  position: Position,
  cuts: AsyncIterator<Cut, void>,
  onProgress?: (progress: Progress) => void,
): Promise<boolean> {
  for (let next = await cuts.next(); !next.done; next = await cuts.next()) {
    const { end, progress } = next.value;
    if (progress) onProgress?.(progress);
    if (end.records < position.records) continue;
    if (end.digest !== position.digest) return false;
    if (end.offset === position.offset) return true;
  }
  return false;
}
