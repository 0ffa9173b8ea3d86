import { mapInOrder } from '../base/streams.js';
import { type Thread, ThreadPool } from '../base/threads.js';
import type { Segmenter } from '../text/analyser.js';
import { loadLanguage } from '../text/languages.js';
import { proseOf } from '../text/markup.js';
import { type Excerpt, type Scan, type ScanSettings, scan } from './scan.js';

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
export async function* scanCorpus(
  documents: Texts,
  settings: ScanSettings,
  { threads, signal }: { threads: number; signal?: AbortSignal },
): AsyncGenerator<Scan> {
  const { segmenter } = await loadLanguage(settings.language);
  const size = threads > 1 ? Math.min(MOST_THREADS, threads) : 0;
  const pool = new ThreadPool<Excerpt[], Scan>({
    script: new URL('./scan-thread.js', import.meta.url),
    workerData: () => settings,
    size,
    ordersBeforeStarting: BATCHES_BEFORE_THREADS,
  });
  async function* orders(): AsyncGenerator<[Excerpt[], Thread<Excerpt[], Scan> | undefined]> {
    for await (const batch of batchesOf(documents, segmenter)) yield [batch, pool.idlest()];
  }
  try {
    yield* mapInOrder(
      orders(),
      ([batch, thread]) => thread?.ask(batch, signal) ?? scan(batch, segmenter, settings, signal),
      1,
      // This thread takes one batch at a time, and so leaves the rest to workers that are starting.
      ([, thread]) => (thread ? 1 / (1 + BATCHES_A_THREAD * size) : 1),
      signal,
    );
  } finally {
    await pool.close();
  }
}

/** A batch ends after a document, or within a long one between two sentences. */
async function* batchesOf(documents: Texts, segmenter: Segmenter): AsyncGenerator<Excerpt[]> {
  const batch: Excerpt[] = [];
  let chars = 0;
  for await (const document of documents) {
    const { text } = await proseOf(document.text);
    let from = 0;
    for (const { start } of text.length > BATCH_CHARS ? segmenter.sentences(text) : []) {
      if (start - from < BATCH_CHARS) continue;
      yield [...batch.splice(0), { text: text.slice(from, start), endsDocument: false }];
      [from, chars] = [start, 0];
    }
    batch.push({ text: text.slice(from), endsDocument: true });
    chars += DOCUMENT_CHARS + text.length - from;
    if (chars < BATCH_CHARS) continue;
    yield batch.splice(0);
    chars = 0;
  }
  if (batch.length > 0) yield batch;
}
