import { groupBy, mean } from '../../../base/collections.js';
import { pace } from '../../../base/pacing.js';
import { addScaled, dot } from '../../../base/vectors.js';
import { inStage } from '../../../base/watch.js';
import { type HeadTensors, headRow, zeroHead } from '../../../model/head.js';
import { SENSE_VECTOR_LENGTH } from '../../definition.js';
import { classOf } from '../../example.js';
import type { Features } from '../../features.js';
import type { BorrowedRow } from '../../sense-space.js';
import type { BootstrapRun } from '../plan.js';
import { type TrainingSet, trustIn } from './trust.js';

// With fewer real uses than this, the examples help to say what a word's usual use is.
const FEWEST_USES = 5;
// A definition that is nearer than the others to all of a word's uses owes that partly to its wording.
const LEAD_DISCOUNT = 0.3;
const LEAD_DOUBT = 20;
// Mixing in the sentence's vector shrinks the differences between scores by about this share.
const SHARPENING = 0.1;

/**
 * The sense encoder's head. A sense's score is that of its definition, as the encoder was taught.
 * To that, each source adds how far a use differs from the word's usual one in the way that the
 * source's examples do. So a sense gains nothing by merely having examples.
 */
export async function taughtHead(
  trainingSet: TrainingSet,
  features: Features,
  sentenceShare: number,
  { lexicon, recipe, definedRows, watch }: BootstrapRun,
  stage: string,
): Promise<HeadTensors> {
  // A neighbour's gloss is no use of the word, and measures worse than none.
  const examples = trainingSet.examples.filter(({ source }) => source !== 'neighbour');
  const all = [...examples, ...trainingSet.uses];
  const rows = await features.rowsOf(all, inStage(watch, stage));
  const half = features.width / 2;
  const meanOf = async (indices: readonly number[]): Promise<Float32Array> => {
    const both = await features.meanOf(indices.map((i) => rows[i]!));
    return both
      .subarray(0, half)
      .map((value, i) => (1 - sentenceShare) * value + sentenceShare * both[half + i]!);
  };

  const head = zeroHead(lexicon.classCount, features.width);
  const add = (senseClass: number, { vector, bias }: BorrowedRow, weight: number): void => {
    const row = headRow(head, senseClass);
    addScaled(row.subarray(0, half), vector, weight * (1 - sentenceShare));
    addScaled(row.subarray(half), vector, weight * sentenceShare);
    head['head.bias'].values[senseClass]! += weight * bias;
  };

  const wordOf = (i: number): number => lexicon.classAt(all[i]!.candidates[0]!).word;
  for (const indices of groupBy(all.keys(), wordOf).values()) {
    await pace(watch.signal);
    const labelled = indices.filter((i) => i < examples.length);
    const real = indices.slice(labelled.length);
    const shown = labelled.filter((i) => examples[i]!.source !== 'definition');
    const usual = await meanOf(real.length >= FEWEST_USES ? real : [...real, ...shown]);
    const bySense = groupBy(labelled, (i) => classOf(examples[i]!));
    for (const [senseClass, ofSense] of bySense) {
      const bySource = groupBy(ofSense, (i) => examples[i]!.source);
      // Where the recipe leaves a definition out, the sense starts level with the word's others.
      const defining = bySource.delete('definition') ? [senseClass] : [...bySense.keys()];
      for (const other of defining) add(senseClass, definedRows[other]!, 1 / defining.length);
      for (const [source, same] of bySource) {
        const vector = await meanOf(same);
        addScaled(vector, usual, -1);
        const weight = trustIn(source, same.length, recipe) / recipe.glossWeight;
        add(senseClass, { vector, bias: -dot(vector, usual) }, SENSE_VECTOR_LENGTH * weight);
      }
    }

    const listed = [...bySense.keys()].filter((senseClass) => lexicon.isListed(senseClass));
    const leads = listed.map((senseClass) => dot(definedRows[senseClass]!.vector, usual));
    const discount = (LEAD_DISCOUNT * real.length) / (real.length + LEAD_DOUBT);
    const usualLead = mean(leads);
    for (const [i, senseClass] of listed.entries())
      head['head.bias'].values[senseClass]! -= discount * (leads[i]! - usualLead);
  }
  for (const { values } of Object.values(head)) addScaled(values, values, SHARPENING);
  return head;
}
