import { mapInOrder } from '../base/streams.js';
import { type Thread, ThreadPool } from '../base/threads.js';
import type { Segmenter } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import { type Scan, type ScanSettings, type Stretch, scan } from './scan.js';

// The larger a batch, the fewer distinct terms there are to merge for its words.
const BATCH_CHARS = 2 ** 20;
// What a document costs beside its text, so that a batch of empty ones has an end.
const DOCUMENT_CHARS = 16;
const BATCHES_BEFORE_THREADS = 3;
const BATCHES_A_THREAD = 2;
// With more, the thread that reads and merges would set the pace.
const MOST_THREADS = 8;

export type Texts = Iterable<{ text: string }> | AsyncIterable<{ text: string }>;

/** Splits a corpus into sentences and tokens, in order. The result does not depend on `threads`. */
export async function* scanCorpus<T>(
  documents: Texts,
  settings: ScanSettings<T>,
  { threads, signal }: { threads: number; signal?: AbortSignal },
): AsyncGenerator<Scan<T>> {
  const { segmenter } = await loadLanguage(settings.language);
  const size = threads > 1 ? Math.min(MOST_THREADS, threads) : 0;
  const pool = new ThreadPool<Stretch[], Scan<T>>({
    script: new URL('./scan-thread.js', import.meta.url),
    workerData: () => settings,
    size,
    ordersBeforeStarting: BATCHES_BEFORE_THREADS,
  });
  async function* orders(): AsyncGenerator<[Stretch[], Thread<Stretch[], Scan<T>> | undefined]> {
    for await (const batch of batchesOf(documents, segmenter)) yield [batch, pool.idlest()];
  }
  const stop = (): Promise<void> => pool.close();
  signal?.addEventListener('abort', stop);
  try {
    yield* mapInOrder(
      orders(),
      ([batch, thread]) => thread?.ask(batch) ?? scan(batch, segmenter, settings, signal),
      1,
      // This thread takes one batch at a time, and so leaves the rest to workers that are starting.
      ([, thread]) => (thread ? 1 / (1 + BATCHES_A_THREAD * size) : 1),
    );
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
    await stop();
  }
}

async function* batchesOf(documents: Texts, segmenter: Segmenter): AsyncGenerator<Stretch[]> {
  const batch: Stretch[] = [];
  let chars = 0;
  for await (const { text } of documents) {
    for (const stretch of stretchesOf(text, segmenter)) {
      batch.push(stretch);
      chars += DOCUMENT_CHARS + stretch.text.length;
      if (chars < BATCH_CHARS && stretch.endsDocument) continue;
      yield batch.splice(0);
      chars = 0;
    }
  }
  if (batch.length > 0) yield batch;
}

/** A text that is longer than a batch is cut between sentences. */
function* stretchesOf(text: string, segmenter: Segmenter): Generator<Stretch> {
  let from = 0;
  for (const { start } of text.length > BATCH_CHARS ? segmenter.sentences(text) : []) {
    if (start - from < BATCH_CHARS) continue;
    yield { text: text.slice(from, start), endsDocument: false };
    from = start;
  }
  yield { text: text.slice(from), endsDocument: true };
}
