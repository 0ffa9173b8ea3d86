// Spreads TypeScript's share of tagging over worker threads, which all feed the model's one network.
import { isDeepStrictEqual } from 'node:util';
import { sum } from '../base/collections.js';
import { joinCalls } from '../base/join-calls.js';
import { type Thread, ThreadPool } from '../base/threads.js';
import type { TaggedSpan } from '../corpus/document.js';
import { lengthOf } from '../corpus/record.js';
import type { Placement } from '../engine/addon.js';
import { isWasm } from '../engine/core.js';
import type { Chunk, ChunkSettings, TaggedChunk } from './chunk.js';
import type { TagSettings } from './decide.js';

// One thread of TypeScript keeps this many cores computing.
const CORES_A_WORKER = 6;
// The rest drive the GPU, read and write.
const CORES_BESIDE_A_GPU = 4;
const MOST_WORKERS = 16;
// Threads take a while to start, so a smaller job never has any.
const CHARS_BEFORE_STARTING = 2 ** 18;
// Reading a longer text's spans back would hold up the event loop.
const LONGEST_TEXT_CHARS = 2 ** 16;

/** About how much text is worth the way to a worker and back. */
export const CHUNK_CHARS = 2 ** 13;

/** What a worker needs to open the same model. */
export interface ModelIdentity {
  readonly folders: readonly string[];
  readonly placement: Placement;
  readonly fingerprint: string;
}

export type ChunkOrder = [Chunk, ChunkSettings];

interface TextCall {
  text: string;
  options: Omit<TagSettings, 'signal'>;
  signal?: AbortSignal;
  thread: Thread<ChunkOrder, TaggedChunk>;
}

/** They stay until their model closes, with their caches warm for the next call. */
export class Workers {
  private readonly pool: ThreadPool<ChunkOrder, TaggedChunk>;
  private readonly tagJoined = joinCalls(tagAsChunk, {
    sizeOf: ({ text }) => text.length,
    fullSize: CHUNK_CHARS,
    canJoin: (first, next) => isDeepStrictEqual(first.options, next.options),
  });
  private charsOffered = 0;

  constructor(model: ModelIdentity, cores: number) {
    const { folders, placement } = model;
    const wanted =
      placement.device === 'cpu' ? Math.ceil(cores / CORES_A_WORKER) : cores - CORES_BESIDE_A_GPU;
    this.pool = new ThreadPool({
      script: new URL('./worker-thread.js', import.meta.url),
      workerData: (): ModelIdentity => ({ folders, placement, fingerprint: model.fingerprint }),
      // WebAssembly has threads of its own, which no worker could share.
      size: wanted > 1 && !isWasm(placement.engine) ? Math.min(MOST_WORKERS, wanted) : 0,
      ordersBeforeStarting: 1,
    });
  }

  /** Undefined until the input has proved large and a worker is ready: the caller then tags it itself. */
  tagChunk(
    chunk: Chunk,
    settings: ChunkSettings,
    signal?: AbortSignal,
  ): Promise<TaggedChunk> | undefined {
    return this.threadFor(sum(chunk.records.map(lengthOf)))?.ask([chunk, settings], signal);
  }

  /** As `tagChunk`, for a text's prose. The texts of concurrent calls share a chunk. */
  tagText(text: string, { signal, ...options }: TagSettings): Promise<TaggedSpan[]> | undefined {
    const thread = text.length <= LONGEST_TEXT_CHARS && this.threadFor(text.length);
    if (!thread) return undefined;
    return this.tagJoined({ text, options, signal, thread }).then((line) => {
      signal?.throwIfAborted();
      return JSON.parse(line).spans;
    });
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private threadFor(chars: number): Thread<ChunkOrder, TaggedChunk> | undefined {
    this.charsOffered += chars;
    return this.charsOffered < CHARS_BEFORE_STARTING ? undefined : this.pool.idlest();
  }
}

/** Gives a line of JSON for each text: parsing that is much quicker than receiving the objects. */
async function tagAsChunk(calls: TextCall[]): Promise<string[]> {
  const { options, signal, thread } = calls.at(-1)!;
  const records = calls.map(({ text }) => ({ file: 'text', document: { text } }));
  const { output } = await thread.ask(
    [
      { records, first: 1, step: 1, isProse: true },
      { ...options, offsets: 'utf16', format: 'jsonl', skipBad: false },
    ],
    calls.every((call) => call.signal === signal) ? signal : undefined,
  );
  return new TextDecoder().decode(output).split('\n');
}
