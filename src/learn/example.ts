import { argmax } from '../base/collections.js';
import type { Trial } from '../ensemble/calibration.js';
import type { Occurrence } from '../model/classifier.js';
import type { ExampleSource } from '../relatives/example.js';

/** An occurrence to learn from. */
export interface Example extends Occurrence {
  /** The probability that each candidate should get. */
  label: readonly number[];
  /** How much it counts, if not 1. */
  weight?: number;
  source: ExampleSource;
}

/** The class that an example stands for most. */
export function classOf({ candidates, label }: Example): number {
  return candidates[argmax(label)]!;
}

export function hasChoice({ candidates }: Occurrence): boolean {
  return candidates.length > 1;
}

/** Some examples with a classifier's answers, among all their candidates. */
export function trialsOn(examples: readonly Example[], answers: readonly number[][]): Trial[] {
  return examples.map(({ candidates, label }, i) => ({
    candidates,
    probabilities: answers[i]!,
    answer: argmax(label),
  }));
}
