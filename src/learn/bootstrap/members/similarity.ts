import { groupBy } from '../../../base/collections.js';
import { addScaled, dot, normaliseParts } from '../../../base/vectors.js';
import { inStage } from '../../../base/watch.js';
import { type HeadTensors, headRow, zeroHead } from '../../../model/head.js';
import { classOf, type Example } from '../../example.js';
import type { Features } from '../../features.js';
import type { BootstrapRun } from '../plan.js';
import { type EncoderUse, isTaught } from '../recipe.js';
import { taughtHead } from './taught.js';
import { type TrainingSet, trustIn } from './trust.js';

const COSINE_SCALE = 30;

/** A head that needs no training. */
export function untrainedHead(
  trainingSet: TrainingSet,
  features: Features,
  use: EncoderUse,
  run: BootstrapRun,
  stage: string,
): Promise<HeadTensors> {
  return isTaught(use)
    ? taughtHead(trainingSet, features, use.sentenceShare, run, stage)
    : similarityHead(trainingSet.examples, features, use.sentenceShare, run, stage);
}

/**
 * A sense's score is the cosine with the mean of its examples, taken
 * source by source. Cosines are measured from the centre of all the examples, as an encoder's
 * vectors share a large part that says nothing of any sense.
 */
async function similarityHead(
  examples: readonly Example[],
  features: Features,
  sentenceShare: number,
  { lexicon, recipe, watch }: BootstrapRun,
  stage: string,
): Promise<HeadTensors> {
  const { width, parts } = features;
  const rows = await features.rowsOf(examples, inStage(watch, stage));
  const centre = await features.meanOf(rows);
  const spread = Math.sqrt(Math.max(0.01, 1 - dot(centre, centre) / parts));
  const head = zeroHead(lexicon.classCount, width);

  for (const [senseClass, indices] of groupBy(examples.keys(), (i) => classOf(examples[i]!))) {
    const prototype = new Float32Array(width);
    for (const [source, same] of groupBy(indices, (i) => examples[i]!.source)) {
      const direction = await features.meanOf(same.map((i) => rows[i]!));
      addScaled(direction, centre, -1);
      addScaled(prototype, normaliseParts(direction, parts), trustIn(source, same.length, recipe));
    }
    normaliseParts(prototype, parts);
    const row = headRow(head, senseClass);
    addScaled(
      row,
      parts === 2 ? mixed(prototype, sentenceShare) : prototype,
      COSINE_SCALE / spread,
    );
    head['head.bias'].values[senseClass] = -dot(row, centre);
  }
  return head;
}

/**
 * For vectors of [target, sentence]. A target is compared with both halves of the prototype: it is
 * often nearer to a whole definition than to the word that is being defined.
 */
function mixed(prototype: Float32Array, sentenceShare: number): Float32Array {
  const half = prototype.length / 2;
  return prototype.map((value, i) =>
    i < half ? ((1 - sentenceShare) * (value + prototype[half + i]!)) / 2 : sentenceShare * value,
  );
}
