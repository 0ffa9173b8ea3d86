import { groupBy } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { softmax } from '../base/probabilities.js';
import { BatchBuilder, type Target } from '../models/batch.js';
import type { Classifier } from '../models/classifier.js';
import { addScaled, dot, type Features, normaliseParts } from '../models/features.js';
import type { MemoryTensor } from '../models/safetensors.js';
import type { Source } from '../relatives/example.js';
import type { Usage } from '../text/analyser.js';
import { type Example, inStage, type Lesson } from './lesson.js';

/** The tensors of a softmax head. */
export type Head = Record<'head.weight' | 'head.bias', MemoryTensor>;
export const HEAD_TENSORS = ['head.weight', 'head.bias'];

export function zeroHead(classes: number, width: number): Head {
  return {
    'head.weight': { shape: [classes, width], values: new Float32Array(classes * width) },
    'head.bias': { shape: [classes], values: new Float32Array(classes) },
  };
}

function rowOf({ 'head.weight': { shape, values } }: Head, senseClass: number): Float32Array {
  return values.subarray(senseClass * shape[1]!, (senseClass + 1) * shape[1]!);
}

// A source counts for weight * n / (n + doubt), so a few noisy examples cannot outvote a gloss.
const TRUST: Record<Source, { weight: number; doubt: number }> = {
  definition: { weight: 1, doubt: 0 },
  neighbour: { weight: 1, doubt: 0 },
  example: { weight: 1, doubt: 1 },
  relative: { weight: 1, doubt: 5 },
  topical: { weight: 1, doubt: 5 },
  name: { weight: 2, doubt: 2 },
  corpus: { weight: 2, doubt: 10 },
  labelled: { weight: 6, doubt: 4 },
};
const COSINE_SCALE = 40;

/**
 * A head that needs no training: a sense's vector is the mean of its examples', source by source.
 * Every part of an input is compared with the sum of that vector's parts, as a target's vector is
 * often nearer to a whole definition's than to that of the word being defined.
 */
export async function similarityHead(
  examples: readonly Example[],
  features: Features,
  { table, watch }: Lesson,
  stage: string,
): Promise<Head> {
  const { width, parts } = features.encoder;
  const vectors = await features.of(examples, inStage(watch, stage));
  const head = zeroHead(table.classes.length, width);

  for (const [senseClass, indices] of groupBy(
    examples.keys(),
    (i) => examples[i]!.candidates[examples[i]!.answer]!,
  )) {
    const prototype = new Float32Array(width);
    for (const [source, same] of groupBy(indices, (i) => examples[i]!.source)) {
      const total = new Float32Array(width);
      for (const i of same) addScaled(total, vectors[i]!, 1);
      const { weight, doubt } = TRUST[source];
      addScaled(
        prototype,
        normaliseParts(total, parts),
        (weight * same.length) / (same.length + doubt),
      );
    }
    normaliseParts(prototype, parts);
    const partWidth = width / parts;
    const row = rowOf(head, senseClass);
    for (let to = 0; to < width; to += partWidth) {
      for (let from = 0; from < width; from += partWidth) {
        addScaled(
          row.subarray(to, to + partWidth),
          prototype.subarray(from),
          COSINE_SCALE / parts ** 2,
        );
      }
    }
    await pace(watch.signal);
  }
  return head;
}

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
    headLearningRate: Number(process.env.HLR ?? 0.01),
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
