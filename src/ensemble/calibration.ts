import { argmax, groupBy, mean, range } from '../base/collections.js';
import { tempered } from '../base/probabilities.js';

/** A prediction on an example whose answer is known. */
export interface Trial {
  candidates: readonly number[];
  probabilities: readonly number[];
  /** The right candidate's place. */
  answer: number;
}

const FEWEST_TRIALS = 50;
const TEMPERATURES = range(41).map((i) => 2 ** ((i - 24) / 6));

export function isRight({ probabilities, answer }: Trial): boolean {
  return argmax(probabilities) === answer;
}

/** Each sense counts equally, however many trials it has. */
export function balancedMean(trials: readonly Trial[], measure: (trial: Trial) => number): number {
  const bySense = groupBy(trials, ({ candidates, answer }) => candidates[answer]);
  return mean([...bySense.values()].map((group) => mean(group.map(measure))));
}

/**
 * The temperature that makes confidence best match accuracy. It minimises the Brier score, which
 * wrong labels, common among harvested examples, sway far less than they do the log-loss.
 */
export function fitTemperature(trials: readonly Trial[]): number {
  if (trials.length < FEWEST_TRIALS) return 1;
  const loss = (temperature: number): number =>
    mean(
      trials.map(({ probabilities, answer }) =>
        tempered(probabilities, temperature).reduce(
          (total, p, i) => total + (p - Number(i === answer)) ** 2,
          0,
        ),
      ),
    );
  return TEMPERATURES[argmax(TEMPERATURES.map((temperature) => -loss(temperature)))]!;
}
