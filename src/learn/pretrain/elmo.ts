import { product } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { z } from '../../base/zod.js';
import type { CorpusIndex } from '../../corpus/index-corpus.js';
import { saveElmo } from '../../encoders/elmo/elmo.js';
import { type ElmoConfig, WordBytes } from '../../encoders/elmo/family.js';
import { configOf, type ElmoOptions, tensorShapes } from '../../encoders/elmo/options.js';
import type { HeadSpec } from '../../engine/addon.js';
import {
  filledTensor,
  type MemoryTensor,
  randomTensor,
  type Tensors,
} from '../../engine/tensors.js';
import { zeroHead } from '../../model/head.js';
import { fit } from '../fit.js';
import type { Run } from '../run.js';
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

/** Trains a bidirectional language model on a sample of a corpus. Returns what saves it in a folder. */
export async function pretrainElmo(
  index: CorpusIndex,
  settings: ElmoSettings,
  run: Run,
): Promise<(folder: string) => Promise<void>> {
  const { epochs, batchSentences: batchSequences, learningRate, dropout } = settings;
  const { analyser, watch } = run;
  const random = new Random(run.seed);
  const shards = await languageModelExamples(index, analyser, settings, random, watch);
  const { encoder, head, tensors } = await untrainedLanguageModel(settings, random, watch.signal);
  const student = {
    encoder: { config: encoder, tensors, tokenizer: new WordBytes(analyser) },
    rank: 0,
    head,
    trainable: Object.keys(tensors),
    maxThreads: usefulThreads(settings),
    schedule: {
      epochs,
      batchSequences,
      learningRate,
      headLearningRate: learningRate,
      dropout,
      warmupShare: 0.05,
    },
  };
  const trained = await fit(student, shards, { stage: 'Pretraining ELMo' }, run);
  const kept = Object.entries(trained.encoder.tensors).filter(
    ([name]) => !name.startsWith('head.'),
  );
  return (folder) => saveElmo(folder, optionsOf(settings), Object.fromEntries(kept));
}

/** Each direction predicts a word from its state just before reading that word. */
export async function untrainedLanguageModel(
  settings: ElmoSettings,
  random: Random,
  signal?: AbortSignal,
): Promise<{ encoder: ElmoConfig; head: HeadSpec; tensors: Tensors }> {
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
