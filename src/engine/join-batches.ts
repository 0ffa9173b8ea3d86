import { sum } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import type { Batch } from './batch.js';

/** Batches end to end. Either all of them have labels, or none has. */
export async function joinBatches(batches: readonly Batch[], signal?: AbortSignal): Promise<Batch> {
  const values = async <T extends Int32Array | Float32Array>(
    Type: new (length: number) => T,
    name: keyof Batch,
  ): Promise<T> => {
    const parts = batches.map((batch) => batch[name]!);
    const all = new Type(sum(parts.map((part) => part.length)));
    let next = 0;
    for (const part of parts) {
      all.set(part, next);
      next += part.length;
      await pace(signal);
    }
    return all;
  };
  // A list of offsets opens with 0, and continues from where the part before it ended.
  const offsets = async (name: keyof Batch): Promise<Int32Array> => {
    const parts = batches.map((batch) => batch[name]!);
    const all = new Int32Array(1 + sum(parts.map((part) => part.length - 1)));
    let next = 1;
    for (const part of parts) {
      const shift = all[next - 1]!;
      for (let i = 1; i < part.length; i++) all[next++] = shift + part[i]!;
      await pace(signal);
    }
    return all;
  };
  const joined: Batch = {
    tokens: await values(Int32Array, 'tokens'),
    tokenOffsets: await offsets('tokenOffsets'),
    targetOffsets: await offsets('targetOffsets'),
    targetStarts: await values(Int32Array, 'targetStarts'),
    targetEnds: await values(Int32Array, 'targetEnds'),
    candidateOffsets: await offsets('candidateOffsets'),
    candidates: await values(Int32Array, 'candidates'),
  };
  if (batches[0]?.labels) {
    joined.labels = await values(Float32Array, 'labels');
    joined.weights = await values(Float32Array, 'weights');
  }
  return joined;
}
