// Runs the core's WebAssembly on worker threads. Each has its own copy of the layers' weights, and
// all read one copy of the embeddings and the head.
import { open } from 'node:fs/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { sum } from '../../base/collections.js';
import { onFile, PolysemeError } from '../../base/errors.js';
import { Thread } from '../../base/threads.js';
import type { NetworkSpec, Placement, Session } from '../addon.js';
import { type Batch, sequencesIn, sliceBatch } from '../batch.js';
import { wasmCode } from '../core.js';
import type { WasmNetwork } from './instance.js';

const SCRIPT = new URL('./thread.js', import.meta.url);
// So that a thread has its next batch at hand while the event loop is busy.
const BATCHES_A_THREAD = 3;
const MOST_BYTES_A_READ = 2 ** 30;

type Computer = Thread<Batch | undefined, Float32Array>;

export class WasmSession implements Session {
  private readonly threads: Computer[] = [];
  private readonly ready: Computer[] = [];
  private readonly limit: LimitFunction;

  private constructor(
    private readonly network: WasmNetwork,
    private readonly maxBatchTokens: number,
  ) {
    this.limit = pLimit(BATCHES_A_THREAD);
  }

  static async open(spec: NetworkSpec & Placement, maxBatchTokens: number): Promise<WasmSession> {
    const files = new Map<string, SharedArrayBuffer>();
    for (const tensor of Object.values(spec.tensors)) {
      if ('path' in tensor && !files.has(tensor.path))
        files.set(tensor.path, await onFile(tensor.path, readShared(tensor.path)));
    }
    const module = await WebAssembly.compile(wasmCode(spec.engine!)!);
    const session = new WasmSession({ module, spec, files }, maxBatchTokens);
    await session.addThread().catch((error) => {
      session.close();
      if (error.code !== 'ERR_ACCESS_DENIED') throw error;
      throw new PolysemeError(
        'ADDON_UNAVAILABLE',
        'polyseme computes in an addon or on worker threads. Run Node with --allow-addons or --allow-worker.',
      );
    });
    return session;
  }

  async submit(batch: Batch): Promise<Float32Array> {
    const parts = await Promise.all(
      this.cut(batch).map((part) => this.limit(() => this.run(part))),
    );
    const values = new Float32Array(sum(parts.map((part) => part.length)));
    let at = 0;
    for (const part of parts) {
      values.set(part, at);
      at += part.length;
    }
    return values;
  }

  close(): void {
    for (const thread of this.threads) void thread.close();
  }

  private cut(batch: Batch): Batch[] {
    const { tokenOffsets } = batch;
    const count = sequencesIn(batch);
    const parts: Batch[] = [];
    let first = 0;
    for (let end = 1; end < count; end++) {
      if (tokenOffsets[end + 1]! - tokenOffsets[first]! <= this.maxBatchTokens) continue;
      parts.push(sliceBatch(batch, first, end));
      first = end;
    }
    return [...parts, first === 0 ? batch : sliceBatch(batch, first, count)];
  }

  private run(batch: Batch): Promise<Float32Array> {
    const idlest = this.ready.reduce((a, b) => (b.load < a.load ? b : a));
    // A thread takes time and memory, so more start only while work waits. If they cannot, the
    // others do the work.
    const isSettled = this.threads.length === this.ready.length;
    if (isSettled && this.limit.pendingCount > 0) {
      const more = Math.min(this.threads.length, this.network.spec.threads - this.threads.length);
      for (let i = 0; i < more; i++) this.addThread().catch(() => {});
    }
    return idlest.ask(batch);
  }

  private async addThread(): Promise<void> {
    const thread: Computer = new Thread(SCRIPT, this.network);
    this.threads.push(thread);
    await thread.ask(undefined);
    this.limit.concurrency = BATCHES_A_THREAD * this.ready.push(thread);
  }
}

async function readShared(path: string): Promise<SharedArrayBuffer> {
  const file = await open(path);
  try {
    const shared = new SharedArrayBuffer((await file.stat()).size);
    for (let at = 0; at < shared.byteLength; ) {
      const rest = new Uint8Array(shared, at, Math.min(MOST_BYTES_A_READ, shared.byteLength - at));
      const { bytesRead } = await file.read(rest, 0, rest.length, at);
      if (bytesRead === 0) return shared.slice(0, at);
      at += bytesRead;
    }
    return shared;
  } finally {
    await file.close();
  }
}
