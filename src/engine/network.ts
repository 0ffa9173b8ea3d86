import { PolysemeError } from '../base/errors.js';
import { fromNative, type NetworkSpec, type Placement, runJob, type Session } from './addon.js';
import type { Batch } from './batch.js';

// On a CPU, a batch's activations should stay in the cache; a GPU needs far more to be busy.
const CPU_BATCH_TOKENS = 288;
const GPU_BATCH_TOKENS = 16_384;
const QUEUED_BATCHES_PER_THREAD = 32;

/** An encoder and perhaps a head, computing on native threads. Concurrent calls share batches. */
export class Network {
  /** Calls that found the native queue full, oldest first. Each returns whether it got in. */
  private readonly waiting: (() => boolean)[] = [];
  private readonly unanswered = new Set<Promise<unknown>>();
  private isClosed = false;

  private constructor(private readonly session: Session) {}

  /** Networks of one `identity` and placement share their weights and threads, across worker threads too. */
  static async open(spec: NetworkSpec, placement: Placement, identity?: string): Promise<Network> {
    const { device, threads } = placement;
    const maxBatchTokens = device === 'cpu' ? CPU_BATCH_TOKENS : GPU_BATCH_TOKENS;
    const maxQueuedTokens = Math.min(2 ** 30, maxBatchTokens * threads * QUEUED_BATCHES_PER_THREAD);
    const sharedAs = identity && JSON.stringify([identity, placement]);
    const options = { threads, maxBatchTokens, maxQueuedTokens, sharedAs };
    return new Network(
      await runJob((core) => core.openNetwork({ ...spec, ...placement }, options)),
    );
  }

  /**
   * With a head, each candidate's log-probability; without, each target's vector; end to end.
   * When the queue is full, the call waits its turn.
   */
  run(batch: Batch): Promise<Float32Array> {
    if (this.isClosed) return Promise.reject(new PolysemeError('CLOSED', 'The model is closed.'));
    const answer = new Promise<Float32Array>((resolve, reject) => {
      this.waiting.push(() => {
        try {
          const values = this.session.trySubmit(batch);
          values?.then(resolve, (error: unknown) => reject(fromNative(error)));
          return values !== undefined;
        } catch (error) {
          reject(fromNative(error));
          return true;
        }
      });
    });
    const settled: Promise<unknown> = answer
      .catch(() => {})
      .then(() => {
        this.unanswered.delete(settled);
        this.admit();
      });
    this.unanswered.add(settled);
    if (this.waiting.length === 1) this.admit();
    return answer;
  }

  /** Waits for the calls that have begun, then frees the weights and the threads. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.unanswered);
    this.session.close();
  }

  private admit(): void {
    while (this.waiting[0]?.()) this.waiting.shift();
  }
}
