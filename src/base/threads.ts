// Worker threads that answer orders. All that crosses between threads is plain data.
import { parentPort, Worker } from 'node:worker_threads';
import { type ErrorCode, messageOf, PolysemeError } from './errors.js';

const READY = 'ready';

/** An error loses its class between threads, so its fields are sent. */
type Reply<Result> = { id: number } & ({ result: Result } | { code: ErrorCode; message: string });

/** What a worker's script calls, once it is ready. `bufferOf` names the one to move, not copy. */
export function answerOrders<Order, Result>(
  answer: (order: Order) => Promise<Result>,
  bufferOf: (result: Result) => ArrayBufferLike,
): void {
  const port = parentPort!;
  port.on('message', async ({ id, order }: { id: number; order: Order }) => {
    try {
      const result = await answer(order);
      port.postMessage({ id, result } satisfies Reply<Result>, [bufferOf(result) as ArrayBuffer]);
    } catch (error) {
      const code = error instanceof PolysemeError ? error.code : 'COMPUTE_FAILED';
      port.postMessage({ id, code, message: messageOf(error) } satisfies Reply<Result>);
    }
  });
  port.postMessage(READY);
}

function closed(): PolysemeError {
  return new PolysemeError('CLOSED', 'The worker thread is closed.');
}

export class Thread<Order, Result> {
  isReady = false;
  private readonly worker: Worker;
  private readonly pending = new Map<
    number,
    { resolve(result: Result): void; reject(error: unknown): void }
  >();
  private nextId = 0;

  constructor(script: URL, workerData: unknown) {
    this.worker = new Worker(script, {
      workerData,
      execArgv: [], // a flag such as --input-type would stop it from starting
      // Most of its objects live for one order, and die young if they are given the room.
      resourceLimits: { maxYoungGenerationSizeMb: 96 },
    });
    this.worker.on('message', (message: Reply<Result> | typeof READY) => this.receive(message));
    this.worker.on('error', (cause) => {
      const message = `A worker thread failed: ${messageOf(cause)}`;
      this.giveUp(new PolysemeError('COMPUTE_FAILED', message, { cause }));
    });
    this.worker.unref();
  }

  get load(): number {
    return this.pending.size;
  }

  ask(order: Order): Promise<Result> {
    if (!this.isReady) return Promise.reject(closed());
    const id = this.nextId++;
    this.worker.ref();
    this.worker.postMessage({ id, order });
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  async close(): Promise<void> {
    this.giveUp(closed());
    this.worker.removeAllListeners('message');
    await this.worker.terminate();
  }

  private giveUp(error: PolysemeError): void {
    this.isReady = false;
    for (const { reject } of this.pending.values()) reject(error);
  }

  private receive(message: Reply<Result> | typeof READY): void {
    if (message === READY) {
      this.isReady = true;
      return;
    }
    const { resolve, reject } = this.pending.get(message.id)!;
    this.pending.delete(message.id);
    if (this.pending.size === 0) this.worker.unref();
    if ('result' in message) resolve(message.result);
    else reject(new PolysemeError(message.code, message.message));
  }
}

export interface PoolSettings {
  script: URL;
  workerData: unknown;
  size: number;
  /** Threads take a while to start, so a job with fewer orders never has any. */
  ordersBeforeStarting: number;
}

export class ThreadPool<Order, Result> {
  private threads: Thread<Order, Result>[] = [];
  private ordersSeen = 0;

  constructor(private readonly settings: PoolSettings) {}

  /** To be asked once for each order. While there is none, the caller does the work itself. */
  idlest(): Thread<Order, Result> | undefined {
    const { script, workerData, size, ordersBeforeStarting } = this.settings;
    if (++this.ordersSeen === ordersBeforeStarting)
      this.threads = Array.from({ length: size }, () => new Thread(script, workerData));
    return this.threads.filter(({ isReady }) => isReady).sort((a, b) => a.load - b.load)[0];
  }

  async close(): Promise<void> {
    this.ordersSeen = Number.POSITIVE_INFINITY;
    await Promise.all(this.threads.splice(0).map((thread) => thread.close()));
  }
}
