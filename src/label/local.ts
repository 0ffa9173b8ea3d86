import { sum } from '../base/collections.js';
import { lengthOf } from '../corpus/record.js';
import type { Model } from '../tag/model.js';
import { charsToKeepBusy, ReadAhead } from '../tag/read-ahead.js';
import { labelChunk } from './chunk.js';
import type { Chunk, Labelled, Labeller, LabelSettings } from './labeller.js';
import { idlestThread } from './threads.js';

const CHUNK_CHARS = 2 ** 13;

/** Labels in this process: on a worker thread, if the model has one ready. */
export function labelLocally(
  model: Model,
  chunk: Chunk,
  settings: LabelSettings,
  signal?: AbortSignal,
): Promise<Labelled> {
  const thread = idlestThread(model);
  return thread
    ? model.during(() => thread.ask({ chunk, settings }))
    : labelChunk(model, chunk, settings, signal);
}

export async function localLabeller(model: Model, settings: LabelSettings): Promise<Labeller> {
  const closing = new AbortController();
  const readAhead = new ReadAhead(charsToKeepBusy(model));
  return {
    chunkChars: CHUNK_CHARS,
    shareOf: (chars) => readAhead.shareOf(Math.max(CHUNK_CHARS, chars)),
    async label(chunk) {
      const labelled = await labelLocally(model, chunk, settings, closing.signal);
      readAhead.record(sum(chunk.records.map(lengthOf)), labelled.spans);
      return labelled;
    },
    close: async () => closing.abort(),
  };
}
