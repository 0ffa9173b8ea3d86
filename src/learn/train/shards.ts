import { chunks } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import { type Batch, batchOf } from '../../models/batch.js';
import type { Course, Example, Student } from './course.js';

const SHARD_PASSES = 256;

/** Examples as a network reads them, in small batches that each epoch deals out anew. */
export async function shardsOf(
  examples: readonly Example[],
  { encoder }: Student,
  { lexicon }: Course,
  random: Random,
): Promise<Batch[]> {
  const passes: Example[][] = [];
  for (const [i, example] of examples.entries()) {
    if (example.text !== examples[i - 1]?.text) passes.push([]);
    passes.at(-1)!.push(example);
  }
  const shards: Batch[] = [];
  for (const part of chunks(random.shuffled(passes), SHARD_PASSES))
    shards.push(await batchOf(encoder, part.flat(), lexicon));
  return shards;
}

export function sequencesIn({ tokenOffsets }: Batch): number {
  return tokenOffsets.length - 1;
}

/** Labelled batches, end to end. */
export function joined(batches: readonly Batch[]): Batch {
  const values = <T extends Int32Array | Float32Array>(
    Type: new (length: number) => T,
    name: keyof Batch,
  ): T => {
    const all = new Type(batches.reduce((length, batch) => length + batch[name]!.length, 0));
    let next = 0;
    for (const batch of batches) {
      all.set(batch[name]!, next);
      next += batch[name]!.length;
    }
    return all;
  };
  const offsets = (name: keyof Batch): Int32Array => {
    const all = new Int32Array(
      batches.reduce((length, batch) => length + batch[name]!.length - 1, 1),
    );
    let next = 1;
    for (const { [name]: own } of batches) {
      const shift = all[next - 1]!;
      for (let i = 1; i < own!.length; i++) all[next++] = shift + own![i]!;
    }
    return all;
  };
  return {
    tokens: values(Int32Array, 'tokens'),
    tokenOffsets: offsets('tokenOffsets'),
    targetOffsets: offsets('targetOffsets'),
    targetStarts: values(Int32Array, 'targetStarts'),
    targetEnds: values(Int32Array, 'targetEnds'),
    candidateOffsets: offsets('candidateOffsets'),
    candidates: values(Int32Array, 'candidates'),
    labels: values(Float32Array, 'labels'),
    weights: values(Float32Array, 'weights'),
  };
}
