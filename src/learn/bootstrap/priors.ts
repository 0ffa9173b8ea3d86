import { normalised } from '../../base/probabilities.js';
import { dot, normaliseParts } from '../../base/vectors.js';
import { estimateShares } from '../../ensemble/priors.js';
import type { WordEntry } from '../../lexicon/entries.js';
import { NULL_ABOVE } from '../../lexicon/senses.js';
import { DICTIONARY } from '../../relatives/example.js';
import type { BootstrapRun } from './plan.js';
import type { JudgedWord } from './word-data.js';

// Definitions alone do not tell a sense from an unlisted one close to it, such as a bank from its
// building. A null then takes more evidence, and the more so the closer the two senses' vectors are.
const UNSEEN_BACKGROUND = 0.2;
const CLOSE_FROM_COSINE = 0.45;
const CLOSENESS_PENALTY = 25;

/** A word's entry with its senses' final priors. `head` is the model's rows, end to end. */
export function withPriors(
  word: number,
  { uses, examples }: JudgedWord,
  head: Float32Array,
  { lexicon, recipe, entries }: BootstrapRun,
): WordEntry {
  const classes = lexicon.classesOf(word);
  const listed = classes.filter((senseClass) => lexicon.isListed(senseClass));
  const votes = uses.filter(
    (vote) => lexicon.backgroundShare(vote.candidates, vote.probabilities) < NULL_ABOVE,
  );
  // The text to be tagged may differ from the corpus, so its shares count only in part.
  const shares = normalised(
    estimateShares(listed, votes).map((share) => share ** recipe.priorStrength),
  );

  const hasOnlyDictionary =
    uses.length === 0 && examples.every(({ source }) => DICTIONARY.includes(source));
  const width = head.length / lexicon.rowCount;
  const vectorOf = (row: number): Float32Array =>
    normaliseParts(head.slice(row * width, (row + 1) * width), 1);
  const listedVectors = listed.map(vectorOf);
  const discountOf = (background: Float32Array): number => {
    const cosine = Math.max(
      CLOSE_FROM_COSINE,
      ...listedVectors.map((vector) => dot(vector, background)),
    );
    return UNSEEN_BACKGROUND * Math.exp(-CLOSENESS_PENALTY * (cosine - CLOSE_FROM_COSINE));
  };

  const senses = entries[word]!.senses.map((sense, i) => {
    if (sense.id !== null) return { ...sense, prior: shares[i]! * shares.length };
    return hasOnlyDictionary
      ? { ...sense, prior: sense.prior * discountOf(vectorOf(classes[i]!)) }
      : sense;
  });
  return { ...entries[word]!, senses };
}
