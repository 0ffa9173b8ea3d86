import type { Watch } from '../base/watch.js';
import type { Chunk, ChunkSettings, TaggedChunk } from '../tag/chunk.js';
import type { Model } from '../tag/model.js';

/** Tags a run's chunks: in this process, or on a queue's workers. */
export interface ChunkTagger {
  /** A chunk is cut once it holds this much input. A killed run loses the chunks in flight. */
  readonly chunkChars: number;
  /** How much of its room a chunk of this size takes. Chunks are sent until the shares reach 1. */
  shareOf(chars: number): number;
  tag(chunk: Chunk): Promise<TaggedChunk>;
  /** Drops the chunks that are still in flight, and leaves the model open. */
  close(): Promise<void>;
}

export type OpenChunkTagger = (
  model: Model,
  settings: ChunkSettings,
  watch: Watch,
) => Promise<ChunkTagger>;
