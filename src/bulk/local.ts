import { sum } from '../base/collections.js';
import { lengthOf } from '../corpus/record.js';
import type { Model } from '../tag/model.js';
import { charsToKeepBusy, ReadAhead } from '../tag/read-ahead.js';
import { ORDER_CHARS } from '../tag/workers.js';
import { labelLocally } from './chunk.js';
import type { Labeller, LabelSettings } from './labeller.js';

export async function localLabeller(model: Model, settings: LabelSettings): Promise<Labeller> {
  const closing = new AbortController();
  const readAhead = new ReadAhead(charsToKeepBusy(model));
  return {
    chunkChars: ORDER_CHARS,
    shareOf: (chars) => readAhead.shareOf(Math.max(ORDER_CHARS, chars)),
    async label(chunk) {
      const labelled = await labelLocally(model, chunk, settings, closing.signal);
      readAhead.record(sum(chunk.records.map(lengthOf)), labelled.spans);
      return labelled;
    },
    close: async () => closing.abort(),
  };
}
