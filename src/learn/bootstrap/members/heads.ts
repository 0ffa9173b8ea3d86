import { mean, sum } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import { softmax } from '../../../base/probabilities.js';
import { dot } from '../../../base/vectors.js';
import { inStage } from '../../../base/watch.js';
import { BatchBuilder, type Target } from '../../../engine/batch.js';
import type { MemoryTensor } from '../../../engine/tensors.js';
import { filledTensor } from '../../../engine/tensors.js';
import type { Classifier } from '../../../model/classifier.js';
import type { Features } from '../../../model/features.js';
import type { Usage } from '../../../text/analyser.js';
import type { Lesson } from '../lesson.js';

/** The tensors of a softmax head. */
export type Head = Record<'head.weight' | 'head.bias', MemoryTensor>;
export const HEAD_TENSORS = ['head.weight', 'head.bias'];

export function zeroHead(classes: number, width: number): Head {
  return { 'head.weight': filledTensor([classes, width]), 'head.bias': filledTensor([classes]) };
}

export function rowOf(
  { 'head.weight': { shape, values } }: Head,
  senseClass: number,
): Float32Array {
  return values.subarray(senseClass * shape[1]!, (senseClass + 1) * shape[1]!);
}

// Pretend examples of each sense, so that one with almost none does not get a huge weight.
const SMOOTHING = 20;
const HEAD_STEPS = 3000;
const HEAD_BATCH = 128;

/** Logistic regression on cached vectors, from `start`. */
export async function trainHead(
  start: Head,
  targets: readonly (Usage & Target)[],
  features: Features,
  { workshop, watch }: Lesson,
  stage: string,
): Promise<Head> {
  const { width, parts } = features.encoder;
  const vectors = await features.of(targets, inStage(watch, stage));
  const rows = new Map([...new Set(vectors)].map((vector, row) => [vector, row]));
  const values = new Float32Array(rows.size * width);
  const batch = new BatchBuilder();
  for (const [i, target] of targets.entries()) {
    const row = rows.get(vectors[i]!)!;
    values.set(vectors[i]!, row * width);
    batch.addSequence([row]);
    batch.addTarget(0, 1, target);
    if (turnIsSpent()) await pace(watch.signal);
  }
  const spec = {
    encoder: { kind: 'static', vocabularySize: rows.size, width } as const,
    head: { classes: start['head.bias'].values.length, parts },
    tensors: { ...start, vectors: { shape: [rows.size, width], values } },
  };
  const epochs = Math.max(5, Math.min(30, Math.round((HEAD_STEPS * HEAD_BATCH) / targets.length)));
  const options = {
    trainable: HEAD_TENSORS,
    epochs,
    batchSequences: HEAD_BATCH,
    headLearningRate: 0.003,
    dropout: 0,
  };
  return (await workshop.train(spec, batch.build(), options, `${stage}: head`)) as Head;
}

/** A head on a frozen encoder's cached vectors. */
export function headClassifier(head: Head, features: Features): Classifier {
  const biases = head['head.bias'].values;
  return {
    async classify(occurrences, watch) {
      const results: number[][] = [];
      for (const [i, vector] of (await features.of(occurrences, watch)).entries()) {
        results.push(
          softmax(occurrences[i]!.candidates.map((c) => dot(vector, rowOf(head, c)) + biases[c]!)),
        );
        if (turnIsSpent()) await pace(watch?.signal);
      }
      return results;
    },
  };
}

/** Weights targets so that a rare sense counts for more: as much as a common one at strength 1. */
export function balanced<T extends Target>(targets: readonly T[], strength: number): T[] {
  const shares = (target: T): [number, number][] =>
    target.candidates!.map((senseClass, i) => [senseClass, target.label![i]!]);
  const totals = new Map<number, number>();
  for (const target of targets) {
    for (const [senseClass, share] of shares(target))
      totals.set(senseClass, (totals.get(senseClass) ?? SMOOTHING) + share);
  }
  const rarities = targets.map((target) =>
    sum(shares(target).map(([senseClass, share]) => share / totals.get(senseClass)! ** strength)),
  );
  const usual = mean(rarities);
  return targets.map((target, i) => ({
    ...target,
    weight: ((target.weight ?? 1) * rarities[i]!) / usual,
  }));
}
