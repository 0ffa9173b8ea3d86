import {
  markingCapitals,
  type Transformer,
  trainableTensors,
  transformer,
  withConfig,
} from '../../encoders/transformer.js';
import { randomProjection, zeroHead } from '../../model/head.js';
import { SENSE_ENCODER } from '../sense-encoder.js';
import type { TrainingRecipe } from './recipe.js';
import type { SupervisedRun, SupervisedStudent } from './supervised-run.js';

const RANK = 256;
// With a row for every synset, the head is most of the model.
const ALL_WORDS_RANK = 128;

export function freezesEncoder({ layers, embeddings, learnDefinitions }: TrainingRecipe): boolean {
  return layers === 0 && !embeddings && !learnDefinitions;
}

/**
 * A frozen encoder cannot learn to bring up what the head needs. So the head is also shown the
 * sentence's topic, and the word a third of the way down, where it is less blurred into that topic.
 */
function withFrozenOutputs(encoder: Transformer): Transformer {
  const { layers } = encoder.config;
  const outputStep = Math.ceil(layers / 3);
  return withConfig(encoder, {
    outputLayers: Math.min(2, layers),
    outputStep,
    appendSentence: true,
  });
}

/** `--arch bert`: a transformer, and a row for each sense that starts from nothing. */
export async function bert(run: SupervisedRun): Promise<SupervisedStudent> {
  const { recipe, encoders, lexicon, encoderName } = run;
  const isFrozen = freezesEncoder(recipe);
  const isAllWords = recipe.words === 'all';
  let encoder = await encoders.transformer(encoderName);
  if (isFrozen) encoder = withFrozenOutputs(encoder);
  // Only a model that finds all words must tell names from words.
  if (isAllWords) encoder = markingCapitals(encoder);
  const { config } = encoder;
  const listedRank = encoderName === SENSE_ENCODER ? config.hidden : RANK;
  const rank = Math.min(recipe.rank ?? (isAllWords ? ALL_WORDS_RANK : listedRank), config.hidden);
  const head = {
    ...randomProjection(rank, transformer.outputs(config).width, run.seed),
    ...zeroHead(lexicon.rowCount, rank),
  };
  return {
    encoder: { ...encoder, tensors: { ...encoder.tensors, ...head } },
    rank,
    head: { kind: 'softmax', classes: lexicon.rowCount, parts: 1 },
    features: isFrozen ? await encoders.featuresOf('frozen', () => encoder) : undefined,
    trainable: [
      ...trainableTensors(encoder, recipe.layers, recipe.embeddings),
      ...Object.keys(head),
    ],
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
