import { mapInOrder } from '../base/streams.js';
import { ThreadPool } from '../base/threads.js';
import { loadLanguage } from '../text/languages.js';
import { type Scan, type ScanSettings, scan } from './scan.js';

// The larger a batch, the fewer distinct terms there are to merge for its words.
const BATCH_CHARS = 2 ** 20;
// What a document costs beside its text, so that a batch of empty ones has an end.
const DOCUMENT_CHARS = 16;
// A batch that ends in a longer text than this counts as several in flight.
const LONG_TEXT_CHARS = 2 ** 22;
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
  const pool = new ThreadPool<string[], Scan<T>>({
    script: new URL('./scan-thread.js', import.meta.url),
    workerData: settings,
    size,
    ordersBeforeStarting: BATCHES_BEFORE_THREADS,
  });
  const room = 1 + BATCHES_A_THREAD * size;
  let thread: ReturnType<typeof pool.idlest>;
  const start = (texts: string[]): Promise<Scan<T>> => {
    thread = pool.idlest();
    return thread?.ask(texts) ?? scan(texts, segmenter, settings, signal);
  };
  // This thread takes one batch at a time, and so leaves the rest to workers that are starting.
  const costOfLast = (texts: string[]): number =>
    thread ? Math.max(1, texts.at(-1)!.length / LONG_TEXT_CHARS) : room;
  try {
    yield* mapInOrder(batchesOf(documents), start, room, costOfLast);
  } finally {
    await pool.close();
  }
}

async function* batchesOf(documents: Texts): AsyncGenerator<string[]> {
  const texts: string[] = [];
  let chars = 0;
  for await (const { text } of documents) {
    texts.push(text);
    chars += DOCUMENT_CHARS + text.length;
    if (chars < BATCH_CHARS) continue;
    yield texts.splice(0);
    chars = 0;
  }
  if (texts.length > 0) yield texts;
}
