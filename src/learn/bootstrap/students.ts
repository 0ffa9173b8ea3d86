// The two kinds of network that bootstrap fits, as members of the ensemble and as the final model.

import { mean, sum } from '../../base/collections.js';
import { batchOf } from '../../encoders/batching.js';
import { type Transformer, trainableTensors, transformer } from '../../encoders/transformer.js';
import type { Batch } from '../../engine/batch.js';
import type { Tensors } from '../../engine/tensors.js';
import type { HeadTensors } from '../../model/head.js';
import type { Example } from '../example.js';
import type { Features } from '../features.js';
import { type FitOptions, fit } from '../fit.js';
import type { SenseRun } from '../run.js';
import { shardsOf } from '../shards.js';
import type { Student } from '../student.js';
import type { FineTuning } from './recipe.js';

// Pretend examples of each sense, so that one with almost none does not get a huge weight.
const SMOOTHING = 20;
const HEAD_STEPS = 3000;
const HEAD_BATCH = 128;

/** A head on a frozen encoder's cached vectors. Fitting it to so many examples is logistic regression. */
export function frozenStudent(
  features: Features,
  head: HeadTensors,
  examples: readonly Example[] = [],
): Student {
  const { encoder, parts } = features;
  const passes = examples.filter(({ text }, i) => text !== examples[i - 1]?.text).length;
  return {
    encoder: { ...encoder, tensors: { ...encoder.tensors, ...head } },
    rank: 0,
    head: { kind: 'softmax', classes: head['head.bias'].values.length, parts },
    trainable: Object.keys(head),
    features,
    maxThreads: 1,
    schedule: {
      epochs: Math.max(5, Math.min(30, Math.round((HEAD_STEPS * HEAD_BATCH) / examples.length))),
      batchSequences: Math.ceil((HEAD_BATCH * passes) / examples.length),
      learningRate: 0,
      headLearningRate: 0.003,
      dropout: 0,
    },
  };
}

/** A transformer whose top layers learn together with its head. */
export function fineTunedStudent(
  encoder: Transformer,
  head: Tensors,
  { layers, epochs, learningRate }: FineTuning,
  headLearningRate: number,
): Student {
  const { parts } = transformer.outputs(encoder.config);
  return {
    encoder: { ...encoder, tensors: { ...encoder.tensors, ...head } },
    rank: 0,
    head: { kind: 'softmax', classes: head['head.bias']!.shape[0]!, parts },
    trainable: [...Object.keys(head), ...trainableTensors(encoder, layers)],
    schedule: { epochs, batchSequences: 32, learningRate, headLearningRate, dropout: 0.1 },
  };
}

export async function fitExamples(
  student: Student,
  examples: readonly Example[],
  options: FitOptions<Student>,
  run: SenseRun,
): Promise<Student> {
  const toBatch = (some: Example[]): Promise<Batch> => batchOf(student.encoder, some, run.lexicon);
  const shards = await shardsOf(examples, toBatch, run.seed);
  return fit(student, shards, options, run);
}

/** Weights examples so that a rare sense counts for more: as much as a common one at strength 1. */
export function balanced(examples: readonly Example[], strength: number): Example[] {
  const shares = (example: Example): [number, number][] =>
    example.candidates.map((senseClass, i) => [senseClass, example.label[i]!]);
  const totals = new Map<number, number>();
  for (const example of examples) {
    for (const [senseClass, share] of shares(example))
      totals.set(senseClass, (totals.get(senseClass) ?? SMOOTHING) + share);
  }
  const rarities = examples.map((example) =>
    sum(shares(example).map(([senseClass, share]) => share / totals.get(senseClass)! ** strength)),
  );
  const usual = mean(rarities);
  return examples.map((example, i) => ({
    ...example,
    weight: ((example.weight ?? 1) * rarities[i]!) / usual,
  }));
}
