// Moves each sense's vector towards its uses in text: those that people labelled, those of its
// monosemous relatives, and those that the model itself takes for it.
import { chunks, detached, sum } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import { softmax } from '../../../base/probabilities.js';
import { Random, Reservoir } from '../../../base/random.js';
import { dot } from '../../../base/vectors.js';
import { inStage } from '../../../base/watch.js';
import { readDocuments } from '../../../corpus/read.js';
import type { Synset } from '../../../inventory/inventory.js';
import { type HeadTensors, headRow } from '../../../model/head.js';
import { allOf, foundIn, type Question } from '../../../tag/questions.js';
import { WHOLE_SENTENCE_CHARS } from '../../../text/context.js';
import { proseOf } from '../../../text/markup.js';
import type { Example } from '../../example.js';
import type { SenseSpace } from '../../sense-space.js';
import { emptyCorpus } from '../../survey.js';
import { addToBiases } from './commonness.js';
import type { AllWordsRun } from './run.js';
import { type Trust, Uses } from './uses.js';

const SENTENCES_AT_ONCE = 1000;
// A use adds to no sense that is less likely than this.
const LEAST_SHARE = 0.05;

const TRUST = {
  labelled: { weight: 2, doubt: 2 },
  guessed: { weight: 0.25, doubt: 5 },
  relatives: { weight: 0.08, doubt: 5 },
  // A linked sense that leads on all of a word's uses owes that partly to how common it is in English.
  lead: { weight: -0.3, doubt: 20 },
} satisfies Record<string, Trust>;
// For the log of a sense's count of uses.
const SHARE_WEIGHT = { labelled: 0.7, guessed: 0.03 };

export async function learnFromText(
  head: HeadTensors,
  labelled: readonly Example[],
  space: SenseSpace,
  run: AllWordsRun,
): Promise<void> {
  const { lexicon, inventory, synsetOfClass, corpus, watch } = run;
  if (labelled.length === 0 && corpus.paths.length === 0) return;
  const known = await labelledUses(labelled, space, run);
  const { guessed, monosemous, ofWords } = await corpusUses(head, space, run);

  for (let word = 0; word < lexicon.wordCount; word++) {
    const classes = lexicon.classesOf(word);
    const shares = classes.map((senseClass) => {
      const synset = inventory.synset(synsetOfClass[senseClass]!)!;
      const row = headRow(head, senseClass);
      known.pull(row, [senseClass], TRUST.labelled);
      monosemous.pull(row, relativesOf(synset, run), TRUST.relatives);
      const share = SHARE_WEIGHT.labelled * Math.log1p(known.countOf(senseClass));
      // A link brings the English model's knowledge of uses, which guesses only blur.
      if (synset.wordnetId) return share + ofWords.scoreOf(row, word, TRUST.lead);
      guessed.pull(row, [senseClass], TRUST.guessed);
      return share + SHARE_WEIGHT.guessed * Math.log1p(guessed.countOf(senseClass));
    });
    addToBiases(head, classes, shares);
    if (turnIsSpent()) await pace(watch.signal);
  }
}

/** A dictionary names a sense's synonyms without saying which of their senses it means. */
function relativesOf(synset: Synset, { inventory }: AllWordsRun): string[] {
  const { id, isUnnamed, lemmas, hypernyms, hyponyms } = synset;
  const named = isUnnamed ? lemmas.slice(1).flatMap((lemma) => inventory.senses(lemma)) : [];
  return [id, ...hypernyms, ...hyponyms, ...named.map((sense) => sense.synset)];
}

async function labelledUses(
  labelled: readonly Example[],
  space: SenseSpace,
  { watch }: AllWordsRun,
): Promise<Uses<number>> {
  const uses = new Uses<number>();
  const vectors = await space.ofUsages(labelled, inStage(watch, 'Encoding labels'));
  for (const [i, { candidates, label }] of labelled.entries()) {
    for (const [j, share] of label.entries())
      if (share > 0) uses.add(candidates[j]!, vectors[i]!, share);
    if (turnIsSpent()) await pace(watch.signal);
  }
  return uses;
}

interface CorpusUses {
  /** By class: the model's guesses. */
  guessed: Uses<number>;
  /** By synset: the uses of words that have no other sense. */
  monosemous: Uses<string>;
  /** By word, for the others. */
  ofWords: Uses<number>;
}

async function corpusUses(
  head: HeadTensors,
  space: SenseSpace,
  run: AllWordsRun,
): Promise<CorpusUses> {
  const { lexicon, synsetOfClass, watch } = run;
  const uses: CorpusUses = { guessed: new Uses(), monosemous: new Uses(), ofWords: new Uses() };
  const sentences = await sampleSentences(run);
  let done = 0;
  for (const some of chunks(sentences, SENTENCES_AT_ONCE)) {
    const found: Question[] = [];
    for (const sentence of some) found.push(...(await allOf(foundIn(sentence, run), watch.signal)));
    const vectors = await space.ofUsages(found, { signal: watch.signal });
    for (const [i, { candidates }] of found.entries()) {
      const vector = vectors[i]!;
      const scoreOf = (row: number): number =>
        dot(headRow(head, row), vector) + head['head.bias'].values[row]!;
      const probabilities = softmax(candidates.map(scoreOf));
      const isMonosemous = sum(candidates.map((row) => Number(lexicon.isListed(row)))) === 1;
      for (const [j, senseClass] of candidates.entries()) {
        const share = probabilities[j]!;
        if (share < LEAST_SHARE || !lexicon.isListed(senseClass)) continue;
        if (isMonosemous) {
          uses.monosemous.add(synsetOfClass[senseClass]!, vector, share);
        } else {
          uses.guessed.add(senseClass, vector, share);
          uses.ofWords.add(lexicon.classAt(senseClass).word, vector, share);
        }
      }
      if (turnIsSpent()) await pace(watch.signal);
    }
    done += some.length;
    watch.onProgress?.({
      stage: 'Encoding uses',
      done,
      total: sentences.length,
      unit: 'sentences',
    });
  }
  return uses;
}

async function sampleSentences(run: AllWordsRun): Promise<string[]> {
  const { corpus, analyser, recipe, seed, watch } = run;
  const { paths, ...dialect } = corpus;
  if (paths.length === 0) return [];
  const sample = new Reservoir<string>(recipe.corpusSentences, new Random(seed));
  for await (const document of readDocuments(paths, { ...dialect, ...watch })) {
    const { text } = await proseOf(document.text, watch.signal);
    for (const { start, end } of analyser.sentences(text)) {
      sample.offer(() => detached(text.slice(start, Math.min(end, start + WHOLE_SENTENCE_CHARS))));
      if (turnIsSpent()) await pace(watch.signal);
    }
  }
  if (sample.items.length === 0) throw emptyCorpus(corpus);
  return sample.items;
}
