import { sum } from '../base/collections.js';
import type { Neighbours } from '../models/word-vectors.js';
import type { Candidate } from './candidates.js';

export interface Relative extends Candidate {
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

export function byRank(a: Relative, b: Relative): number {
  return b.score - a.score || a.distance - b.distance || b.count - a.count;
}

/** Drops the low scores, unless that would leave too few. Best first. */
export function selectRelatives(scored: readonly Relative[]): Relative[] {
  const ranked = scored.toSorted(byRank);
  const strong = ranked.filter((relative) => relative.score > MIN_SCORE);
  return strong.length > FEWEST_RELATIVES
    ? strong
    : ranked.filter((relative) => relative.score > 0 || relative.distance <= 1);
}
