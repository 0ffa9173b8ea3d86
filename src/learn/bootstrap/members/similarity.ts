import { chunks, groupBy } from '../../../base/collections.js';
import { addScaled, dot, normaliseParts } from '../../../base/vectors.js';
import { inStage } from '../../../base/watch.js';
import { type HeadTensors, headRow, zeroHead } from '../../../model/head.js';
import type { ExampleSource } from '../../../relatives/example.js';
import { classOf, type Example } from '../../example.js';
import type { Features } from '../../features.js';
import type { BootstrapRun } from '../plan.js';

// A source counts for weight * n / (n + doubt), so a few noisy examples cannot outvote a gloss.
const TRUST: Record<Exclude<ExampleSource, 'definition'>, { weight: number; doubt: number }> = {
  neighbour: { weight: 0.7, doubt: 0 },
  example: { weight: 2.5, doubt: 1 },
  relative: { weight: 1, doubt: 5 },
  topical: { weight: 1.5, doubt: 5 },
  name: { weight: 2, doubt: 2 },
  corpus: { weight: 1, doubt: 10 },
  labelled: { weight: 6, doubt: 4 },
};
const COSINE_SCALE = 30;

/**
 * A head that needs no training: a sense's score is the cosine with the mean of its examples, taken
 * source by source. Cosines are measured from the centre of all the examples, as an encoder's
 * vectors share a large part that says nothing of any sense.
 */
export async function similarityHead(
  examples: readonly Example[],
  features: Features,
  sentenceShare: number,
  { lexicon, recipe, watch }: BootstrapRun,
  stage: string,
): Promise<HeadTensors> {
  const { width, parts } = features;
  const rows = await features.rowsOf(examples, inStage(watch, stage));
  const meanOf = async (some: readonly number[]): Promise<Float32Array> => {
    const total = new Float32Array(width);
    for (const chunk of chunks(some, 256)) {
      const values = normaliseParts(await features.read(chunk), chunk.length * parts);
      for (let at = 0; at < values.length; at += width)
        addScaled(total, values.subarray(at, at + width), 1 / some.length);
    }
    return total;
  };
  const centre = await meanOf(rows);
  const spread = Math.sqrt(Math.max(0.01, 1 - dot(centre, centre) / parts));
  const head = zeroHead(lexicon.classCount, width);

  for (const [senseClass, indices] of groupBy(examples.keys(), (i) => classOf(examples[i]!))) {
    const prototype = new Float32Array(width);
    for (const [source, same] of groupBy(indices, (i) => examples[i]!.source)) {
      const direction = await meanOf(same.map((i) => rows[i]!));
      addScaled(direction, centre, -1);
      const { weight, doubt } =
        source === 'definition' ? { weight: recipe.glossWeight, doubt: 0 } : TRUST[source];
      addScaled(
        prototype,
        normaliseParts(direction, parts),
        (weight * same.length) / (same.length + doubt),
      );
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
