import { normalised } from '../../base/probabilities.js';
import { dot, normaliseParts } from '../../base/vectors.js';
import { estimateShares } from '../../ensemble/priors.js';
import type { TargetSense } from '../../inventory/targets.js';
import type { WordEntry } from '../../lexicon/entries.js';
import { NULL_ABOVE } from '../../lexicon/senses.js';
import { DICTIONARY } from '../../relatives/example.js';
import { classOf, type Example } from '../example.js';
import type { BootstrapRun } from './plan.js';
import { isAllTaught } from './recipe.js';
import type { JudgedWord } from './word-data.js';

// Definitions alone do not tell a sense from an unlisted one close to it, such as a bank from its
// building. A null then takes more evidence, and the more so the closer the two senses' vectors are.
const UNSEEN_BACKGROUND = 0.2;
const CLOSE_FROM_COSINE = 0.45;
const CLOSENESS_PENALTY = { samePos: 25, otherPos: 12 };
// A name that the corpus never shows has only its topic to be known by, which the listed senses may
// share: Project Mercury and the planet. A person's is the exception, as one surname is used like another.
const UNSEEN_NAME = 1e-9;

/** A word's entry with its senses' final priors. `head` is the model's rows, end to end. */
export function withPriors(
  word: number,
  { uses, examples }: JudgedWord,
  head: Float32Array,
  { lexicon, recipe, words, entries }: BootstrapRun,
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
  const discountOf = (sense: TargetSense, senseClass: number): number => {
    const isSeen = (one: Example): boolean => one.source === 'name' && classOf(one) === senseClass;
    if (sense.names && sense.synsets[0]?.supersense !== 'noun.person' && !examples.some(isSeen))
      return UNSEEN_NAME;
    if (!hasOnlyDictionary || isAllTaught(recipe)) return 1;
    const penalties = listed.map((other) => {
      const excess = dot(vectorOf(other), vectorOf(senseClass)) - CLOSE_FROM_COSINE;
      return (
        excess *
        CLOSENESS_PENALTY[lexicon.classAt(other).pos === sense.pos ? 'samePos' : 'otherPos']
      );
    });
    return UNSEEN_BACKGROUND * Math.exp(-Math.max(0, ...penalties));
  };

  const senses = entries[word]!.senses.map((sense, i) => ({
    ...sense,
    prior:
      sense.id === null
        ? sense.prior * discountOf(words[word]!.senses[i]!, classes[i]!)
        : shares[i]! * shares.length,
  }));
  return { ...entries[word]!, senses };
}
