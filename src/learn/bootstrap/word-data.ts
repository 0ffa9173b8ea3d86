import type { Occurrence } from '../../model/classifier.js';
import type { Relative } from '../../relatives/ranking.js';
import type { Example } from '../example.js';

/** A real use of a target word, in the corpus's document number `document`. */
export interface RealUse extends Occurrence {
  document: number;
}

/** All that there is to learn one word from. */
export interface WordData {
  /** By sense. */
  relatives: Relative[][];
  examples: Example[];
  /** Labelled but never trained on: members are calibrated and rounds are judged on these. */
  validation: Example[];
  uses: RealUse[];
  /** How many uses the corpus has; `uses` is a sample of them. */
  useCount: number;
}
