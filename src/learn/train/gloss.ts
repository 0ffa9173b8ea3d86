import { PolysemeError } from '../../base/errors.js';
import { Random } from '../../base/random.js';
import { dot } from '../../base/vectors.js';
import { batchOf } from '../../encoders/batching.js';
import type { Tensors } from '../../engine/tensors.js';
import { headTensors, projection } from '../../model/head.js';
import type { Usage } from '../../text/analyser.js';
import { SENSE_VECTOR_LENGTH } from '../definition.js';
import { hasChoice } from '../example.js';
import { SENSE_ENCODER } from '../sense-encoder.js';
import { withTensors } from '../student.js';
import { thesaurusExamples } from './examples.js';
import { principalAxes } from './principal-axes.js';
import type { TrainingRecipe } from './recipe.js';
import { readRelatedModel } from './related-model.js';
import { definitionsOf, encode, headOf, senseVectors } from './sense-vectors.js';
import type { SupervisedRun, SupervisedStudent } from './supervised-run.js';
import { taughtStart } from './taught-start.js';
import { bert } from './transformer.js';

const DEFINITIONS_SAMPLED = 2000;
const RIVALS = 32;

/**
 * `--arch gloss`: a bi-encoder. Each sense's row starts as the vector of what the thesaurus says of
 * it, so a sense with no example can still be chosen.
 */
export async function gloss(run: SupervisedRun): Promise<SupervisedStudent> {
  const { recipe } = run;
  const examples = await thesaurusExamples(run);
  const plain = await bert({ ...run, recipe: glossRecipe(recipe) });
  const student = {
    ...plain,
    schedule: { ...plain.schedule, headLearningRate: plain.features ? 3e-3 : 1e-3 },
    rivals: isSmallTask(recipe) ? RIVALS : 0,
    extraExamples: recipe.dictionary ? examples.filter(hasChoice) : [],
  };
  if (recipe.senseVectors)
    return withTensors(student, await borrowedVectors(recipe.senseVectors, student, run));
  const { config } = student.encoder;
  // The sense encoder's own vectors serve only at their full width.
  const isWhole = config.kind === 'transformer' && student.rank === config.hidden;
  if (run.encoderName === SENSE_ENCODER && isWhole && isSmallTask(recipe)) {
    const schedule = {
      ...plain.schedule,
      headLearningRate: 3e-4,
      dropout: plain.features ? 0.3 : 0.1,
    };
    return withTensors({ ...student, schedule, rivals: 0 }, await taughtStart(config, run));
  }

  const definitions = await definitionsOf(run);
  const projected = withTensors(student, await projectionFor(definitions, student, run));
  if (recipe.learnDefinitions) return learningDefinitions(projected, definitions, run);
  return withTensors(projected, headOf(await senseVectors(projected, definitions, examples, run)));
}

/** The encoder that reads the contexts also makes the sense vectors, afresh at each step. */
async function learningDefinitions(
  student: SupervisedStudent,
  definitions: readonly Usage[],
  run: SupervisedRun,
): Promise<SupervisedStudent> {
  const sequences = await batchOf(student.encoder, definitions);
  return {
    ...student,
    head: { kind: 'definitions', definitions: sequences, scale: SENSE_VECTOR_LENGTH },
    trainable: student.trainable.filter((name) => !['head.weight', 'head.bias'].includes(name)),
    async forTagging(trained) {
      const rows = headOf(await encode(trained, definitions, run));
      return withTensors({ ...trained, head: student.head }, rows);
    },
  };
}

/** With some words' labels, a frozen encoder is as accurate, and many times quicker to train. */
function glossRecipe(recipe: TrainingRecipe): TrainingRecipe {
  const { layers, embeddings } = recipe;
  return { ...recipe, layers: layers ?? (isSmallTask(recipe) && !embeddings ? 0 : undefined) };
}

function isSmallTask({ words, learnDefinitions }: TrainingRecipe): boolean {
  return words !== 'all' && !learnDefinitions;
}

/** Keeps the directions in which definitions differ most. */
async function projectionFor(
  definitions: readonly Usage[],
  { encoder, rank }: SupervisedStudent,
  run: SupervisedRun,
): Promise<Tensors> {
  const random = new Random(run.seed);
  const sample = await encode(
    { encoder, rank: 0 },
    random.shuffled(definitions).slice(0, DEFINITIONS_SAMPLED),
    run,
  );
  const { mean, axes } = await principalAxes(sample, rank, random, run.watch.signal);
  return projection(
    Float32Array.from(axes.flatMap((axis) => [...axis])),
    Float32Array.from(axes, (axis) => -dot(axis, mean)),
  );
}

async function borrowedVectors(
  folder: string,
  { rank }: SupervisedStudent,
  run: SupervisedRun,
): Promise<Tensors> {
  const { manifest, encoder } = await readRelatedModel(folder, run);
  if (manifest.architecture.rank !== rank) {
    throw new PolysemeError(
      'INVALID_ARGUMENT',
      `${folder}: its sense vectors have rank ${manifest.architecture.rank}, and the recipe's is ${rank}.`,
    );
  }
  return headTensors(encoder.tensors, 'rows');
}
