import { chunks } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import { type Batch, batchOf } from '../../engine/batch.js';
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
