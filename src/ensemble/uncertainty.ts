import { groupBy } from '../base/collections.js';
import { topTwo } from '../base/probabilities.js';
import { isRight, type Trial } from './calibration.js';
import { choiceOf, type Vote } from './discourse.js';

/** By class: a member's prediction of it counts only when its `lead` is at least this. */
export type Uncertainty = Map<number, number>;

const MARGIN_QUANTILE = 0.25;

/** The top sense's share of the top two: 0.5 is a tie, and 1 is certainty. */
export function lead(probabilities: readonly number[]): number {
  const [first, second] = topTwo(probabilities);
  return first / (first + second);
}

export function isCertain(vote: Vote, minLead: Uncertainty): boolean {
  return lead(vote.probabilities) >= (minLead.get(choiceOf(vote)) ?? 0);
}

/**
 * The band around a tie where the member errs most: on each sense's side, it reaches as far as
 * the member's predictions of that sense are more often wrong than right.
 */
export function errorBand(trials: readonly Trial[]): Uncertainty {
  return byPrediction(trials, (group) => {
    const sorted = group.toSorted((a, b) => lead(a.probabilities) - lead(b.probabilities));
    let balance = 0;
    let best = 0;
    let edge = 0;
    for (const trial of sorted) {
      balance += isRight(trial) ? -1 : 1;
      if (balance > best) {
        best = balance;
        edge = lead(trial.probabilities) + 1e-9;
      }
    }
    return edge;
  });
}

/** Discards a prediction whose margin is under a quantile of that sense's right predictions' margins. */
export function marginQuantile(trials: readonly Trial[]): Uncertainty {
  return byPrediction(trials, (group) => {
    const leads = group.filter(isRight).map((trial) => lead(trial.probabilities));
    return leads.sort((a, b) => a - b)[Math.floor(MARGIN_QUANTILE * leads.length)] ?? 0;
  });
}

/** By class: how often a prediction of it is right, smoothed so that a rare class keeps a voice. */
export function precisions(trials: readonly Trial[]): Map<number, number> {
  return byPrediction(trials, (group) => (group.filter(isRight).length + 1) / (group.length + 2));
}

function byPrediction(
  trials: readonly Trial[],
  measure: (group: Trial[]) => number,
): Map<number, number> {
  const groups = groupBy(trials, choiceOf);
  return new Map([...groups].map(([senseClass, group]) => [senseClass, measure(group)]));
}
