import { pace } from '../base/pacing.js';
import { softmax } from '../base/probabilities.js';
import { mapInOrder } from '../base/streams.js';
import type { Watch } from '../base/watch.js';
import type { Usage } from '../text/analyser.js';
import type { Surroundings } from '../text/context.js';
import { type Batch, batchOf, inPasses } from './batch.js';
import type { Encoder } from './checkpoint.js';
import type { Lexicon, SenseClass } from './lexicon.js';
import type { Calibration } from './manifest.js';
import type { Network } from './network.js';

/** A word in context, and the classes (see Lexicon) that it may belong to. */
export interface Occurrence extends Usage, Surroundings {
  candidates: readonly number[];
}

/** Gives each occurrence a probability for each of its candidates. */
export interface Classifier {
  classify(occurrences: readonly Occurrence[], watch?: Watch): Promise<number[][]>;
}

const CHUNK_ITEMS = 64;
const CHUNKS_AHEAD = 64;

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
    return read(await network.run(await toBatch(chunk)), chunk);
  };
  if (items.length === 0) return [];
  if (items.length <= CHUNK_ITEMS) return runChunk([...items]);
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

/** Turns the network's log-probability of a sense into the score that the model goes by. */
export function calibrated(
  logProbability: number,
  { prior, rank, count }: SenseClass,
  { temperature, rankWeight, countWeight }: Calibration,
): number {
  let score = logProbability / temperature;
  if (prior !== 1) score += Math.log(prior);
  if (rank > 1 && rankWeight !== 0) score -= rankWeight * Math.log(rank);
  return count > 0 && countWeight !== 0 ? score + countWeight * Math.log(count + 1) : score;
}

/** An encoder with a softmax head, as a Classifier. With no calibration, it gives the network's own view. */
export function networkClassifier(
  network: Network,
  encoder: Encoder,
  lexicon?: Lexicon,
  calibration?: Calibration,
): Classifier {
  const toBatch = (chunk: Occurrence[]): Promise<Batch> => batchOf(encoder, chunk, lexicon);
  const read = (values: Float32Array, chunk: Occurrence[]): number[][] => {
    let next = 0;
    const scoreOf = (candidate: number): number =>
      lexicon && calibration
        ? calibrated(values[next++]!, lexicon.classes[candidate]!, calibration)
        : values[next++]!;
    return chunk.map(({ candidates }) => softmax(candidates.map(scoreOf)));
  };
  return {
    classify: (occurrences, watch) => runInChunks(network, occurrences, toBatch, read, watch),
  };
}
