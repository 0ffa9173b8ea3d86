import { argmax, groupBy, mean, sum, unique } from '../base/collections.js';

export interface Vote {
  candidates: readonly number[];
  probabilities: readonly number[];
}

/** The likeliest class. */
export function choiceOf({ candidates, probabilities }: Vote): number {
  return candidates[argmax(probabilities)]!;
}

const FEWEST_VOTES = 3;

/**
 * One sense per discourse (Gale, Church and Yarowsky), for one word in one document. With more than
 * two occurrences, the winner is the class with over half the votes, or else the one with the
 * highest mean probability. With fewer there is none.
 */
export function discourseWinner(votes: readonly Vote[]): number | undefined {
  if (votes.length < FEWEST_VOTES) return undefined;
  const ballots = groupBy(votes, choiceOf);
  for (const [senseClass, cast] of ballots) if (cast.length > votes.length / 2) return senseClass;

  const classes = unique(votes.flatMap((vote) => vote.candidates));
  return classes[argmax(classes.map((senseClass) => meanProbability(votes, senseClass)))];
}

export function meanProbability(votes: readonly Vote[], senseClass: number): number {
  return mean(
    votes.map(
      ({ candidates, probabilities }) => probabilities[candidates.indexOf(senseClass)] ?? 0,
    ),
  );
}

/**
 * How much more often than by chance two labels from one document agree (Cohen's kappa), so that
 * giving every occurrence the same sense earns nothing. 0 when there is no evidence.
 */
export function discourseAgreement(documents: readonly (readonly number[])[]): number {
  const pairs = documents.flatMap((labels) =>
    labels.slice(1).map((label, i) => [labels[i]!, label]),
  );
  const counts = [...groupBy(pairs.flat(), (label) => label).values()].map((same) => same.length);
  const chance = sum(counts.map((count) => (count / (2 * pairs.length)) ** 2));
  if (pairs.length < 10 || chance === 1) return 0;
  const observed = pairs.filter(([a, b]) => a === b).length / pairs.length;
  return (observed - chance) / (1 - chance);
}
