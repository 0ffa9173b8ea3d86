import { sum } from './collections.js';

/** Scales to a sum of 1. All zeros give equal shares. */
export function normalised(values: readonly number[]): number[] {
  const total = sum(values);
  return values.map((value) => (total > 0 ? value / total : 1 / values.length));
}

export function softmax(scores: readonly number[]): number[] {
  // Tagging calls this for every word, so it is written in plain loops.
  let highest = -Infinity;
  for (const score of scores) if (score > highest) highest = score;
  let total = 0;
  const shares: number[] = [];
  for (const score of scores) {
    // The floor keeps every candidate possible, so that any subset of them can still be ranked.
    const share = Math.exp(Math.max(score - highest, -200));
    shares.push(share);
    total += share;
  }
  for (let i = 0; i < shares.length; i++) shares[i]! /= total;
  return shares;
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
