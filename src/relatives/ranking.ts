import { sum } from '../base/collections.js';
import type { Neighbours } from '../encoders/word-vectors.js';
import type { Pos } from '../text/analyser.js';

export interface Relative {
  lemma: string;
  pos: Pos;
  /** Links from the sense. A relative that was found by its topic has none. */
  distance?: number;
  score: number;
  /** Its occurrences in the corpus. */
  count: number;
}

export const NEIGHBOURS = 100;
const MIN_SCORE = 1.5;
const FEWEST_RELATIVES = 3;

/**
 * Bolshina and Loukachevitch's score: over the nest's synsets, the sum of the best cosine that any
 * of a synset's terms has among the candidate's nearest neighbours.
 */
export function nestScore(
  neighbours: Neighbours | undefined,
  nestTerms: readonly string[][],
): number {
  if (!neighbours) return 0;
  return sum(
    nestTerms.map((terms) => Math.max(0, ...terms.map((term) => neighbours.get(term) ?? 0))),
  );
}

function byRank(a: Required<Relative>, b: Required<Relative>): number {
  return b.score - a.score || a.distance - b.distance || b.count - a.count;
}

/**
 * Drops the low scores, unless that would leave too few. A word one link away always stays: it may
 * be too rare to score well, but it is seldom wrong. Best first.
 */
export function selectRelatives(scored: readonly Required<Relative>[]): Relative[] {
  const ranked = scored.toSorted(byRank);
  const hasEnough = (ranked[FEWEST_RELATIVES]?.score ?? 0) > MIN_SCORE;
  return ranked.filter(
    ({ score, distance }) => score > (hasEnough ? MIN_SCORE : 0) || distance <= 1,
  );
}
