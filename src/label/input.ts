import { pace } from '../base/pacing.js';
import type { InputRecord } from '../corpus/record.js';
import type { Chunk } from './labeller.js';

// What a record costs beside its text, so that a chunk of tiny ones stays small.
const RECORD_CHARS = 32;

export interface Cut {
  chunk: Chunk;
  chars: number;
}

/** A pipe's next line may be long in coming, so there a chunk ends with each read. */
export async function* chunksOf(
  batches: Iterable<InputRecord[]> | AsyncIterable<InputRecord[]>,
  { first, step }: Pick<Chunk, 'first' | 'step'>,
  chunkChars: number,
  isLive: boolean,
  signal?: AbortSignal,
): AsyncGenerator<Cut> {
  let records: InputRecord[] = [];
  let [chars, number] = [0, 0];
  const cut = (): Cut => {
    const made = { chunk: { records, first, step }, chars };
    first += records.length * step;
    [records, chars] = [[], 0];
    return made;
  };
  for await (const batch of batches) {
    for (const record of batch) {
      if (++number !== first + records.length * step) continue;
      records.push(record);
      chars += RECORD_CHARS + ('json' in record ? record.json : record.document.text).length;
      if (chars >= chunkChars) yield cut();
    }
    if (isLive && records.length > 0) yield cut();
    await pace(signal);
  }
  if (records.length > 0) yield cut();
}
