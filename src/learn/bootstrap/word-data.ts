import type { Verdict } from '../../ensemble/ensemble.js';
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

/** Signs that an ensemble is right about a word. None needs a gold label. */
export interface Evidence {
  /** On the validation examples, each sense counting equally. */
  heldOutAccuracy?: number;
  /** The share of real uses on which all members choose the same sense. */
  memberAgreement: number;
  discourseAgreement: number;
}

/** A word's data, with what the ensemble makes of it at its best round so far. */
export interface JudgedWord extends WordData {
  examples: (Example & Verdict)[];
  validation: (Example & Verdict)[];
  uses: (RealUse & Verdict)[];
  /** By member: the lead under which it is uncertain of some sense of the word. */
  bandEnds: number[];
  rounds: (Evidence & { isKept: boolean })[];
}
