// Worker threads that answer orders. All that crosses between threads is plain data.
import { parentPort, Worker } from 'node:worker_threads';
import { type ErrorCode, messageOf, PolysemeError } from './errors.js';
import { onAbort } from './watch.js';

const READY = 'ready';

/** An error loses its class between threads, so its fields are sent. */
type Reply<Result> = { id: number } & ({ result: Result } | { code: ErrorCode; message: string });

/** What a worker's script calls, once it is ready. `buffersOf` names those to move, not copy. */
export function answerOrders<Order, Result>(
  answer: (order: Order, signal: AbortSignal) => Result | Promise<Result>,
  buffersOf: (result: Result) => ArrayBufferLike[] = () => [],
): void {
  const port = parentPort!;
  const running = new Map<number, AbortController>();
  port.on('message', async (message: { id: number; order: Order } | { cancel: number }) => {
    if ('cancel' in message) return running.get(message.cancel)?.abort();
    const { id, order } = message;
    running.set(id, new AbortController());
    try {
      const result = await answer(order, running.get(id)!.signal);
      port.postMessage({ id, result } satisfies Reply<Result>, buffersOf(result) as ArrayBuffer[]);
    } catch (error) {
      const code = error instanceof PolysemeError ? error.code : 'COMPUTE_FAILED';
      port.postMessage({ id, code, message: messageOf(error) } satisfies Reply<Result>);
    }
    running.delete(id);
  });
  port.postMessage(READY);
}

/** It keeps the program alive only while it has an order. */
export class Thread<Order, Result> {
  isReady = false;
  private readonly worker: Worker;
  private readonly pending = new Map<
    number,
    { resolve(result: Result): void; reject(error: unknown): void }
  >();
  private nextId = 0;
  private failure?: PolysemeError;

  constructor(script: URL, workerData?: unknown) {
    this.worker = new Worker(script, {
      workerData,
      execArgv: [], // a flag such as --input-type would stop it from starting
      stdout: true, // keeps what a library may print off the terminal
      stderr: true,
      // Most of its objects live for one order, and die young if they are given the room.
      resourceLimits: { maxYoungGenerationSizeMb: 96 },
    });
    this.worker.on('message', (message: Reply<Result> | typeof READY) => this.receive(message));
    this.worker.on('error', (cause) => {
      const message = `A worker thread failed: ${messageOf(cause)}`;
      this.giveUp(new PolysemeError('COMPUTE_FAILED', message, { cause }));
    });
    this.worker.on('exit', () =>
      this.giveUp(new PolysemeError('COMPUTE_FAILED', 'A worker thread ended.')),
    );
    this.worker.unref();
  }

  get load(): number {
    return this.pending.size;
  }

  /** An order that is cancelled fails at once, and the thread is told to drop it. */
  ask(order: Order, signal?: AbortSignal): Promise<Result> {
    if (this.failure) return Promise.reject(this.failure);
    const id = this.nextId++;
    this.worker.postMessage({ id, order });
    this.worker.ref();
    let stopListening: () => void;
    return new Promise<Result>((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      stopListening = onAbort(signal, () => {
        this.worker.postMessage({ cancel: id });
        reject(signal!.reason);
      });
    }).finally(() => stopListening());
  }

  async close(): Promise<void> {
    this.giveUp(new PolysemeError('CLOSED', 'The worker thread is closed.'));
    this.worker.removeAllListeners('message');
    await this.worker.terminate();
  }

  private giveUp(error: PolysemeError): void {
    this.isReady = false;
    this.failure ??= error;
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

/** Starts a thread for one order. All the memory that the order took goes with the thread. */
export async function askOnce<Result>(
  script: URL,
  order: unknown,
  signal?: AbortSignal,
): Promise<Result> {
  const thread = new Thread<unknown, Result>(script);
  try {
    return await thread.ask(order, signal);
  } finally {
    await thread.close();
  }
}

export interface PoolSettings {
  script: URL;
  /** Is called only if threads start. */
  workerData(): unknown;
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
    if (++this.ordersSeen === this.settings.ordersBeforeStarting) this.start();
    return this.threads.filter(({ isReady }) => isReady).sort((a, b) => a.load - b.load)[0];
  }

  async close(): Promise<void> {
    this.ordersSeen = Number.POSITIVE_INFINITY;
    await Promise.all(this.threads.splice(0).map((thread) => thread.close()));
  }

  private start(): void {
    const { script, workerData, size } = this.settings;
    if (size === 0) return;
    const data = workerData();
    try {
      while (this.threads.length < size) this.threads.push(new Thread(script, data));
    } catch {
      // Node's permission model may forbid threads. The work is then only slower.
    }
  }
}
