// Spreads TypeScript's share of labelling over worker threads, which all feed the model's one network.
import { type Thread, ThreadPool } from '../base/threads.js';
import type { Model } from '../tag/model.js';
import type { Chunk, Labelled, LabelSettings } from './labeller.js';

// One thread of TypeScript keeps this many cores computing.
const CORES_A_WORKER = 6;
// The rest drive the GPU, read and write.
const CORES_BESIDE_A_GPU = 4;
const MOST_WORKERS = 16;
const CHUNKS_BEFORE_STARTING = 32;

export interface Order {
  chunk: Chunk;
  settings: LabelSettings;
}

/** Threads stay until their model closes, with their caches warm for the next call. */
const pools = new WeakMap<Model, ThreadPool<Order, Labelled>>();

/** To be asked once for each chunk. There is none until the input has proved large and one is ready. */
export function idlestThread(model: Model): Thread<Order, Labelled> | undefined {
  if (!pools.has(model)) pools.set(model, poolFor(model));
  return pools.get(model)!.idlest();
}

function poolFor(model: Model): ThreadPool<Order, Labelled> {
  const { folders, placement, fingerprint, cores, closed } = model;
  const wanted =
    placement.device === 'cpu' ? Math.ceil(cores / CORES_A_WORKER) : cores - CORES_BESIDE_A_GPU;
  const pool = new ThreadPool<Order, Labelled>({
    script: new URL('./thread.js', import.meta.url),
    workerData: { folders, placement, fingerprint },
    size: wanted > 1 ? Math.min(MOST_WORKERS, wanted) : 0,
    ordersBeforeStarting: CHUNKS_BEFORE_STARTING,
  });
  void closed.then(() => pool.close());
  return pool;
}
