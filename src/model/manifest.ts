import { z } from 'zod';
import { PARTS_OF_SPEECH } from '../text/analyser.js';
import { WHOLE_SENTENCE_CHARS } from '../text/context.js';
import { languageSchema } from '../text/languages.js';

export const FORMAT_VERSION = 1;

const pos = z.enum(PARTS_OF_SPEECH);
const count = z.int32().nonnegative();

const senseSchema = z.object({
  /** Null for a background sense: a use that fits none of the listed ones. */
  id: z.string().nullable(),
  pos,
  synset: z.string().optional(),
  gloss: z.string(),
  synonyms: z.array(z.string()),
  hypernyms: z.array(z.string()),
  supersense: z.string().optional(),
  /** Its row of the head. By default each sense of each word has one, in order. */
  row: count.optional(),
  /** How many training examples it had. */
  count: count.optional(),
  /** Multiplies the network's probability. It is kept apart from the weights, so it can be edited. */
  prior: z.number().positive(),
});

const wordSchema = z.object({
  lemma: z.string(),
  caseSensitive: z.boolean(),
  /** Every spelling to look for, by part of speech. */
  forms: z.partialRecord(pos, z.array(z.string())),
  senses: z
    .array(senseSchema)
    .refine((senses) => senses.some(({ id }) => id !== null), 'lists no sense'),
});

/** A sense's probability is (network's)^(1/temperature) × prior / rank^rankWeight × (count + 1)^countWeight. */
export const calibrationSchema = z.object({
  temperature: z.number().positive().default(1),
  rankWeight: z.number().default(0),
  countWeight: z.number().default(0),
});

const transformerSchema = z.object({
  kind: z.literal('transformer'),
  vocabularySize: count,
  hidden: count,
  layers: count,
  heads: count,
  intermediate: count,
  positions: count,
  firstPosition: count,
  tokenTypes: count,
  distanceBuckets: count,
  epsilon: z.number().positive(),
  separatorId: count,
  outputLayers: count,
  outputStep: count.optional(),
  appendSentence: z.boolean(),
  marksCapitals: z.boolean().optional(),
});

const bilstmSchema = z.object({
  kind: z.literal('bilstm'),
  vocabularySize: count,
  width: count,
  cells: count,
  layers: count,
});

export const manifestSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  language: languageSchema,
  inventory: z.object({ name: z.string(), version: z.string() }),
  architecture: z.object({
    encoder: z.discriminatedUnion('kind', [transformerSchema, bilstmSchema]),
    /** The width that the encoder's vectors are projected to; 0 for no projection. */
    rank: count.default(0),
    contextChars: count.max(WHOLE_SENTENCE_CHARS).default(0),
    head: z.object({ kind: z.literal('softmax'), parts: count }),
  }),
  calibration: calibrationSchema,
  /** `wordnet` stands for every word of the bundled WordNet, with a row for each synset. */
  words: z.union([z.array(wordSchema).min(1), z.literal('wordnet')]),
  /** A record for people; loading ignores it. */
  training: z.record(z.string(), z.unknown()),
  sha256: z.object({ weights: z.string(), tokenizer: z.string() }),
});

export type Manifest = z.output<typeof manifestSchema>;
export type Calibration = z.output<typeof calibrationSchema>;
export type WordEntry = z.output<typeof wordSchema>;
export type SenseEntry = z.output<typeof senseSchema>;
