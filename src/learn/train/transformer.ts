import { Random } from '../../base/random.js';
import { layerOf } from '../../encoders/checkpoint.js';
import type { TransformerConfig } from '../../engine/addon.js';
import type { Tensors } from '../../engine/tensors.js';
import { zeroHead } from '../bootstrap/members/heads.js';
import type { Course, Student } from './course.js';
import { FrozenEncoder } from './frozen.js';
import type { TrainingRecipe } from './recipe.js';

const CAPITALS = 'embeddings.capitals.weight';
const RANK = 256;
// With a row for every synset, the head is most of the model.
const ALL_WORDS_RANK = 128;

export function randomProjection(rank: number, width: number, seed: number): Tensors {
  const random = new Random(seed);
  const values = Float32Array.from(
    { length: rank * width },
    () => (2 * random.next() - 1) / Math.sqrt(width),
  );
  return projection(values, new Float32Array(rank));
}

export function projection(weight: Float32Array, bias: Float32Array): Tensors {
  return {
    'head.projection.weight': { shape: [bias.length, weight.length / bias.length], values: weight },
    'head.projection.bias': { shape: [bias.length], values: bias },
  };
}

export function freezesEncoder({ layers, embeddings, learnDefinitions }: TrainingRecipe): boolean {
  return layers === 0 && !embeddings && !learnDefinitions;
}

/**
 * A frozen encoder cannot learn to bring up what the head needs. So the head is also shown the
 * sentence's topic, and the word a third of the way down, where it is less blurred into that topic.
 */
function frozenOutputs(config: TransformerConfig): TransformerConfig {
  const outputStep = Math.ceil(config.layers / 3);
  return { ...config, outputLayers: Math.min(2, config.layers), outputStep, appendSentence: true };
}

/** `--arch bert`: a transformer, and a row for each sense that starts from nothing. */
export async function bert(course: Course): Promise<Student> {
  const { recipe, workshop, lexicon, run } = course;
  const { config, tensors, subwords } = await workshop.encoder(course.encoderName);
  const rank = Math.min(recipe.rank ?? (lexicon.proposes ? ALL_WORDS_RANK : RANK), config.hidden);
  const isFrozen = freezesEncoder(recipe);
  const outputs = isFrozen ? frozenOutputs(config) : config;
  const width = (outputs.outputLayers + Number(outputs.appendSentence)) * config.hidden;
  // Only a model that finds all words must tell names from words.
  const marksCapitals = lexicon.proposes;
  const added: Tensors = {
    ...(marksCapitals && {
      [CAPITALS]: { shape: [config.hidden], values: new Float32Array(config.hidden) },
    }),
    ...randomProjection(rank, width, workshop.seed),
    ...zeroHead(lexicon.rowCount, rank),
  };
  const lowestLearning = config.layers - (recipe.layers ?? config.layers);
  const learns = (name: string): boolean =>
    !name.endsWith('.scales') &&
    (name.startsWith('embeddings.')
      ? recipe.embeddings
      : (layerOf(name) ?? -1) >= Math.max(0, lowestLearning));
  const encoder = {
    config: { ...outputs, marksCapitals },
    tensors: { ...tensors, ...added },
    subwords,
  };
  return {
    encoder,
    rank,
    frozen: isFrozen
      ? new FrozenEncoder(encoder, width, run.fileFor('frozen', 'vectors'))
      : undefined,
    trainable: [...Object.keys(tensors), ...Object.keys(added)].filter(
      (name) =>
        learns(name) || name.startsWith('head.') || (name === CAPITALS && lowestLearning <= 0),
    ),
    schedule: {
      epochs: 4,
      batchSequences: isFrozen ? 64 : 32,
      // Wider encoders take smaller steps.
      learningRate: config.hidden <= 512 ? 1e-4 : 3e-5,
      headLearningRate: 1e-2,
      dropout: isFrozen ? 0.5 : 0.1,
    },
  };
}
