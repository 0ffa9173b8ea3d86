import { groupBy, mean } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import type { AllWordsRun } from './run.js';

// How much the order counts, for each unit of slope. It was fitted as the weights of the vectors were.
const WEIGHT_OF_SLOPE = 1.4;
// As much evidence of no slope as some two hundred words give, so that a small dictionary says little.
const DOUBT = 100;
const MOST_WEIGHT = 1;

/**
 * One dictionary lists a word's commonest sense first, another its oldest, and a third follows no
 * order. No labels are needed to tell: a common sense's definition is the more like the word on its own.
 * Returns a calibration's `rankWeight`, from the slope of that likeness against the log of the rank.
 */
export async function weightOfOrder(
  likeWord: Float32Array,
  { lexicon, watch }: AllWordsRun,
): Promise<number> {
  let [covariance, variance] = [0, DOUBT];
  for (let word = 0; word < lexicon.wordCount; word++) {
    const senses = lexicon.classesOf(word).map((senseClass) => lexicon.classAt(senseClass));
    for (const rivals of groupBy(senses, ({ pos }) => pos).values()) {
      const usual = mean(rivals.map(({ rank }) => Math.log(rank)));
      for (const { rank, number } of rivals) {
        covariance += (usual - Math.log(rank)) * likeWord[number]!;
        variance += (usual - Math.log(rank)) ** 2;
      }
    }
    if (turnIsSpent()) await pace(watch.signal);
  }
  const weight = (WEIGHT_OF_SLOPE * covariance) / variance;
  return Number(Math.max(-MOST_WEIGHT, Math.min(MOST_WEIGHT, weight)).toFixed(2));
}
