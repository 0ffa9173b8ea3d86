import { PolysemeError } from '../base/errors.js';
import { addon, fromNative, type NetworkSpec, type Placement, type Session } from './addon.js';
import type { Batch } from './batch.js';
import { coreAddon, isWasm } from './core.js';
import { placeNetwork } from './placement.js';

// On a CPU, a batch's activations should stay in the cache; a GPU needs far more to be busy.
const CPU_BATCH_TOKENS = 288;
const GPU_BATCH_TOKENS = 16_384;

async function openSession(spec: NetworkSpec & Placement, sharedAs?: string): Promise<Session> {
  const { device, precision, threads, engine } = spec;
  const maxBatchTokens = device === 'cpu' ? CPU_BATCH_TOKENS : GPU_BATCH_TOKENS;
  if (isWasm(engine)) {
    const { WasmSession } = await import('./wasm/session.js');
    return WasmSession.open(spec, maxBatchTokens);
  }
  const inference = precision === 'int8' ? coreAddon().addon! : addon();
  return inference.openNetwork(spec, { threads, maxBatchTokens, sharedAs }).result;
}

/** An encoder and perhaps a head, computing on native threads. Concurrent calls share batches. */
export class Network {
  private readonly unanswered = new Set<Promise<unknown>>();
  private isClosed = false;

  private constructor(
    private readonly session: Session,
    readonly placement: Placement,
  ) {}

  /** Networks of one `identity` and placement share their weights and threads, across worker threads too. */
  static async open(spec: NetworkSpec, wanted: Placement, identity?: string): Promise<Network> {
    const placement = placeNetwork(spec, wanted);
    const sharedAs = identity && JSON.stringify([identity, placement]);
    try {
      return new Network(await openSession({ ...spec, ...placement }, sharedAs), placement);
    } catch (error) {
      throw fromNative(error);
    }
  }

  /**
   * With a head, each candidate's log-probability; without, each target's vector; end to end.
   * It queues whatever it is given, so a caller bounds how many calls it has under way.
   */
  async run(batch: Batch): Promise<Float32Array> {
    if (this.isClosed) throw new PolysemeError('CLOSED', 'The model is closed.');
    let values: Promise<Float32Array> | undefined;
    try {
      values = this.session.submit(batch);
      this.unanswered.add(values);
      return await values;
    } catch (error) {
      throw fromNative(error);
    } finally {
      if (values) this.unanswered.delete(values);
    }
  }

  /** Waits for the calls that have begun, then frees the weights and the threads. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.unanswered);
    this.session.close();
  }
}
