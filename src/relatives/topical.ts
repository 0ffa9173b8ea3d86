import { argmax } from '../base/collections.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { topTwo } from '../base/probabilities.js';
import { dot } from '../base/vectors.js';
import type { Watch } from '../base/watch.js';
import type { Vocabulary } from '../corpus/vocabulary.js';
import type { Inventory } from '../inventory/inventory.js';
import type { TargetSense, TargetWord } from '../inventory/targets.js';
import { type Analyser, keyOf, type Pos } from '../text/analyser.js';
import { isLongEnough } from '../text/tokens.js';
import { describe } from './definitions.js';
import type { Relative } from './ranking.js';

const MAX_TERMS = 40_000;
const MIN_COUNT = 3;
const RELATIVES_PER_SENSE = 24;
// How much it counts against a term to be near another sense of the same word too.
const RIVALRY = 0.5;

// A rare word's vector mostly reflects its spelling, and it has few sentences to give.
const RARITY = 0.3;
// In a small corpus, even the nearest words may have nothing to do with a sense.
const MIN_SCORE = 0.14;

interface Term {
  term: string;
  /** Undefined when nothing is known of them. */
  partsOfSpeech?: Pos[];
}

interface Search {
  vocabulary: Vocabulary;
  inventory: Inventory;
  analyser: Analyser;
  /** The unit vectors of a sentence encoder, which puts words and definitions in one space. */
  embed(texts: readonly string[], watch?: Watch): Promise<Float32Array[]>;
}

/**
 * Relatives that need no thesaurus: the corpus's words that are nearest to each listed sense's
 * definition. They may be ambiguous, but they bring sentences on the right topic to a rare sense.
 */
export async function topicalRelatives(
  words: readonly TargetWord[],
  search: Search,
  watch: Watch,
): Promise<Map<TargetSense, Relative[]>> {
  const { vocabulary, analyser, embed } = search;
  const terms = await usableTerms(search, watch);
  const termVectors = await embed(
    terms.map(({ term }) => term),
    watch,
  );

  const found = new Map<TargetSense, Relative[]>();
  for (const word of words) {
    const senses = word.senses.filter((sense) => sense.id !== null);
    const queries = await embed(senses.map((sense) => describe(word, sense)));
    const ownTerm = keyOf(analyser, word.lemma);
    for (const sense of senses) found.set(sense, []);

    for (const [i, { term, partsOfSpeech }] of terms.entries()) {
      if (turnIsSpent()) await pace(watch.signal);
      if (term.startsWith(ownTerm)) continue;
      const cosines = queries.map((query) => dot(query, termVectors[i]!));
      const nearest = argmax(cosines);
      const { pos } = senses[nearest]!;
      if (partsOfSpeech && !partsOfSpeech.includes(pos)) continue;
      const count = vocabulary.countOf(term);
      const score = cosines[nearest]! - RIVALRY * topTwo(cosines)[1] - RARITY / Math.sqrt(count);
      keepIfAmongBest(found.get(senses[nearest]!)!, {
        lemma: term,
        pos,
        score,
        count,
      });
    }
  }
  return found;
}

function keepIfAmongBest(best: Relative[], relative: Relative): void {
  if (relative.score <= (best[RELATIVES_PER_SENSE - 1]?.score ?? MIN_SCORE)) return;
  best.push(relative);
  best.sort((a, b) => b.score - a.score).splice(RELATIVES_PER_SENSE);
}

/** The corpus's commonest content words. */
async function usableTerms(
  { vocabulary, inventory, analyser }: Search,
  watch: Watch,
): Promise<Term[]> {
  const terms: Term[] = [];
  for (const term of vocabulary.commonest(MAX_TERMS, MIN_COUNT)) {
    if (/\P{L}/u.test(term) || !isLongEnough(term) || analyser.isFunctionWord(term)) continue;
    const listed = inventory.senses(term).map((sense) => sense.pos);
    const partsOfSpeech =
      analyser.partsOfSpeech?.(term) ?? (listed.length > 0 ? listed : undefined);
    if (partsOfSpeech?.length !== 0) terms.push({ term, partsOfSpeech });
    if (turnIsSpent()) await pace(watch.signal);
  }
  return terms;
}
