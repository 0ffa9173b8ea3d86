import { sum } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { pace, turnIsSpent } from '../../base/pacing.js';
import { Random } from '../../base/random.js';
import { addScaled, normaliseParts } from '../../base/vectors.js';
import { indexCorpus } from '../../corpus/index-corpus.js';
import { WordVectors } from '../../encoders/word-vectors.js';
import type { MemoryTensor } from '../../engine/tensors.js';
import { FIRST_WORD } from '../../tokenizers/whole-words.js';
import type { VectorsByWord } from '../../weights/vector-choice.js';
import { readVectors } from '../../weights/vector-file.js';
import type { SupervisedRun } from './supervised-run.js';

// A word of the labelled text that is this common, but has no vector, gets a random one.
const COMMON_FROM = 3;
const LEAST_COVERAGE = 0.3;
const COVERAGE_TO_REPORT = 0.9;

/** Words, and a row for each of a WholeWords tokenizer's ids. */
export interface WordTable {
  words: string[];
  vectors: MemoryTensor;
}

/** Frozen vectors for a BiLSTM: those of a file, or else word2vec's of the run's own text. */
export async function wordTable(run: SupervisedRun): Promise<WordTable> {
  const { vectorsPath, watch } = run;
  const counts = await countWords(run);
  const known = vectorsPath
    ? await fromFile(vectorsPath, counts, run)
    : await fromText(counts, run);
  const width = known.values().next().value?.length ?? run.recipe.word2vec.dimensions;

  const centre = new Float32Array(width);
  for (const vector of known.values()) {
    addScaled(centre, normaliseParts(vector, 1), 1 / known.size);
    if (turnIsSpent()) await pace(watch.signal);
  }
  const words = [...known.keys()];
  for (const [word, count] of counts)
    if (count >= COMMON_FROM && !known.has(word)) words.push(word);

  // Whatever the source, the network gets numbers with a mean near 0 and a variance near 1.
  const random = new Random(run.seed);
  const values = new Float32Array((FIRST_WORD + words.length) * width);
  for (const [i, word] of words.entries()) {
    const vector = known.get(word);
    const centred = centre.map((mean, j) => (vector ? vector[j]! - mean : random.next() - 0.5));
    addScaled(
      values.subarray((FIRST_WORD + i) * width, (FIRST_WORD + i + 1) * width),
      normaliseParts(centred, 1),
      Math.sqrt(width),
    );
    if (turnIsSpent()) await pace(watch.signal);
  }
  return { words, vectors: { shape: [FIRST_WORD + words.length, width], values } };
}

async function countWords({ texts, analyser, watch }: SupervisedRun): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const { text } of texts.labelled) {
    for (const sentence of analyser.sentences(text)) {
      for (const { key } of analyser.tokens(text, sentence))
        counts.set(key, (counts.get(key) ?? 0) + 1);
      if (turnIsSpent()) await pace(watch.signal);
    }
  }
  return counts;
}

/** A form that the file lacks takes its lemma's vector, as `pretrain vectors` writes only those. */
async function fromFile(
  path: string,
  counts: Map<string, number>,
  { analyser, recipe, watch }: SupervisedRun,
): Promise<VectorsByWord> {
  const needed = new Set(counts.keys());
  const known = await readVectors(path, { commonest: recipe.vocabulary, needed }, watch);
  for (const word of needed) {
    if (!known.has(word)) {
      const vector = known.get(analyser.lemma(word, (lemma) => known.has(lemma)));
      if (vector) known.set(word, vector);
    }
    if (turnIsSpent()) await pace(watch.signal);
  }

  const words = [...counts].filter(([word]) => /\p{L}/u.test(word));
  const coverage =
    sum(words.map(([word, count]) => (known.has(word) ? count : 0))) /
    sum(words.map(([, count]) => count));
  const finding = `${path}: has vectors for ${Math.floor(100 * coverage)}% of the labelled text's words.`;
  if (coverage < LEAST_COVERAGE) {
    throw new PolysemeError('BAD_INPUT', `${finding} Give vectors of the same language, in UTF-8.`);
  }
  if (coverage < COVERAGE_TO_REPORT) watch.onWarning?.(finding);
  return known;
}

async function fromText(counts: Map<string, number>, run: SupervisedRun): Promise<VectorsByWord> {
  const { texts, language, recipe, seed, watch } = run;
  async function* documents(): AsyncGenerator<{ text: string }> {
    yield* texts.labelled;
    yield* texts.unlabelled?.() ?? [];
  }
  const { threads } = run.training;
  const index = await indexCorpus(documents(), {
    language,
    // The network reads forms and punctuation, so nothing is lemmatised or left out.
    keepsPunctuation: true,
    lemmaOf: (key) => key,
    folder: run.folder.scratch,
    maxWords: Math.max(recipe.corpusWords, sum(counts.values())),
    onWords: (done) => watch.onProgress?.({ stage: 'Reading', done, unit: 'words' }),
    threads,
    signal: watch.signal,
  });
  // A small corpus needs more epochs.
  const { epochs = Math.min(15, Math.max(5, Math.round(3e7 / index.words))) } = recipe.word2vec;
  const settings = { ...recipe.word2vec, epochs };
  const trained = await WordVectors.train(index, settings, { threads, seed, watch });
  const commonest = index.vocabulary.commonest(recipe.vocabulary, 1);
  return trained.of([...commonest, ...counts.keys()]);
}
