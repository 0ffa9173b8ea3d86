import { pace, turnIsSpent } from '../base/pacing.js';
import { softmax } from '../base/probabilities.js';
import { mapInOrder } from '../base/streams.js';
import type { Watch } from '../base/watch.js';
import { batchOf, inPasses } from '../encoders/batching.js';
import type { Encoder } from '../encoders/families.js';
import type { Batch } from '../engine/batch.js';
import type { Network } from '../engine/network.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import type { SenseClass } from '../lexicon/senses.js';
import type { Usage } from '../text/analyser.js';
import type { Surroundings } from '../text/context.js';
import type { Calibration } from './manifest.js';

/** A word in context, and the classes (see Lexicon) that it may belong to. */
export interface Occurrence extends Usage, Surroundings {
  candidates: readonly number[];
}

/** Gives each occurrence a probability for each of its candidates. */
export interface Classifier {
  classify(occurrences: readonly Occurrence[], watch?: Watch): Promise<number[][]>;
}

const CHUNK_ITEMS = 128;
const CHUNKS_AHEAD = 64;
// Up to this many go in one call.
const FEW_ITEMS = 384;

/** Runs any number of items through a network in small calls, so that each step is a short one. */
export async function runInChunks<T extends Usage, R>(
  network: Network,
  items: readonly T[],
  toBatch: (chunk: T[]) => Batch | Promise<Batch>,
  read: (values: Float32Array, chunk: T[]) => R[],
  { signal, onProgress }: Watch = {},
): Promise<R[]> {
  const runChunk = async (chunk: T[]): Promise<R[]> => {
    await pace(signal);
    // Some of the items may be examples, whose labels are for training.
    const { labels, weights, ...batch } = await toBatch(chunk);
    return read(await network.run(batch), chunk);
  };
  if (items.length === 0) return [];
  if (items.length <= FEW_ITEMS) return runChunk([...items]);
  const results: R[] = [];
  for await (const part of mapInOrder(inPasses(items, CHUNK_ITEMS), runChunk, CHUNKS_AHEAD)) {
    results.push(...part);
    signal?.throwIfAborted();
    onProgress?.({
      stage: 'Encoding',
      done: results.length,
      total: items.length,
      unit: 'examples',
    });
  }
  return results;
}

/** What a model adds to a sense's tempered log-probability. */
function logPrior(
  { prior, rank, count }: SenseClass,
  { rankWeight, countWeight }: Calibration,
): number {
  return Math.log(prior) - rankWeight * Math.log(rank) + countWeight * Math.log(count + 1);
}

/** Works out each class's log-prior when it is first needed. */
function logPriorsIn(lexicon: Lexicon, calibration: Calibration): (senseClass: number) => number {
  const known = new Float64Array(lexicon.classCount).fill(Number.NaN);
  return (senseClass) => {
    if (Number.isNaN(known[senseClass]))
      known[senseClass] = logPrior(lexicon.classAt(senseClass), calibration);
    return known[senseClass]!;
  };
}

/** The probabilities that a model goes by, from its network's own. */
export function calibrated(
  {
    candidates,
    probabilities,
  }: { candidates: readonly number[]; probabilities: readonly number[] },
  lexicon: Pick<Lexicon, 'classAt'>,
  calibration: Calibration,
): number[] {
  return softmax(
    candidates.map(
      (senseClass, i) =>
        Math.log(probabilities[i]!) / calibration.temperature +
        logPrior(lexicon.classAt(senseClass), calibration),
    ),
  );
}

export function withCalibration(
  raw: Classifier,
  lexicon: Lexicon,
  calibration: Calibration,
): Classifier {
  return {
    async classify(occurrences, watch) {
      const answers = await raw.classify(occurrences, watch);
      for (const [i, { candidates }] of occurrences.entries()) {
        answers[i] = calibrated({ candidates, probabilities: answers[i]! }, lexicon, calibration);
        if (turnIsSpent()) await pace(watch?.signal);
      }
      return answers;
    },
  };
}

/** An encoder with a softmax head, as a Classifier. With no calibration, it gives the network's own view. */
export function networkClassifier(
  network: Network,
  encoder: Encoder,
  lexicon: Lexicon,
  calibration?: Calibration,
): Classifier {
  const toBatch = (chunk: Occurrence[]): Promise<Batch> => batchOf(encoder, chunk, lexicon);
  const temperature = calibration?.temperature ?? 1;
  const logPriorOf = calibration ? logPriorsIn(lexicon, calibration) : () => 0;
  const read = (values: Float32Array, chunk: Occurrence[]): number[][] => {
    let next = 0;
    return chunk.map(({ candidates }) => {
      const scores = new Array<number>(candidates.length);
      for (let i = 0; i < scores.length; i++)
        scores[i] = values[next++]! / temperature + logPriorOf(candidates[i]!);
      return softmax(scores);
    });
  };
  return {
    classify: (occurrences, watch) => runInChunks(network, occurrences, toBatch, read, watch),
  };
}
