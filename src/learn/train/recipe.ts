import { oneOrMany } from '../../base/validate.js';
import { z } from '../../base/zod.js';
import { word2vecSettings } from '../../encoders/word-vectors.js';
import { WHOLE_SENTENCE_CHARS } from '../../text/context.js';

const positive = z.number().positive();
const count = z.int32().min(1);
const folder = z.string().min(1);

/** What an architecture has its own defaults for. */
export const scheduleSchema = z.strictObject({
  epochs: count,
  batchSequences: count,
  learningRate: positive,
  headLearningRate: positive,
  dropout: z.number().min(0).max(0.9),
});

const selfLearningSchema = z.strictObject({
  regime: z.enum(['joint', 'labelled-first', 'unlabelled-first']).default('joint'),
  teachers: oneOrMany(folder).default([]),
  sentences: z.int32().min(0).default(10_000),
  threshold: z.number().min(0).max(1).default(0.8),
  weighted: z.boolean().default(false),
  soft: z.boolean().default(false),
  epochs: count.optional(),
  labelledRepeats: count.default(1),
  vary: z.boolean().default(false),
});

/** docs/training.md explains each setting. */
export const trainingRecipeSchema = z.strictObject({
  ...scheduleSchema.partial().shape,
  words: z.enum(['auto', 'seen', 'all']).default('auto'),
  contextChars: z.int().min(0).max(WHOLE_SENTENCE_CHARS).default(0),
  rank: count.max(1024).optional(),
  layers: z.int32().min(0).optional(),
  embeddings: z.boolean().default(false),
  dictionary: z.boolean().default(true),
  learnDefinitions: z.boolean().default(false),
  senseVectors: folder.optional(),
  rivals: z.int().min(0).max(1000).optional(),
  cells: count.max(2048).multipleOf(2).default(160),
  glosses: z.boolean().default(true),
  vocabulary: count.default(50_000),
  corpusWords: count.default(50_000_000),
  word2vec: word2vecSettings
    .extend({ dimensions: count.max(4096).default(200), epochs: count.optional() })
    .prefault({}),
  patience: z.int32().min(0).default(3),
  checkpointSeconds: z.number().min(0).default(60),
  compact: z.boolean().default(true),
  selfLearning: selfLearningSchema.prefault({}),
});

export type TrainingRecipe = z.output<typeof trainingRecipeSchema>;
