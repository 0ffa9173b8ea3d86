// Both papers' methods are settings of this loop: a teacher labels raw text, the doubtful labels are
// dropped, a model is fitted again, and the round is kept only if it did no harm.

import { argmax } from '../base/collections.js';
import { oneHot } from '../base/probabilities.js';
import type { Example } from './example.js';

export interface SelfTraining<Model, Labels> {
  rounds: number;
  /** The pseudo-labels that the best model so far gives, or that other teachers give. */
  label(best: Model): Labels | Promise<Labels>;
  /** Rounds count from 1. */
  refit(labels: Labels, round: number): Promise<Model>;
  /** What of a round to keep. */
  guard(next: Model, best: Model): Model | Promise<Model>;
}

export async function selfTrain<Model, Labels>(
  first: Model,
  { rounds, label, refit, guard }: SelfTraining<Model, Labels>,
): Promise<Model> {
  let best = first;
  for (let round = 1; round <= rounds; round++)
    best = await guard(await refit(await label(best), round), best);
  return best;
}

export interface PseudoLabelling {
  /** A word on which the teacher is less sure than this is not learned from. */
  threshold: number;
  /** Whether the teacher's probabilities are learned, and not just its choice. */
  soft?: boolean;
  /** Whether an example counts as much as the teacher is sure. */
  weighted?: boolean;
}

/** `answer` is the place of the candidate to teach, where a vote has overruled the teacher. */
export function pseudoLabel(
  probabilities: readonly number[],
  { threshold, soft, weighted }: PseudoLabelling,
  answer = argmax(probabilities),
): Pick<Example, 'label' | 'weight' | 'source'> | undefined {
  const confidence = Math.max(...probabilities);
  if (confidence < threshold) return undefined;
  return {
    label: soft ? probabilities : oneHot(probabilities.length, answer),
    weight: weighted ? confidence : 1,
    source: 'corpus',
  };
}
