export type {
  Chunk,
  ChunkSettings as LabelSettings,
  Reject,
  TaggedChunk as Labelled,
} from '../tag/chunk.js';
export type { ChunkTagger as Labeller, OpenChunkTagger as OpenLabeller } from './chunk-tagger.js';
