// Which of a word's senses are the common ones, with no labels to count. The weights were fitted on
// the development sets of Spanish, Italian, Dutch and Japanese together.
import { getOrCreate, groupBy, mean } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import { addScaled, dot } from '../../../base/vectors.js';
import { SHARED_ROWS } from '../../../lexicon/lexicon.js';
import { type HeadTensors, headRow } from '../../../model/head.js';
import { SENSE_VECTOR_LENGTH } from '../../definition.js';
import type { SenseSpace } from '../../sense-space.js';
import type { AllWordsRun } from './run.js';
import type { SenseVectors } from './sense-vectors.js';

const WEIGHTS = { logCount: 0.18, englishBias: -1.45, likeWord: 0.1, likeAll: 0.4 };
// The mean of fewer senses than this says little about senses in general.
const FEW_SENSES = 200;

// How much the order counts, for each unit of slope.
const WEIGHT_OF_SLOPE = 1.4;
// As much evidence of no slope as some two hundred words give, so that a small dictionary says little.
const DOUBT = 100;
const MOST_WEIGHT = 1;

/**
 * A linked sense has SemCor's count, less the English model's own bias for it. Any other is taken to
 * be common if its definition is like the word on its own, and like definitions in general.
 */
export async function addCommonness(
  { head, likeWord }: SenseVectors,
  space: SenseSpace,
  { lexicon, inventory, synsetOfClass, watch }: AllWordsRun,
): Promise<void> {
  const centre = new Float32Array(space.encoder.config.hidden);
  const share = 1 / SENSE_VECTOR_LENGTH / (lexicon.classCount + FEW_SENSES);
  for (let row = SHARED_ROWS; row < lexicon.classCount; row++) {
    addScaled(centre, headRow(head, row), share);
    if (turnIsSpent()) await pace(watch.signal);
  }
  const bySynset = new Map<string, number>();
  const inEnglish = (id: string): number =>
    WEIGHTS.logCount * Math.log1p(space.countOf(id)) + WEIGHTS.englishBias * space.biasOf(id);
  const linkOf = (row: number): string | undefined =>
    inventory.synset(synsetOfClass[row]!)!.wordnetId;
  const commonness = (row: number): number => {
    const id = linkOf(row);
    if (id) return getOrCreate(bySynset, id, () => inEnglish(id));
    return WEIGHTS.likeWord * likeWord[row]! + WEIGHTS.likeAll * dot(headRow(head, row), centre);
  };
  for (let word = 0; word < lexicon.wordCount; word++) {
    for (const rows of groupBy(lexicon.classesOf(word), (row) => !linkOf(row)).values())
      if (rows.length > 1) addToBiases(head, rows, rows.map(commonness));
    if (turnIsSpent()) await pace(watch.signal);
  }
}

/** Less their mean, so that a word's chance of being no word stays as it was. */
export function addToBiases(head: HeadTensors, rows: number[], scores: number[]): void {
  const usual = mean(scores);
  for (const [i, row] of rows.entries()) head['head.bias'].values[row]! += scores[i]! - usual;
}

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
