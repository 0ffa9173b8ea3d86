import { chunks } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import { softmax } from '../base/probabilities.js';
import { mapInOrder } from '../base/streams.js';
import type { Watch } from '../base/watch.js';
import type { Usage } from '../text/analyser.js';
import type { Surroundings } from '../text/context.js';
import { type Batch, batchOf } from './batch.js';
import type { Encoder } from './checkpoint.js';
import type { Network } from './network.js';

/** A word in context, and the classes (see SenseTable) that it may belong to. */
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
export async function runInChunks<T, R>(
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
  for await (const part of mapInOrder(chunks(items, CHUNK_ITEMS), runChunk, CHUNKS_AHEAD)) {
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

/** A transformer with a softmax head, as a Classifier. */
export function networkClassifier(network: Network, encoder: Encoder): Classifier {
  const toBatch = (chunk: Occurrence[]): Promise<Batch> => batchOf(encoder, chunk);
  const read = (values: Float32Array, chunk: Occurrence[]): number[][] => {
    let end = 0;
    return chunk.map(({ candidates }) => {
      end += candidates.length;
      return softmax([...values.subarray(end - candidates.length, end)]);
    });
  };
  return {
    classify: (occurrences, watch) => runInChunks(network, occurrences, toBatch, read, watch),
  };
}
