import { setTimeout } from 'node:timers/promises';
import { PolysemeError } from '../base/errors.js';
import { onAbort } from '../base/watch.js';
import { MAX_DOCUMENT_CHARS } from '../corpus/document.js';

// Requests wait only behind others of their own size, so a book never holds up a sentence.
const LANES = [
  { name: 'short', maxBytes: 4 * 2 ** 10, atOnce: 128, shareOfPlaces: 1 },
  { name: 'medium', maxBytes: 256 * 2 ** 10, atOnce: 4, shareOfPlaces: 1 / 8 },
  { name: 'long', maxBytes: MAX_DOCUMENT_CHARS, atOnce: 1, shareOfPlaces: 1 / 64 },
] as const;
// A request whose answer may be large takes the turns of several.
const HEAP_BYTES_A_LANE = 64 * 2 ** 20;

export class QueueFull extends PolysemeError {
  constructor(readonly retryAfterSeconds: number) {
    super('QUEUE_FULL', `The queue is full. Try again in ${retryAfterSeconds} s.`);
  }
}

/** Requests of one size, first come first served. */
class Lane {
  /** Requests that are being read, waiting, tagged or answered. */
  held = 0;
  running = 0;
  lastRunSeconds = 0;
  private freeTurns: number;
  /** Oldest first, with the turns that each needs. */
  private readonly waiters = new Map<() => void, number>();

  constructor(
    readonly name: string,
    readonly maxBytes: number,
    readonly places: number,
    private readonly atOnce: number,
  ) {
    this.freeTurns = atOnce;
  }

  get waiting(): number {
    return this.waiters.size;
  }

  /** Work whose signal aborts before its turn is dropped at once, with all that it holds. */
  async run(heapBytes: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
    signal.throwIfAborted();
    const share = Math.min(1, heapBytes / HEAP_BYTES_A_LANE);
    const turns = Math.max(1, Math.ceil(share * this.atOnce));
    if (this.waiters.size === 0 && turns <= this.freeTurns) this.take(turns);
    else await this.waitFor(turns, signal);
    const startMs = performance.now();
    try {
      await work();
    } finally {
      this.lastRunSeconds = (performance.now() - startMs) / 1000;
      this.running--;
      this.freeTurns += turns;
      this.startWaiters();
    }
  }

  private waitFor(turns: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        stopListening();
        resolve();
      };
      const stopListening = onAbort(signal, () => {
        this.waiters.delete(start);
        reject(signal.reason);
        this.startWaiters();
      });
      this.waiters.set(start, turns);
    });
  }

  private startWaiters(): void {
    for (const [start, turns] of this.waiters) {
      if (turns > this.freeTurns) return;
      this.waiters.delete(start);
      this.take(turns);
      start();
    }
  }

  private take(turns: number): void {
    this.running++;
    this.freeTurns -= turns;
  }
}

export class Queue {
  readonly lanes: readonly Lane[];
  closingSinceMs?: number;

  constructor(maxQueue: number) {
    this.lanes = LANES.map(
      ({ name, maxBytes, atOnce, shareOfPlaces }) =>
        new Lane(name, maxBytes, Math.ceil(maxQueue * shareOfPlaces), atOnce),
    );
  }

  checkOpen(): void {
    if (this.closingSinceMs) throw new PolysemeError('CLOSED', 'The service is shutting down.');
  }

  /** A request keeps its place until its answer has left. That bounds the service's memory. */
  takePlace(bytes: number): Lane {
    const lane = this.lanes.find(({ maxBytes }) => bytes <= maxBytes);
    if (!lane) throw new PolysemeError('TOO_LARGE', 'body: a request may hold 16 MiB. Split it.');
    if (lane.held >= lane.places) throw new QueueFull(Math.max(1, Math.ceil(lane.lastRunSeconds)));
    lane.held++;
    return lane;
  }

  /** Lets no more in, and resolves when the last has left. */
  async drain(): Promise<void> {
    this.closingSinceMs ??= performance.now();
    while (this.lanes.some(({ held }) => held > 0)) await setTimeout(10);
  }
}
