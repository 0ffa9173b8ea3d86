import { chunks } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { pace, turnIsSpent } from '../../base/pacing.js';
import type { Random } from '../../base/random.js';
import type { Watch } from '../../base/watch.js';
import type { CorpusIndex } from '../../corpus/index-corpus.js';
import { spell } from '../../encoders/elmo/words.js';
import { type Batch, BatchBuilder } from '../../engine/batch.js';
import { joinBatches } from '../../engine/join-batches.js';
import type { Segmenter } from '../../text/analyser.js';

// An LSTM takes as many steps as a batch's longest sequence, so long sentences are cut.
const SEQUENCE_WORDS = 40;
// Arrays of numbers are large and slow to grow, so they are packed a part at a time.
const PART_WORDS = 20_000;
const MAX_TOKENS = 2 ** 29;

/** About `maxWords` of sentences from all over a corpus, with each word and mark as a target. */
export async function languageModelExamples(
  { spool, words: corpusWords }: CorpusIndex,
  segmenter: Segmenter,
  { maxWords, wordClasses }: { maxWords: number; wordClasses: number },
  random: Random,
  { signal, onProgress }: Watch,
): Promise<Batch> {
  const total = Math.min(maxWords, corpusWords);
  const parts: Batch[] = [];
  let builder = new BatchBuilder();
  let done = 0;
  let tokens = 0;
  const sample = spool.sentencesWhere(() => random.next() * corpusWords < maxWords, signal);
  sampling: for await (const [, sentence] of sample) {
    for (const words of chunks(segmenter.tokens(sentence), SEQUENCE_WORDS)) {
      const wordCount = words.filter((word) => word.isWord).length;
      if (wordCount === 0) continue;
      const { ids, offsets } = spell(sentence, words);
      builder.addSequence(ids);
      for (const [i, { key }] of words.entries()) {
        const target = { candidates: [hash(key) % wordClasses] };
        builder.addTarget(offsets[i]!, offsets[i + 1]!, target);
      }
      done += wordCount;
      tokens += ids.length;
      if (done >= maxWords || tokens >= MAX_TOKENS) break sampling;
      if (done >= PART_WORDS * (parts.length + 1)) {
        parts.push(builder.build());
        builder = new BatchBuilder();
        onProgress?.({ stage: 'Sampling sentences', done, total, unit: 'words' });
      }
      if (turnIsSpent()) await pace(signal);
    }
  }
  if (done === 0) {
    throw new PolysemeError(
      'EMPTY_CORPUS',
      'There are no sentences to pretrain ELMo on. Give a corpus with text, or raise maxWords.',
    );
  }
  const batch = await joinBatches([...parts, builder.build()], signal);
  const ones = new Float32Array(batch.candidates.length).fill(1);
  return { ...batch, labels: ones, weights: ones };
}

/** FNV-1a. Words are hashed to classes, so no vocabulary is kept and no word is unknown. */
function hash(key: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < key.length; i++) value = Math.imul(value ^ key.charCodeAt(i), 0x01000193);
  return value >>> 8; // the lowest bits are poorly mixed
}
