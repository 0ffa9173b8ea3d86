import { PolysemeError } from '../../base/errors.js';
import { Random } from '../../base/random.js';
import { dot } from '../../base/vectors.js';
import { batchOf } from '../../engine/batch.js';
import type { Tensors } from '../../engine/tensors.js';
import type { Usage } from '../../text/analyser.js';
import { type Course, type Student, withTensors } from './course.js';
import { dictionaryExamples } from './examples.js';
import { principalAxes } from './principal-axes.js';
import type { TrainingRecipe } from './recipe.js';
import { readRelatedModel } from './related-model.js';
import { definitionsOf, encode, headOf, senseVectors } from './sense-vectors.js';
import { bert, projection } from './transformer.js';

const DEFINITIONS_SAMPLED = 2000;
const RIVALS = 32;

/**
 * `--arch gloss`: a bi-encoder. Each sense's row starts as the vector of what the thesaurus says of
 * it, so a sense with no example can still be chosen.
 */
export async function gloss(course: Course): Promise<Student> {
  const { recipe } = course;
  const examples = await dictionaryExamples(course);
  const plain = await bert({ ...course, recipe: glossRecipe(course) });
  const student = {
    ...plain,
    schedule: { ...plain.schedule, headLearningRate: plain.frozen ? 3e-3 : 1e-3 },
    rivals: isSmallTask(course) ? RIVALS : 0,
    extraExamples: recipe.dictionary
      ? examples.filter(({ candidates }) => candidates.length > 1)
      : [],
  };
  if (recipe.senseVectors)
    return withTensors(student, await borrowedVectors(recipe.senseVectors, student, course));

  const definitions = await definitionsOf(course);
  const projected = withTensors(student, await projectionFor(definitions, student, course));
  const { encoder, rank } = projected;
  if (recipe.learnDefinitions)
    return { ...projected, definitions: await batchOf(encoder, definitions) };
  return withTensors(
    projected,
    headOf(await senseVectors(encoder, rank, definitions, examples, course)),
  );
}

type Task = Pick<Course, 'lexicon' | 'recipe'>;

/** With some words' labels, a frozen encoder is as accurate, and many times quicker to train. */
export function glossRecipe(task: Task): TrainingRecipe {
  const { layers, embeddings } = task.recipe;
  return { ...task.recipe, layers: layers ?? (isSmallTask(task) && !embeddings ? 0 : undefined) };
}

function isSmallTask({ lexicon, recipe }: Task): boolean {
  return !lexicon.proposes && !recipe.learnDefinitions;
}

/** Keeps the directions in which definitions differ most. */
async function projectionFor(
  definitions: readonly Usage[],
  { encoder, rank }: Student,
  course: Course,
): Promise<Tensors> {
  const random = new Random(course.workshop.seed);
  const sample = await encode(
    encoder,
    0,
    random.shuffled(definitions).slice(0, DEFINITIONS_SAMPLED),
    course,
  );
  const { mean, axes } = await principalAxes(sample, rank, random, course.watch.signal);
  return projection(
    Float32Array.from(axes.flatMap((axis) => [...axis])),
    Float32Array.from(axes, (axis) => -dot(axis, mean)),
  );
}

async function borrowedVectors(
  folder: string,
  { rank }: Student,
  course: Course,
): Promise<Tensors> {
  const { manifest, encoder } = await readRelatedModel(folder, course);
  if (manifest.architecture.rank !== rank) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `${folder}: its sense vectors have rank ${manifest.architecture.rank}, and the recipe's is ${rank}.`,
    );
  }
  return Object.fromEntries(
    Object.entries(encoder.tensors).filter(([name]) => name.startsWith('head.weight')),
  );
}
