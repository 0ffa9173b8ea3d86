import { z } from '../base/zod.js';
import type { TaggedSpan } from '../corpus/document.js';
import { fold } from '../text/tokens.js';
import { rounded, tagOptions } from './decide.js';
import type { Scope } from './questions.js';
import { sensesById } from './word-senses.js';

/** The senses of a word that still count. The rest hold next to none of its probability. */
export const LIKELY_SENSES = 10;

export const expandOptions = tagOptions
  .pick({ only: true, pos: true, senses: true, offsets: true, signal: true })
  .extend({
    /** Lighter synonyms are not offered. The default was chosen on semeval2007: see bench/accuracy/expand.js. */
    minWeight: z.number().min(0).max(1).default(0.8),
  });
export type ExpandOptions = z.input<typeof expandOptions>;

/** A synonym for one of a query's words. */
export interface Expansion {
  term: string;
  /** The probability that the word has a sense which `term` has too. */
  weight: number;
  /** The word, and its place in the query. */
  lemma: string;
  start: number;
  end: number;
}

/** A synonym that several senses share may be safe even where no one sense is. */
export function expansionsOf(
  { start, end, lemma, sense, candidates = [] }: TaggedSpan,
  scopes: readonly Scope[],
  minWeight: number,
): Expansion[] {
  if (sense === null || !lemma) return [];
  const senses = sensesById(scopes, lemma);
  const weights = new Map<string, number>();
  for (const { sense, confidence } of candidates)
    for (const term of new Set(senses.get(sense)?.synonyms))
      weights.set(term, (weights.get(term) ?? 0) + confidence);
  return [...weights]
    .map(([term, weight]) => ({ term, weight: Math.min(1, rounded(weight)), lemma, start, end }))
    .filter(({ term, weight }) => weight >= minWeight && fold(term) !== fold(lemma))
    .sort((a, b) => b.weight - a.weight);
}
