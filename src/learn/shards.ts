// Examples are kept in small batches, the shards, which each epoch deals out anew among its segments.

import { chunks, range, sum } from '../base/collections.js';
import { Random } from '../base/random.js';
import type { TrainingSegment } from '../engine/addon.js';
import { type Batch, sequencesIn } from '../engine/batch.js';
import type { Example } from './example.js';
import type { Schedule } from './student.js';

const PASSES_A_SHARD = 256;
// A checkpoint can be taken after each segment.
const STEPS_A_SEGMENT = 64;

export interface PlannedSegment extends TrainingSegment {
  shards: Batch[];
  epoch: number;
  endsEpoch: boolean;
}

/** Neighbours with the same text stay together, as they share a pass through the encoder. */
export async function shardsOf(
  examples: readonly Example[],
  toBatch: (examples: Example[]) => Promise<Batch>,
  seed: number,
): Promise<Batch[]> {
  const passes: Example[][] = [];
  for (const [i, example] of examples.entries()) {
    if (example.text !== examples[i - 1]?.text) passes.push([]);
    passes.at(-1)!.push(example);
  }
  const shards: Batch[] = [];
  for (const part of chunks(new Random(seed).shuffled(passes), PASSES_A_SHARD))
    shards.push(await toBatch(part.flat()));
  return shards;
}

export function stepsAnEpoch(shards: readonly Batch[], { batchSequences }: Schedule): number {
  return Math.ceil(sum(shards.map(sequencesIn)) / batchSequences);
}

/** It all follows from the seed, so a resumed fit takes the same steps. */
export function planSegments(
  shards: readonly Batch[],
  schedule: Schedule,
  seed: number,
): PlannedSegment[] {
  const total = schedule.epochs * sum(shards.map(sequencesIn));
  const segmentsAnEpoch = Math.ceil(stepsAnEpoch(shards, schedule) / STEPS_A_SEGMENT);
  const random = new Random(seed);
  const segments: PlannedSegment[] = [];
  let done = 0;
  for (const epoch of range(schedule.epochs, 1)) {
    const parts = [...chunks(random.shuffled(shards), Math.ceil(shards.length / segmentsAnEpoch))];
    for (const part of parts) {
      const from = done / total;
      done += sum(part.map(sequencesIn));
      const segment = { epochs: 1, from, to: done / total, seed: random.below(2 ** 32) };
      segments.push({ ...segment, shards: part, epoch, endsEpoch: part === parts.at(-1) });
    }
  }
  return segments;
}
