import { sum } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import type { Batch } from './batch.js';

/** One or more batches, end to end. Either all of them have labels, or none has. */
export async function joinBatches(batches: readonly Batch[], signal?: AbortSignal): Promise<Batch> {
  const joined: Record<string, Int32Array | Float32Array> = {};
  for (const [name, first] of Object.entries(batches[0]!)) {
    const parts = batches.map((batch) => batch[name as keyof Batch]!);
    // A list of offsets opens with 0, and continues from where the part before it ended.
    const isOffsets = name.endsWith('Offsets');
    let next = isOffsets ? 1 : 0;
    const length = next + sum(parts.map((part) => part.length - next));
    const all = first instanceof Int32Array ? new Int32Array(length) : new Float32Array(length);
    for (const part of parts) {
      if (isOffsets) {
        const shift = all[next - 1]!;
        for (let i = 1; i < part.length; i++) all[next++] = shift + part[i]!;
      } else {
        all.set(part, next);
        next += part.length;
      }
      await pace(signal);
    }
    joined[name] = all;
  }
  return joined as unknown as Batch;
}
