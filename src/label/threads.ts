// Spreads TypeScript's share of labelling over worker threads, which all feed the model's one network.
import { Worker } from 'node:worker_threads';
import { type ErrorCode, messageOf, PolysemeError } from '../base/errors.js';
import type { Model } from '../tag/model.js';
import type { Chunk, Labelled, LabelSettings } from './labeller.js';

// One thread of TypeScript keeps this many cores computing.
const CORES_A_WORKER = 6;
// The rest drive the GPU, read and write.
const CORES_BESIDE_A_GPU = 4;
const MOST_WORKERS = 16;
// Workers take half a second to start, so a small input never has any.
const CHUNKS_BEFORE_STARTING = 16;

export interface Order {
  id: number;
  chunk: Chunk;
  settings: LabelSettings;
}

export type Reply = { id: number } & (
  | { labelled: Labelled }
  | { code: ErrorCode; message: string }
);

/** A worker says this once its model is open. */
export const READY = 'ready';

export class LabellingThread {
  isReady = false;
  private readonly worker: Worker;
  private readonly pending = new Map<
    number,
    { resolve(labelled: Labelled): void; reject(error: unknown): void }
  >();
  private nextId = 0;

  constructor({ folders, placement, fingerprint, closed }: Model) {
    this.worker = new Worker(new URL('./thread.js', import.meta.url), {
      workerData: { folders, placement, fingerprint },
      execArgv: [],
      // Most of its objects live for one chunk, and die young if they are given the room.
      resourceLimits: { maxYoungGenerationSizeMb: 96 },
    });
    this.worker.on('message', (message: Reply | typeof READY) => this.receive(message));
    this.worker.on('error', (cause) => {
      this.isReady = false;
      const error = new PolysemeError(
        'COMPUTE_FAILED',
        `A labelling thread failed: ${messageOf(cause)}`,
        { cause },
      );
      for (const { reject } of this.pending.values()) reject(error);
    });
    this.worker.unref();
    void closed.then(() => this.worker.terminate());
  }

  get load(): number {
    return this.pending.size;
  }

  label(chunk: Chunk, settings: LabelSettings): Promise<Labelled> {
    const id = this.nextId++;
    this.worker.ref();
    this.worker.postMessage({ id, chunk, settings } satisfies Order);
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  private receive(message: Reply | typeof READY): void {
    if (message === READY) {
      this.isReady = true;
      return;
    }
    const { resolve, reject } = this.pending.get(message.id)!;
    this.pending.delete(message.id);
    if (this.pending.size === 0) this.worker.unref();
    if ('labelled' in message) resolve(message.labelled);
    else reject(new PolysemeError(message.code, message.message));
  }
}

/** Threads stay until their model closes, with their caches warm for the next call. */
const pools = new WeakMap<Model, { chunksSeen: number; threads: LabellingThread[] }>();

function workersFor({ placement, cores }: Model): number {
  const count =
    placement.device === 'cpu' ? Math.ceil(cores / CORES_A_WORKER) : cores - CORES_BESIDE_A_GPU;
  return count > 1 ? Math.min(MOST_WORKERS, count) : 0;
}

/** To be asked once for each chunk. There is none until the input has proved large and one is ready. */
export function idlestThread(model: Model): LabellingThread | undefined {
  const pool = pools.get(model) ?? { chunksSeen: 0, threads: [] };
  pools.set(model, pool);
  if (++pool.chunksSeen === CHUNKS_BEFORE_STARTING)
    pool.threads = Array.from({ length: workersFor(model) }, () => new LabellingThread(model));
  return pool.threads.filter(({ isReady }) => isReady).sort((a, b) => a.load - b.load)[0];
}
