import { z } from 'zod';
import { product } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Watch } from '../../base/watch.js';
import type { CorpusIndex } from '../../corpus/index-corpus.js';
import { saveElmo } from '../../encoders/elmo/elmo.js';
import { configOf, type ElmoOptions, tensorShapes } from '../../encoders/elmo/options.js';
import type { NetworkSpec, Placement } from '../../engine/addon.js';
import type { MemoryTensor } from '../../engine/tensors.js';
import { filledTensor, randomTensor } from '../../engine/tensors.js';
import { train } from '../../engine/trainer.js';
import type { Segmenter } from '../../text/analyser.js';
import { zeroHead } from '../bootstrap/members/heads.js';
import { languageModelExamples } from './elmo-examples.js';

export const elmoSettings = z.strictObject({
  /** The size of the sample that is trained on. Memory grows with this, not with the corpus. */
  maxWords: z.int().min(1).max(50_000_000).default(1_500_000),
  epochs: z.int32().min(1).default(1),
  characterWidth: z.int().min(1).max(256).default(16),
  /** How many filters read 1 character, 2 characters, and so on. */
  filters: z.array(z.int().min(1).max(1024)).min(1).max(8).default([16, 32, 40, 40]),
  highways: z.int().min(0).max(4).default(1),
  layers: z.int().min(1).max(4).default(2),
  cells: z.int().min(1).max(4096).default(128),
  /** The width of each direction; a word's vector is twice as long. */
  projection: z.int().min(1).max(1024).default(64),
  /** The words to predict are hashed into this many classes. */
  wordClasses: z
    .int()
    .min(2)
    .max(2 ** 19)
    .default(16_384),
  /** A word's negatives are the other words of its batch. */
  batchSentences: z.int().min(1).max(1024).default(16),
  learningRate: z.number().positive().default(0.005),
  dropout: z.number().min(0).lt(1).default(0),
});
export type ElmoSettings = z.output<typeof elmoSettings>;

/** Trains a bidirectional language model on a sample of a corpus, and saves it for `loadElmo`. */
export async function pretrainElmo(
  index: CorpusIndex,
  segmenter: Segmenter,
  settings: ElmoSettings,
  {
    folder,
    placement,
    seed,
    ...watch
  }: { folder: string; placement: Placement; seed: number } & Watch,
): Promise<void> {
  const random = new Random(seed);
  const examples = await languageModelExamples(index, segmenter, settings, random, watch);
  const spec = await untrainedLanguageModel(settings, random, watch.signal);
  const options = {
    trainable: Object.keys(spec.tensors),
    epochs: settings.epochs,
    batchSequences: settings.batchSentences,
    encoderLearningRate: settings.learningRate,
    headLearningRate: settings.learningRate,
    weightDecay: 0.01,
    warmupShare: 0.05,
    maxGradientNorm: 1,
    dropout: settings.dropout,
    seed,
  };
  const where = { ...placement, threads: Math.min(placement.threads, usefulThreads(settings)) };
  const trained = await train(spec, examples, options, where, 'Pretraining ELMo', watch);
  const encoder = Object.entries(trained).filter(([name]) => !name.startsWith('head.'));
  await saveElmo(folder, optionsOf(settings), Object.fromEntries(encoder));
}

/** Each direction predicts a word from its state just before reading that word. */
export async function untrainedLanguageModel(
  settings: ElmoSettings,
  random: Random,
  signal?: AbortSignal,
): Promise<NetworkSpec> {
  const { wordClasses: classes, projection } = settings;
  const encoder = { ...configOf(optionsOf(settings)), hidesTargets: true };
  const tensors: Record<string, MemoryTensor> = zeroHead(classes, projection);
  for (const [name, shape] of tensorShapes(encoder)) {
    if (shape.length === 1) {
      // A highway starts nearly shut, passing its input on unchanged.
      tensors[name] = filledTensor(shape, name.endsWith('b_carry') ? -2 : 0);
    } else {
      const inputs = name === 'char_embed' ? 3 : product(shape.slice(0, -1));
      tensors[name] = await randomTensor(shape, inputs, random, signal);
    }
  }
  return { encoder, head: { kind: 'language-model', classes, parts: 2 }, tensors };
}

/**
 * Threads meet after each operation of each LSTM step. Where those are small, and above all on a
 * busy machine, the waiting costs far more than the sharing saves.
 */
function usefulThreads({ batchSentences, cells, projection }: ElmoSettings): number {
  return Math.ceil((batchSentences * cells * projection) / 2 ** 21);
}

function optionsOf(settings: ElmoSettings): ElmoOptions {
  return {
    char_cnn: {
      embedding: { dim: settings.characterWidth },
      filters: settings.filters.map((count, i) => [i + 1, count]),
      activation: 'relu',
      n_highway: settings.highways,
      max_characters_per_token: 50,
    },
    lstm: {
      n_layers: settings.layers,
      dim: settings.cells,
      projection_dim: settings.projection,
      cell_clip: 3,
      proj_clip: 3,
      use_skip_connections: true,
    },
  };
}
