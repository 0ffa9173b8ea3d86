import { sum } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { MAX_DOCUMENT_CHARS } from '../corpus/document.js';

// Requests wait only behind others of their own size, so a book never holds up a sentence.
const LANES = [
  { name: 'short', maxBytes: 4 * 2 ** 10, atOnce: 128, shareOfPlaces: 1 },
  { name: 'medium', maxBytes: 256 * 2 ** 10, atOnce: 4, shareOfPlaces: 1 / 8 },
  { name: 'long', maxBytes: MAX_DOCUMENT_CHARS, atOnce: 1, shareOfPlaces: 1 / 64 },
] as const;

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
  private readonly waiters = new Set<() => void>();

  constructor(
    readonly name: string,
    readonly maxBytes: number,
    readonly places: number,
    private readonly atOnce: number,
  ) {}

  get waiting(): number {
    return this.waiters.size;
  }

  /** Work whose signal aborts before its turn is dropped at once, with all that it holds. */
  async run<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    if (this.running < this.atOnce) this.running++;
    else await this.turn(signal);
    const startMs = performance.now();
    try {
      return await work();
    } finally {
      this.lastRunSeconds = (performance.now() - startMs) / 1000;
      const [next] = this.waiters;
      if (next) next();
      else this.running--;
    }
  }

  private turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const stopWaiting = (): void => {
        this.waiters.delete(stopWaiting);
        signal.removeEventListener('abort', stopWaiting);
        if (signal.aborted) reject(signal.reason);
        else resolve();
      };
      this.waiters.add(stopWaiting);
      signal.addEventListener('abort', stopWaiting);
    });
  }
}

/** A request's place, which it keeps until its answer has left. That bounds the service's memory. */
export interface Place {
  lane: Lane;
}

export class Queue {
  readonly lanes: readonly Lane[];
  private draining?: Promise<void>;
  private onEmpty?: () => void;

  constructor(maxQueue: number) {
    this.lanes = LANES.map(
      ({ name, maxBytes, atOnce, shareOfPlaces }) =>
        new Lane(name, maxBytes, Math.ceil(maxQueue * shareOfPlaces), atOnce),
    );
  }

  checkOpen(): void {
    if (this.draining) throw new PolysemeError('CLOSED', 'The service is shutting down.');
  }

  enter(bytes: number): Place {
    this.checkOpen();
    return { lane: this.takePlace(bytes) };
  }

  /** A body of no stated length changes lanes as it arrives. */
  grow(place: Place, bytes: number): void {
    if (bytes <= place.lane.maxBytes) return;
    const lane = this.takePlace(bytes);
    place.lane.held--;
    place.lane = lane;
  }

  leave({ lane }: Place): void {
    lane.held--;
    if (this.onEmpty && this.isEmpty()) this.onEmpty();
  }

  /** Lets no more in, and resolves when the last has left. */
  drain(): Promise<void> {
    this.draining ??= new Promise((resolve) => {
      this.onEmpty = resolve;
      if (this.isEmpty()) resolve();
    });
    return this.draining;
  }

  private isEmpty(): boolean {
    return sum(this.lanes.map(({ held }) => held)) === 0;
  }

  private takePlace(bytes: number): Lane {
    const lane = this.lanes.find(({ maxBytes }) => bytes <= maxBytes);
    if (!lane) throw new PolysemeError('TOO_LARGE', 'body: a request may hold 16 MiB. Split it.');
    if (lane.held >= lane.places) throw new QueueFull(Math.max(1, Math.ceil(lane.lastRunSeconds)));
    lane.held++;
    return lane;
  }
}
