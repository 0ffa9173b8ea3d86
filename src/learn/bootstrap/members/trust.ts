import type { Occurrence } from '../../../model/classifier.js';
import type { ExampleSource } from '../../../relatives/example.js';
import type { Example } from '../../example.js';
import type { Recipe } from '../recipe.js';

/** What a head is made from. */
export interface TrainingSet {
  examples: readonly Example[];
  /** The words' real uses, which have no labels. */
  uses: readonly Occurrence[];
}

// A source counts for weight * n / (n + doubt), so a few noisy examples cannot outvote a gloss.
const TRUST: Record<Exclude<ExampleSource, 'definition'>, { weight: number; doubt: number }> = {
  neighbour: { weight: 0.7, doubt: 0 },
  example: { weight: 2.5, doubt: 1 },
  relative: { weight: 1, doubt: 5 },
  topical: { weight: 1.5, doubt: 5 },
  name: { weight: 2, doubt: 2 },
  corpus: { weight: 1, doubt: 10 },
  labelled: { weight: 6, doubt: 4 },
};

/** How much a sense's examples from one source count. */
export function trustIn(source: ExampleSource, count: number, { glossWeight }: Recipe): number {
  if (source === 'definition') return glossWeight;
  const { weight, doubt } = TRUST[source];
  return (weight * count) / (count + doubt);
}
