import { sum } from './collections.js';

/** Scales to a sum of 1. All zeros give equal shares. */
export function normalised(values: readonly number[]): number[] {
  const total = sum(values);
  return values.map((value) => (total > 0 ? value / total : 1 / values.length));
}

/** Turns scores into probabilities, in place. Tagging does so for every word, hence the plain loops. */
export function softmax(scores: number[]): number[] {
  let highest = -Infinity;
  for (let i = 0; i < scores.length; i++) if (scores[i]! > highest) highest = scores[i]!;
  let total = 0;
  for (let i = 0; i < scores.length; i++) {
    // The floor keeps every candidate possible, so that any subset of them can still be ranked.
    scores[i] = Math.exp(Math.max(scores[i]! - highest, -200));
    total += scores[i]!;
  }
  for (let i = 0; i < scores.length; i++) scores[i]! /= total;
  return scores;
}

/** Flattens a distribution for a temperature above 1, and sharpens it for one below. */
export function tempered(probabilities: readonly number[], temperature: number): number[] {
  return softmax(probabilities.map((probability) => Math.log(probability) / temperature));
}

export function oneHot(length: number, index: number): number[] {
  return Array.from({ length }, (_, i) => Number(i === index));
}

/** The two highest probabilities. */
export function topTwo(probabilities: readonly number[]): [number, number] {
  const [first = 0, second = 0] = probabilities.toSorted((a, b) => b - a);
  return [first, second];
}
