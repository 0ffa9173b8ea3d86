// Spreads TypeScript's share of tagging over worker threads, which all feed the model's one network.
import { ThreadPool } from '../base/threads.js';
import type { Model } from './model.js';

// One thread of TypeScript keeps this many cores computing.
const CORES_A_WORKER = 6;
// The rest drive the GPU, read and write.
const CORES_BESIDE_A_GPU = 4;
const MOST_WORKERS = 16;
const ORDERS_BEFORE_STARTING = 32;

/** About how much text is worth an order. */
export const ORDER_CHARS = 2 ** 13;

/** A function that a module exports, to be called with the worker's own copy of the model. */
export interface Order {
  module: string;
  name: string;
  args: unknown[];
}

export type Task<Args extends unknown[], Result> = (model: Model, ...args: Args) => Promise<Result>;

/** They stay until their model closes, with their caches warm for the next call. */
export class Workers {
  readonly count: number;
  private readonly pool: ThreadPool<Order, unknown>;

  constructor(model: Model) {
    const { folders, placement, cores } = model;
    const wanted =
      placement.device === 'cpu' ? Math.ceil(cores / CORES_A_WORKER) : cores - CORES_BESIDE_A_GPU;
    this.count = wanted > 1 ? Math.min(MOST_WORKERS, wanted) : 0;
    this.pool = new ThreadPool({
      script: new URL('./worker-thread.js', import.meta.url),
      workerData: () => ({ folders, placement, fingerprint: model.fingerprint }),
      size: this.count,
      ordersBeforeStarting: ORDERS_BEFORE_STARTING,
    });
  }

  /**
   * Undefined until the input has proved large and a worker is ready: the caller then does the task
   * itself. `module` is the URL of the one that exports it.
   */
  offer<Args extends unknown[], Result>(
    module: string,
    { name }: Task<Args, Result>,
    ...args: Args
  ): Promise<Result> | undefined {
    return this.pool.idlest()?.ask({ module, name, args }) as Promise<Result> | undefined;
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
