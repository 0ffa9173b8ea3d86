import { sum } from '../base/collections.js';
import { normalised } from '../base/probabilities.js';
import type { Vote } from './discourse.js';

const ITERATIONS = 20;
// Pretend occurrences of each sense, so that a small sample says little.
const SMOOTHING = 5;

/**
 * Each class's share of real text, by expectation maximisation (Saerens, Latinne and Decaestecker
 * 2002), from the votes of a classifier that takes all of `classes` to be equally likely.
 */
export function estimateShares(classes: readonly number[], votes: readonly Vote[]): number[] {
  const likelihoods = votes.map(({ candidates, probabilities }) =>
    classes.map((senseClass) => probabilities[candidates.indexOf(senseClass)] ?? 0),
  );
  let shares = normalised(classes.map(() => 1));
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const posteriors = likelihoods.map((row) =>
      normalised(row.map((likelihood, c) => likelihood * shares[c]!)),
    );
    shares = normalised(classes.map((_, c) => SMOOTHING + sum(posteriors.map((row) => row[c]!))));
  }
  return shares;
}
