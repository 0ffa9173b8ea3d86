import { sum } from '../../base/collections.js';
import { validateJson } from '../../base/validate.js';
import { z } from '../../base/zod.js';
import type { ElmoConfig } from './family.js';

const CHARACTER_COUNT = 261;

const size = z.int32().positive();
const clip = z.number().nonnegative().nullish();

/** The options.json of the published models. Their fields for training are ignored. */
const optionsSchema = z.object({
  char_cnn: z.object({
    embedding: z.object({ dim: size }),
    filters: z
      .array(z.tuple([size, size]))
      .min(1)
      .max(64),
    activation: z.enum(['relu', 'tanh']),
    n_highway: z.int().min(0).max(64).default(0),
    max_characters_per_token: z.int().min(3).max(1024).default(50),
  }),
  lstm: z.object({
    n_layers: z.int().min(1).max(64),
    dim: size,
    projection_dim: size,
    cell_clip: clip,
    proj_clip: clip,
    use_skip_connections: z.boolean().default(false),
  }),
});
export type ElmoOptions = z.output<typeof optionsSchema>;

export function parseElmoOptions(text: string, place: string): ElmoConfig {
  return configOf(validateJson(optionsSchema, text, place, 'BAD_MODEL'));
}

export function configOf({ char_cnn: cnn, lstm }: ElmoOptions): ElmoConfig {
  return {
    kind: 'elmo',
    characterWidth: cnn.embedding.dim,
    maxCharacters: cnn.max_characters_per_token,
    filterWidths: cnn.filters.map(([width]) => width),
    filterCounts: cnn.filters.map(([, count]) => count),
    usesTanh: cnn.activation === 'tanh',
    highways: cnn.n_highway,
    cells: lstm.dim,
    projection: lstm.projection_dim,
    cellClip: lstm.cell_clip ?? 0,
    projectionClip: lstm.proj_clip ?? 0,
    layers: lstm.n_layers,
    hasResiduals: lstm.use_skip_connections,
    hidesTargets: false,
  };
}

/** The name and shape of each of a model's tensors. Matrices are [inputs, outputs]. */
export function* tensorShapes(config: ElmoConfig): Generator<[name: string, shape: number[]]> {
  const { characterWidth, filterWidths, filterCounts, cells, projection } = config;
  yield ['char_embed', [CHARACTER_COUNT, characterWidth]];
  for (const [i, count] of filterCounts.entries()) {
    yield [`CNN/W_cnn_${i}`, [1, filterWidths[i]!, characterWidth, count]];
    yield [`CNN/b_cnn_${i}`, [count]];
  }
  const features = sum(filterCounts);
  for (let i = 0; i < config.highways; i++) {
    for (const part of ['carry', 'transform']) {
      yield [`CNN_high_${i}/W_${part}`, [features, features]];
      yield [`CNN_high_${i}/b_${part}`, [features]];
    }
  }
  yield ['CNN_proj/W_proj', [features, projection]];
  yield ['CNN_proj/b_proj', [projection]];
  for (const direction of [0, 1]) {
    for (let layer = 0; layer < config.layers; layer++) {
      const cell = `RNN_${direction}/RNN/MultiRNNCell/Cell${layer}/LSTMCell`;
      yield [`${cell}/W_0`, [2 * projection, 4 * cells]];
      yield [`${cell}/B`, [4 * cells]];
      yield [`${cell}/W_P_0`, [cells, projection]];
    }
  }
}
