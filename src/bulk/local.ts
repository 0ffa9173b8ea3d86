import { sum } from '../base/collections.js';
import { lengthOf } from '../corpus/record.js';
import type { ChunkSettings } from '../tag/chunk.js';
import type { Model } from '../tag/model.js';
import { charsToKeepBusy, ReadAhead } from '../tag/read-ahead.js';
import { tagLocally } from '../tag/tag-chunk.js';
import { CHUNK_CHARS } from '../tag/workers.js';
import type { ChunkTagger } from './chunk-tagger.js';

export async function localChunkTagger(
  model: Model,
  settings: ChunkSettings,
): Promise<ChunkTagger> {
  const closing = new AbortController();
  const readAhead = new ReadAhead(charsToKeepBusy(model));
  return {
    chunkChars: CHUNK_CHARS,
    shareOf: (chars) => readAhead.shareOf(Math.max(CHUNK_CHARS, chars)),
    async tag(chunk) {
      const tagged = await tagLocally(model, chunk, settings, closing.signal);
      readAhead.record(sum(chunk.records.map(lengthOf)), tagged.spans);
      return tagged;
    },
    close: async () => closing.abort(),
  };
}
