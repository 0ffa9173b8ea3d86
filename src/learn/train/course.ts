import type { Watch } from '../../base/watch.js';
import type { Document } from '../../corpus/document.js';
import type { AnyEncoder } from '../../encoders/checkpoint.js';
import type { Batch } from '../../engine/batch.js';
import type { Tensors } from '../../engine/tensors.js';
import type { Synset } from '../../inventory/inventory.js';
import type { Occurrence } from '../../model/classifier.js';
import type { Viewpoint } from '../../tag/questions.js';
import type { Analyser } from '../../text/analyser.js';
import type { RunFolder } from '../run-folder.js';
import type { Workshop } from '../workshop.js';
import type { FrozenEncoder } from './frozen.js';
import type { Schedule, TrainingRecipe } from './recipe.js';

/** What a thesaurus says of the rows of a head. */
export interface Glossary {
  /** By row. Undefined for a sense that only the labels know, and for a background. */
  synsetIds: readonly (string | undefined)[];
  synset(id: string): Synset | undefined;
}

/** Whether most senses have a gloss. */
export function isDescribed({ synsetIds }: Glossary): boolean {
  return 2 * synsetIds.filter(Boolean).length > synsetIds.length;
}

/** What stays the same throughout one run of `train`. */
export interface Course extends Viewpoint {
  glossary: Glossary;
  recipe: TrainingRecipe;
  language: string;
  analyser: Analyser;
  /** The transformer to start from. */
  encoderName: string;
  /** A file of word vectors for a BiLSTM. Without one, it learns them from `texts`. */
  vectorsPath?: string;
  texts: { labelled: readonly Document[]; unlabelled?: () => AsyncIterable<Document> };
  workshop: Workshop;
  run: RunFolder;
  watch: Watch;
}

/** An occurrence, with the probability that each candidate should get. */
export interface Example extends Occurrence {
  label: number[];
  weight?: number;
}

/** A network on its way. Its encoder's tensors include the projection's and the head's. */
export interface Student {
  encoder: AnyEncoder;
  rank: number;
  trainable: string[];
  /** What the recipe does not set. */
  schedule: Schedule;
  /** If given, it has no head yet: each row's vector is that of its sequence here. */
  definitions?: Batch;
  /** If given, only the projection and the head learn. */
  frozen?: FrozenEncoder;
  /** Examples that the architecture adds to the labelled ones. */
  extraExamples?: Example[];
  /** How many other words' senses each example is told apart from, unless the recipe says. */
  rivals?: number;
}

export type Architecture = (course: Course) => Promise<Student>;

export function withTensors(student: Student, tensors: Tensors): Student {
  const kept = { ...student.encoder.tensors };
  for (const name of Object.keys(tensors)) delete kept[`${name}.scales`];
  return { ...student, encoder: { ...student.encoder, tensors: { ...kept, ...tensors } } };
}
