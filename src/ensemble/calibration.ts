import { argmax, groupBy, mean, range } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import { tempered } from '../base/probabilities.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import { calibrated } from '../model/classifier.js';
import type { Calibration } from '../model/manifest.js';

/** A prediction on an example whose answer is known. */
export interface Trial {
  candidates: readonly number[];
  probabilities: readonly number[];
  /** The right candidate's place. */
  answer: number;
}

const FEWEST_TRIALS = 50;
const FEWEST_TRIALS_FOR_PRIORS = 300;
const MOST_TRIALS = 10_000;
const SETTINGS = ['temperature', 'rankWeight', 'countWeight'] as const;
const LARGEST_SETTING = 8;
const TEMPERATURES = range(41).map((i) => 2 ** ((i - 24) / 6));

export function isRight({ probabilities, answer }: Trial): boolean {
  return argmax(probabilities) === answer;
}

/** Each sense counts equally, however many trials it has. */
export function balancedMean(trials: readonly Trial[], measure: (trial: Trial) => number): number {
  const bySense = groupBy(trials, ({ candidates, answer }) => candidates[answer]);
  return mean([...bySense.values()].map((group) => mean(group.map(measure))));
}

/** Wrong labels, common among harvested examples, sway this far less than they do the log-loss. */
function brierScore(trials: readonly Trial[], adjust: (trial: Trial) => number[]): number {
  return mean(
    trials.map((trial) =>
      adjust(trial).reduce((total, p, i) => total + (p - Number(i === trial.answer)) ** 2, 0),
    ),
  );
}

/** The temperature that makes confidence best match accuracy. With too few trials to tell, it is `usual`. */
export function fitTemperature(trials: readonly Trial[], usual = 1): number {
  if (trials.length < FEWEST_TRIALS) return usual;
  const losses = TEMPERATURES.map((temperature) =>
    brierScore(trials, ({ probabilities }) => tempered(probabilities, temperature)),
  );
  return TEMPERATURES[argmax(losses.map((loss) => -loss))]!;
}

/** As `fitTemperature`, and with enough trials also how much a sense's rank and count should say. */
export async function fitCalibration(
  trials: readonly Trial[],
  lexicon: Pick<Lexicon, 'classAt'>,
  signal?: AbortSignal,
  usual: Partial<Calibration> = {},
): Promise<Calibration> {
  let best: Calibration = { temperature: 1, rankWeight: 0, countWeight: 0 };
  if (trials.length < FEWEST_TRIALS_FOR_PRIORS)
    return { ...best, ...usual, temperature: fitTemperature(trials, usual.temperature) };
  const sample = trials.filter((_, i) => i % Math.ceil(trials.length / MOST_TRIALS) === 0);
  const loss = (calibration: Calibration): number =>
    brierScore(sample, (trial) => calibrated(trial, lexicon, calibration));

  // One setting at a time, in ever finer steps.
  let lowest = loss(best);
  for (const step of [0.4, 0.2, 0.1, 0.05]) {
    let before: Calibration;
    do {
      before = best;
      for (const name of SETTINGS) {
        for (const change of [step, -step]) {
          const next = { ...best, [name]: Number((best[name] + change).toFixed(2)) };
          const isAllowed = next.temperature > 0 && Math.abs(next[name]) <= LARGEST_SETTING;
          const found = isAllowed ? loss(next) : Infinity;
          if (found < lowest - 1e-6) {
            best = next;
            lowest = found;
          }
          await pace(signal);
        }
      }
    } while (best !== before);
  }
  return best;
}
