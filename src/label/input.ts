import { createHash } from 'node:crypto';
import { pace } from '../base/pacing.js';
import type { Progress } from '../base/watch.js';
import { checkDocument } from '../corpus/document.js';
import type { InputFile } from '../corpus/list-files.js';
import { dialectOf, readRecords } from '../corpus/read.js';
import { type InputRecord, textOf } from '../corpus/record.js';
import type { Chunk } from './labeller.js';
import type { TagFilesSettings } from './options.js';

// What a record costs beside its text, so that a chunk of tiny ones stays small.
const RECORD_CHARS = 32;

/** A place in a shard: how many records lie before it, and a hash of them. */
export interface Position {
  records: number;
  digest: string;
}

export interface Cut {
  chunk: Chunk;
  chars: number;
  end: Position;
  /** How much of the files had been read. */
  progress?: Progress;
}

/** Cuts the shard's records into chunks, one of which ends after `cutAfter` records. */
export async function* chunksOf(
  files: readonly InputFile[],
  { text, shard, format, signal, onWarning, ...settings }: TagFilesSettings,
  chunkChars: number,
  cutAfter = 0,
): AsyncGenerator<Cut, void> {
  let progress: Progress | undefined;
  const batches =
    text === undefined
      ? readRecords(files, {
          ...dialectOf(settings),
          keepConllu: format === 'conllu',
          signal,
          onWarning,
          onProgress: (latest) => (progress = latest),
        })
      : [[{ file: '--text', document: checkDocument({ text }, '--text') }]];
  // A pipe's next line may be long in coming, so there a chunk ends with each read.
  const isLive = files.some(({ isPipe }) => isPipe);

  const hash = createHash('sha256');
  let records: InputRecord[] = [];
  let chars = 0;
  let seen = 0;
  let taken = 0;
  const cut = (): Cut => {
    hash.update(records.map(textOf).join('\n')).update('\n');
    const first = shard.first + (taken - records.length) * shard.step;
    const end = { records: taken, digest: hash.copy().digest('hex') };
    const made = { chunk: { records, first, step: shard.step }, chars, end, progress };
    records = [];
    chars = 0;
    return made;
  };
  try {
    for await (const batch of batches) {
      for (const record of batch) {
        if (++seen !== shard.first + taken * shard.step) continue;
        records.push(record);
        chars += RECORD_CHARS + ('document' in record ? record.document.text : record.raw).length;
        if (++taken === cutAfter || chars >= chunkChars) yield cut();
      }
      if (isLive && records.length > 0) yield cut();
      await pace(signal);
    }
  } catch (error) {
    if (records.length > 0) yield cut(); // what came before the fault is still labelled
    throw error;
  }
  if (records.length > 0) yield cut();
}

/** Reads past what an earlier run labelled, and tells whether that is still the same. */
export async function skipTo(
  position: Position,
  cuts: AsyncIterator<Cut, void>,
  onProgress?: (progress: Progress) => void,
): Promise<boolean> {
  for (let next = await cuts.next(); !next.done; next = await cuts.next()) {
    const { end, progress } = next.value;
    if (progress) onProgress?.(progress);
    if (end.records === position.records) return end.digest === position.digest;
  }
  return false;
}
