import type { Random } from '../../base/random.js';
import type { Watch } from '../../base/watch.js';
import type { Answered } from '../../ensemble/ensemble.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { TargetWord } from '../../inventory/targets.js';
import type { SenseTable } from '../../lexicon/sense-table.js';
import type { Occurrence } from '../../model/classifier.js';
import type { Source } from '../../relatives/example.js';
import type { Relative } from '../../relatives/ranking.js';
import type { Analyser } from '../../text/analyser.js';
import type { Workshop } from '../workshop.js';
import type { Recipe } from './recipe.js';

/** What stays the same throughout one run of learning. */
export interface Lesson {
  words: TargetWord[];
  table: SenseTable;
  recipe: Recipe;
  language: string;
  inventory: Inventory;
  analyser: Analyser;
  workshop: Workshop;
  random: Random;
  watch: Watch;
}

export interface Example extends Answered {
  source: Source;
}

export function classOf({ candidates, answer }: Answered): number {
  return candidates[answer]!;
}

/** A real use of a target word, in the corpus's document number `document`. */
export interface RealUse extends Occurrence {
  document: number;
}

/** All that there is to learn one word from. */
export interface Material {
  /** By sense. */
  relatives: Relative[][];
  examples: Example[];
  /** Labelled but never trained on: members are calibrated and rounds are judged on these. */
  validation: Example[];
  uses: RealUse[];
  /** How many uses the corpus has; `uses` is a sample of them. */
  useCount: number;
}
