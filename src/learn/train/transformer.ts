import { Random } from '../../base/random.js';
import { layerOf } from '../../models/checkpoint.js';
import type { Tensors } from '../../models/formats/safetensors.js';
import { zeroHead } from '../members/heads.js';
import type { Course, Student } from './course.js';

const CAPITALS = 'embeddings.capitals.weight';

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

/** `--arch bert`: a transformer, and a row for each sense that starts from nothing. */
export async function bert(course: Course): Promise<Student> {
  const { recipe, workshop, lexicon } = course;
  const { config, tensors, subwords } = await workshop.encoder(course.encoderName);
  const rank = Math.min(recipe.rank, config.hidden);
  // Only a model that finds all words must tell names from words.
  const marksCapitals = lexicon.proposes;
  const added: Tensors = {
    ...(marksCapitals && {
      [CAPITALS]: { shape: [config.hidden], values: new Float32Array(config.hidden) },
    }),
    ...randomProjection(rank, config.hidden, workshop.seed),
    ...zeroHead(lexicon.rowCount, rank),
  };
  const lowestLearning = config.layers - (recipe.layers ?? config.layers);
  const learns = (name: string): boolean =>
    !name.endsWith('.scales') &&
    (name.startsWith('embeddings.')
      ? recipe.embeddings
      : (layerOf(name) ?? -1) >= Math.max(0, lowestLearning));
  return {
    encoder: { config: { ...config, marksCapitals }, tensors: { ...tensors, ...added }, subwords },
    rank,
    trainable: [...Object.keys(tensors), ...Object.keys(added)].filter(
      (name) =>
        learns(name) || name.startsWith('head.') || (name === CAPITALS && lowestLearning <= 0),
    ),
    schedule: {
      epochs: 4,
      batchSequences: 32,
      // Wider encoders take smaller steps.
      learningRate: config.hidden <= 512 ? 1e-4 : 3e-5,
      headLearningRate: 1e-2,
      dropout: 0.1,
    },
  };
}
