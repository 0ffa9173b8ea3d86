import type { Document } from '../../corpus/document.js';
import type { Example } from '../example.js';
import type { LabelledDocument } from '../labels.js';
import type { SenseRun } from '../run.js';
import type { Student } from '../student.js';
import type { TrainingRecipe } from './recipe.js';
import type { ChosenWords } from './words.js';

export interface SupervisedRun extends SenseRun, ChosenWords {
  /** Its `words` is never `auto`. */
  recipe: TrainingRecipe;
  labelled: readonly Example[];
  /** To stop early by, and to calibrate on. */
  dev: readonly Example[];
  /** The transformer to start from. */
  encoderName: string;
  /** A file of word vectors for a BiLSTM. Without one, it learns them from `texts`. */
  vectorsPath?: string;
  texts: { labelled: readonly LabelledDocument[]; unlabelled?: () => AsyncIterable<Document> };
}

/** What an architecture makes. The recipe may change its schedule. */
export interface SupervisedStudent extends Student {
  /** Examples that the architecture adds to the labelled ones. */
  extraExamples?: Example[];
  /** How many other words' senses each example is told apart from, unless the recipe says. */
  rivals?: number;
  /** Where its head is for training only: the same network with one that can be stored. */
  forTagging?(trained: Student): Promise<Student>;
}

export type Architecture = (run: SupervisedRun) => Promise<SupervisedStudent>;
