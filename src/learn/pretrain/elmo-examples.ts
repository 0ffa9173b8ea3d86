import { chunks } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { pace, turnIsSpent } from '../../base/pacing.js';
import type { Random } from '../../base/random.js';
import type { Watch } from '../../base/watch.js';
import type { CorpusIndex } from '../../corpus/index-corpus.js';
import { CLOSING, OPENING, spell } from '../../encoders/elmo/family.js';
import { type Batch, BatchBuilder } from '../../engine/batch.js';
import type { Segmenter } from '../../text/analyser.js';

// An LSTM takes as many steps as a batch's longest sequence, so long sentences are cut.
const SEQUENCE_WORDS = 40;
// Small, so that a step mixes sentences from far apart.
const SEQUENCES_A_SHARD = 32;
const MAX_TOKENS = 2 ** 29;

/** About `maxWords` of sentences from all over a corpus, with each word and mark as a target. */
export async function languageModelExamples(
  { spool, words: corpusWords }: CorpusIndex,
  segmenter: Segmenter,
  { maxWords, wordClasses }: { maxWords: number; wordClasses: number },
  random: Random,
  { signal, onProgress }: Watch,
): Promise<Batch[]> {
  const total = Math.min(maxWords, corpusWords);
  const shards: Batch[] = [];
  let builder = new BatchBuilder();
  let [done, tokens, sequences] = [0, 0, 0];
  const sample = spool.sentencesWhere(() => random.next() * corpusWords < maxWords, signal);
  sampling: for await (const [, sentence] of sample) {
    for (const words of chunks(segmenter.tokens(sentence), SEQUENCE_WORDS)) {
      const wordCount = words.filter((word) => word.isWord).length;
      if (wordCount === 0) continue;
      if (sequences++ === SEQUENCES_A_SHARD) {
        shards.push(builder.build());
        [builder, sequences] = [new BatchBuilder(), 1];
        onProgress?.({ stage: 'Sampling sentences', done, total, unit: 'words' });
      }
      const spelled = words.map((word) => spell(sentence.slice(word.start, word.end)));
      builder.addSequence(OPENING.concat(...spelled, CLOSING));
      let at = OPENING.length;
      for (const [i, { length }] of spelled.entries()) {
        const candidates = [hash(words[i]!.key) % wordClasses];
        builder.addTarget(at, at + length, { candidates, label: [1] });
        at += length;
      }
      done += wordCount;
      tokens += at;
      if (done >= maxWords || tokens >= MAX_TOKENS) break sampling;
      if (turnIsSpent()) await pace(signal);
    }
  }
  if (done === 0) {
    throw new PolysemeError(
      'EMPTY_CORPUS',
      'There are no sentences to pretrain ELMo on. Give a corpus with text, or raise maxWords.',
    );
  }
  return [...shards, builder.build()];
}

/** FNV-1a. Words are hashed to classes, so no vocabulary is kept and no word is unknown. */
function hash(key: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < key.length; i++) value = Math.imul(value ^ key.charCodeAt(i), 0x01000193);
  return value >>> 8; // the lowest bits are poorly mixed
}
